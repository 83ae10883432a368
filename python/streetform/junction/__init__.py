"""Infers the layout of a road junction from an occupancy grid, flow and tracks."""
