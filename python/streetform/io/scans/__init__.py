"""Posed LiDAR scans."""
