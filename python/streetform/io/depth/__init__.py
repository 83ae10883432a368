"""Posed depth images."""
