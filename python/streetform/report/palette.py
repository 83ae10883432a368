"""The colours of the model's surface and voxels, in pages and plots alike."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

PALER = 0.45
"""How far what is inferred is blended towards white."""


def paler(colors: ArrayLike) -> NDArray[np.uint8]:
    return (255 - (1 - PALER) * (255 - np.asarray(colors, np.float32))).astype(np.uint8)


def group_colors(label_colors: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """(2 L, 3): each label's colour where it is inferred, and where it is observed."""
    return np.stack([paler(label_colors), label_colors], axis=1).reshape(-1, 3)
