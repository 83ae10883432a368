"""Markov chain Monte Carlo on spaces whose dimension varies."""
