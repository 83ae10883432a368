"""Rectified pairs, rendered from textured planes."""

import numpy as np
from scipy.ndimage import gaussian_filter, map_coordinates

SIZE = (160, 480)
INTRINSICS = np.array([[400.0, 0, 240], [0, 400, 80], [0, 0, 1]])
BASELINE = 0.5
TEXTURE = gaussian_filter(np.random.default_rng(0).normal(size=(600, 600)), 1.5)


def render(position, board_x=0.0):
    """A wall at z = 14, and a board of 2.4 by 1.6 m at z = 7. Gives the image and its depth."""
    rows, columns = np.indices(SIZE)
    x, y = (columns - 240) / 400, (rows - 80) / 400
    near, far = 7 - position[2], 14 - position[2]
    on_board = (abs(position[0] + near * x - board_x) < 1.2) & (abs(near * y) < 0.8)
    depth = np.where(on_board, near, far)
    across = position[0] + depth * x - on_board * board_x
    scale = np.where(on_board, 50, 25)
    shade = map_coordinates(TEXTURE, [depth * y * scale + 300, across * scale + 300], order=3)
    return (128 + 250 * shade).clip(0, 255).astype(np.uint8), depth


def pair(z, board_x=0.0):
    return render((0, 0, z), board_x)[0], render((BASELINE, 0, z), board_x)[0]


def pose(z):
    return np.column_stack([np.eye(3), (0, 0, z)])
