"""Pose files and their conventions."""
