"""Carries a model's labels back to the frames."""
