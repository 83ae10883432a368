"""Sequences in the layout of KITTI odometry and SemanticKITTI."""
