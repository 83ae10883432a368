"""Looks at a few frames before a reconstruction, and says what to change."""
