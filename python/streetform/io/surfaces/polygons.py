"""The area and direction of polygons."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def area_vectors(corners: NDArray[Any], sizes: NDArray[Any]) -> NDArray[np.float64]:
    """Each polygon's area times its normal, (P, 3). Counter-clockwise corners face the viewer.

    `corners`, (N, 3), holds the polygons one after another, and `sizes` their numbers of corners.
    """
    starts = np.cumsum(sizes) - sizes
    # Taken from the first corner, map coordinates cancel, and so do the terms between polygons.
    spokes = np.subtract(corners, np.repeat(corners[starts], sizes, axis=0), dtype=np.float64)
    return np.add.reduceat(np.cross(spokes, np.roll(spokes, -1, axis=0)), starts) / 2
