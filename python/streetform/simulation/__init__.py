"""A simulated drive through a street whose true surface is known, and a mesh's scores on it."""
