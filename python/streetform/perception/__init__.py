"""From images and scans to class scores, depth and motion."""
