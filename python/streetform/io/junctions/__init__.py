"""The evidence of junction cases, and the junctions of road graphs."""
