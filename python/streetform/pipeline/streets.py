"""Where one can drive in a view from above, and the places where three or more ways part."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from streetform.junction.evidence import FREE, OCCUPIED, UNKNOWN, OccupancyGrid
from streetform.junction.frame import Points
from streetform.pipeline.overhead import CELL, BirdsEye

# Lengths are in metres.
_BLUR, _FILLED = 0.6, 2.0  # Labels are averaged over the first, and carried over the second.
_VERGE = 2.0  # from a kerb to the wall that stands for it
_HALF_LANE = 1.0
_DIRECTIONS, _SIGHT = 72, 30
_CORNER, _APART = 12, 7  # directions: within which an arm has a corner on each side; between arms


@dataclass(frozen=True, eq=False)
class Streets:
    """The cells of a view, as the way (`FREE`), not the way (`OCCUPIED`) or `UNKNOWN`."""

    view: BirdsEye
    cells: NDArray[np.int8]
    is_labelled: bool
    """The way is the labelled road, and not merely free space."""

    @classmethod
    def of(cls, view: BirdsEye) -> Streets:
        states, seen = view.grid.cells, np.isfinite(view.road)
        if not (view.road > 0.5).any():
            return cls(view, states, False)
        road, ground = (
            ndimage.gaussian_filter(np.where(seen, part, 0.0), _BLUR / CELL)
            for part in (view.road, 1)
        )
        distance, nearest = ndimage.distance_transform_edt(~seen, CELL, return_indices=True)
        is_road = (road > ground / 2)[tuple(nearest)]
        cells = np.where(distance > _FILLED, UNKNOWN, np.where(is_road, FREE, OCCUPIED))
        return cls(view, cells.astype(np.int8), True)

    def grid(self) -> OccupancyGrid:
        """The grid to infer from.

        The likelihood knows walls and free space, but no kerbs. So a labelled road becomes a
        street between close walls, and the yards and lawns beyond them become unknown.
        """
        grid = self.view.grid
        if not self.is_labelled:
            return grid
        away = ndimage.distance_transform_edt(self.cells != FREE, CELL)
        cells = np.where((away <= _VERGE) & (self.cells != UNKNOWN), FREE, UNKNOWN)
        cells[(away > _VERGE) & (away <= _VERGE + 1.2 * CELL) & (self.cells == OCCUPIED)] = OCCUPIED
        return OccupancyGrid(cells, CELL, grid.origin)

    def kerbs(self) -> Points:
        """The middle of each edge between a cell of the way and one that is not."""
        edges, signs = [], np.where(self.cells == UNKNOWN, 0, 2 * self.cells - 1)
        for axis, middle in ((0, 0.5 + 1j), (1, 1 + 0.5j)):
            rows, columns = np.nonzero(np.abs(np.diff(signs, axis=axis)) == 2)
            edges.append(columns + 1j * rows + middle)
        return np.asarray(complex(*self.view.grid.origin) + CELL * np.concatenate(edges))

    def ways(self, places: Points, count: int) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """The deepest ways out of each place: headings in degrees and depths, (places, count).

        A way's depth is how far it is seen beyond its corners.
        """
        blocked = ndimage.distance_transform_edt(self.cells != OCCUPIED, CELL) <= _HALF_LANE
        lanes = np.where(blocked, OCCUPIED, self.cells).astype(np.int8)
        on_way, directions = self._at(lanes, places) == FREE, np.arange(_DIRECTIONS)
        turns = np.exp(2j * np.pi * directions / _DIRECTIONS)
        rays = self._at(lanes, places[on_way, None, None] + turns[:, None] * np.arange(_SIGHT))
        clear = ~np.logical_or.accumulate(rays == OCCUPIED, axis=2)
        seen, ends = (clear & (rays == FREE)).sum(axis=2), clear.sum(axis=2)
        # A corner is where the way ends, not where the view of it does.
        left, right = (
            np.min([np.roll(ends, side * step, 1) for step in range(1, _CORNER + 1)], axis=0)
            for side in (1, -1)
        )
        beyond = seen - np.maximum(left, right)
        # Of the rays that run to the end of a wide way, the middle one is its heading.
        rank = beyond + 1e-3 * ndimage.gaussian_filter1d(seen.astype(float), 2, mode="wrap")
        headings, depths = np.zeros((2, len(places), count))
        for way in range(count):
            best = rank.argmax(axis=1)
            headings[on_way, way] = best * 360 / _DIRECTIONS
            depths[on_way, way] = rank.max(axis=1)
            gaps = (directions - best[:, None]) % _DIRECTIONS
            rank[np.minimum(gaps, _DIRECTIONS - gaps) <= _APART] = 0
        return headings, depths

    def _at(self, cells: NDArray[np.int8], places: Points) -> NDArray[np.int8]:
        local = (places - complex(*self.view.grid.origin)) / CELL
        rows, columns = (
            part.astype(np.intp).clip(0, len(cells) - 1) for part in (local.imag, local.real)
        )
        return np.asarray(cells[rows, columns])
