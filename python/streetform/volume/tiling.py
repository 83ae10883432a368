"""The grid of tiles. It is anchored at the grid's origin, and lengths are in voxels."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

HALO = 32
"""A tile is solved with this much of its surroundings. The region reaches 20 from a measurement."""

Tile = tuple[int, int]


class Window(NamedTuple):
    """Whole columns, from the low corner up to but without the high one."""

    low_x: int
    low_y: int
    high_x: int
    high_y: int

    def grown(self, *margins: int) -> Window:
        """By one margin all round, or by one for each side, in the order of the fields."""
        return Window(*(self + np.multiply(margins, (-1, -1, 1, 1))).tolist())

    def within(self, other: Window) -> Window:
        return Window(*map(max, self[:2], other[:2]), *map(min, self[2:], other[2:]))

    def rows(self, coords: NDArray[np.int32], side: int = 1) -> NDArray[np.intp]:
        """Which of the voxels, or cubes of `side` voxels, (N, 3), lie in it."""
        low_x, low_y, high_x, high_y = (-(-bound // side) for bound in self)
        x, y = coords[:, 0], coords[:, 1]
        return np.flatnonzero((x >= low_x) & (x < high_x) & (y >= low_y) & (y < high_y))


@dataclass(frozen=True)
class Tiling:
    """Tile (0, 0) has the origin at its centre, so that a small scene there is not cut."""

    side: int

    def core(self, tile: Tile) -> Window:
        x, y = (index * self.side - self.side // 2 for index in tile)
        return Window(x, y, x + self.side, y + self.side)

    def window(self, tile: Tile) -> Window:
        return self.core(tile).grown(HALO)

    def index(self, coordinate: Any) -> Any:
        """The tile's index along an axis, of a voxel's coordinate or an array of them."""
        return (coordinate + self.side // 2) // self.side

    def overlapping(self, window: Window) -> list[Tile]:
        """The tiles whose cores it meets."""
        spans = zip(window[:2], window[2:], strict=True)
        x, y = (range(self.index(low), self.index(high - 1) + 1) for low, high in spans)
        return list(product(x, y))

    def touched(self, coords: NDArray[np.int32], side: int = 1) -> set[Tile]:
        """The tiles whose windows hold any of the voxels, or cubes of `side` voxels."""
        cells = np.ascontiguousarray(coords[:, :2] // (HALO // side)).view(np.int64).ravel()
        cells = np.unique(cells[np.flatnonzero(np.diff(cells, prepend=~cells[:1]))])
        corners = HALO * cells.view(np.int32).reshape(-1, 2).astype(np.int64)
        steps = product((-HALO, HALO), repeat=2)
        tiles = np.unique(np.vstack([self.index(corners + step) for step in steps]), axis=0)
        return {(x, y) for x, y in tiles.tolist()}

    def groups(self, voxels: NDArray[np.int32]) -> Iterator[tuple[Tile, Any]]:
        """Each tile that holds some of the voxels, with an index of those."""
        if not len(voxels):
            return
        x, y = (self.index(voxels[:, axis].astype(np.int64)) for axis in (0, 1))
        keys = (x - x.min()) * (np.ptp(y) + 1) + (y - y.min())
        if not keys.any():
            yield (int(x[0]), int(y[0])), slice(None)
            return
        order = np.argsort(keys.astype(np.min_scalar_type(keys.max())), kind="stable")
        for rows in np.split(order, np.flatnonzero(np.diff(keys[order])) + 1):
            yield (int(x[rows[0]]), int(y[rows[0]])), rows
