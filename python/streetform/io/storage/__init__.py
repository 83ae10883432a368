"""Saved models, and the records that a reconstruction spills to disk."""
