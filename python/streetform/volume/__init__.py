"""From frames to labelled voxels and their surface, tile by tile."""
