"""A z-buffer in NumPy.

Positions are (3, N): column and row in pixels, whose centres are whole numbers, and a depth that
grows away from the viewer.
"""

import numpy as np
from numpy.typing import NDArray

_EMPTY = np.iinfo(np.int64).max
_CHUNK = 16384  # Triangles at a time, to stay in the cache.

Floats = NDArray[np.float32]
Indices = NDArray[np.intp]


class ZBuffer:
    """Keeps the nearest item at each pixel. Depths must be positive."""

    def __init__(self, width: int, height: int) -> None:
        self.width, self.height = width, height
        # Positive floats sort as their bits do, so one minimum over (depth, item) keeps both.
        self._keys = np.full(width * height, _EMPTY, np.int64)

    def add_points(self, positions: Floats, size: int) -> None:
        """Squares of `size` pixels; the items are the points' indices."""
        left, top = np.ceil(positions[:2] - size / 2).astype(np.intp)
        fits = (left >= 0) & (top >= 0) & (left <= self.width - size) & (top <= self.height - size)
        items = np.flatnonzero(fits)
        corner, depth = (top * self.width + left)[items], positions[2, items]
        for row, column in np.ndindex(size, size):
            self._keep_nearest(corner + (row * self.width + column), depth, items)

    def add_triangles(self, positions: Floats, faces: NDArray[np.integer]) -> None:
        """Both sides of each triangle; the items are the faces' indices."""
        for start in range(0, len(faces), _CHUNK):
            chunk = faces[start : start + _CHUNK]
            downwards = np.take_along_axis(chunk, positions[1][chunk].argsort(axis=1), axis=1)
            self._scan(positions.take(downwards.T, axis=1), start)

    def result(self) -> tuple[NDArray[np.int32], Floats]:
        """Images of the nearest item (-1 for none) and of its depth (NaN for none)."""
        keys = self._keys.reshape(self.height, self.width)
        return keys.astype(np.int32), (keys >> 32).astype(np.int32).view(np.float32)

    def _scan(self, corners: Floats, first_item: int) -> None:
        """Fills triangles (xyz, corner, N), whose corners are in order from the top, row by row."""
        face, row = _whole_numbers(corners[1, 0], corners[1, 2], self.height)
        top, middle, bottom = corners.take(face, axis=2).swapaxes(0, 1)
        y = row.astype(np.float32)
        upper = y < middle[1]
        one = _crossing(top, bottom, y)
        other = _crossing(np.where(upper, top, middle), np.where(upper, middle, bottom), y)
        span, column = _whole_numbers(
            np.minimum(one[0], other[0]), np.maximum(one[0], other[0]), self.width
        )
        run = other[0] - one[0]
        slope = (other[2] - one[2]) / np.where(run == 0, np.float32(1), run)
        depth = one[2][span] + (column.astype(np.float32) - one[0][span]) * slope[span]
        self._keep_nearest((row * self.width)[span] + column, depth, (face + first_item)[span])

    def _keep_nearest(self, pixels: Indices, depth: Floats, items: Indices) -> None:
        np.minimum.at(self._keys, pixels, depth.view(np.int32).astype(np.int64) << 32 | items)


def _whole_numbers(low: Floats, high: Floats, limit: int) -> tuple[Indices, Indices]:
    """Every pair (i, n) with low[i] <= n < high[i] and 0 <= n < limit."""
    first, end = (np.ceil(bound).clip(0, limit).astype(np.intp) for bound in (low, high))
    counts = end - first
    owner = np.repeat(np.arange(len(counts)), counts)
    return owner, np.arange(len(owner)) + (end - counts.cumsum())[owner]


def _crossing(start: Floats, end: Floats, y: Floats) -> Floats:
    """Where edges cross the rows `y`."""
    return np.asarray(start + (end - start) * ((y - start[1]) / (end[1] - start[1])))
