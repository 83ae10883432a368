"""Learns what surfaces cost from the normals of labelled models."""
