"""Finds the rows of a long table that lie near a place, without reading the others."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

_SIDE = 16.0  # metres
_COLUMN = 1 << 32


class Buckets:
    def __init__(self, plan: NDArray[Any]) -> None:
        """`plan` is (N, 2): x and y in metres."""
        x, y = np.floor(plan / _SIDE).astype(np.int64).T
        keys = x * _COLUMN + y
        self._order = np.argsort(keys, kind="stable")
        self._keys = keys[self._order]

    def near(self, center: NDArray[np.float64], reach: float) -> NDArray[np.intp]:
        """The rows within `reach` of `center` along x and y, and some a little further."""
        low, high = (np.floor((center[:2] + side) / _SIDE).astype(int) for side in (-reach, reach))
        columns = np.arange(low[0], high[0] + 1)[:, None] * _COLUMN
        spans = np.searchsorted(self._keys, columns + np.array([low[1], high[1] + 1]))
        return np.concatenate([self._order[start:stop] for start, stop in spans])
