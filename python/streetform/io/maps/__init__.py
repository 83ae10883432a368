"""Writes a junction as GeoJSON, Lanelet2 or OpenDRIVE, from one lane geometry."""
