"""Simulated drives through a town whose truth is known, and the scores of results on them."""
