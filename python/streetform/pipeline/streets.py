"""Where one can drive in a view from above, and the places where three or more ways part."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from streetform.junction.evidence import FREE, OCCUPIED, UNKNOWN, OccupancyGrid
from streetform.junction.scene import Points
from streetform.pipeline.overhead import CELL, BirdsEye

# Lengths are in metres.
_BLUR, _FILLED = 0.6, 2.0  # Labels are averaged over the first, and carried over the second.
_VERGE = 2.0  # from a kerb to the wall that stands for it
_HALF_LANE = 1.0
_DIRECTIONS, _SIGHT = 72, 30
_CORNER, _APART = 12, 7  # directions: within which an arm has a corner on each side; between arms
LEAST_DEPTH = 6.0
"""An arm is seen at least this far beyond its corners."""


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
        known = seen | (states == OCCUPIED)
        distance, nearest = ndimage.distance_transform_edt(~known, CELL, return_indices=True)
        is_road = (seen & (road > ground / 2))[tuple(nearest)]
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

    def forks(self, places: Points) -> NDArray[np.float64]:
        """For each place, how far its third deepest way out is seen beyond that way's corners."""
        blocked = ndimage.distance_transform_edt(self.cells != OCCUPIED, CELL) <= _HALF_LANE
        lanes = np.where(blocked, OCCUPIED, self.cells).astype(np.int8)
        depths = np.zeros(len(places))
        on_way = self._at(lanes, places) == FREE
        turns = np.exp(2j * np.pi * np.arange(_DIRECTIONS) / _DIRECTIONS)
        rays = self._at(lanes, places[on_way, None, None] + turns[:, None] * np.arange(_SIGHT))
        clear = ~np.logical_or.accumulate(rays == OCCUPIED, axis=2)
        seen = (clear & (rays == FREE)).sum(axis=2)
        # A corner is where the way ends, not where the view of it does.
        ends = np.stack(
            [np.roll(clear.sum(axis=2), step, 1) for step in range(-_CORNER, _CORNER + 1)]
        )
        beyond = seen - np.maximum(ends[:_CORNER].min(axis=0), ends[-_CORNER:].min(axis=0))
        for _ in range(2):
            gaps = (np.arange(_DIRECTIONS) - beyond.argmax(axis=1)[:, None]) % _DIRECTIONS
            beyond[np.minimum(gaps, _DIRECTIONS - gaps) <= _APART] = 0
        depths[on_way] = beyond.max(axis=1, initial=0)
        return depths

    def _at(self, cells: NDArray[np.int8], places: Points) -> NDArray[np.int8]:
        local = (places - complex(*self.view.grid.origin)) / CELL
        rows, columns = (
            part.astype(np.intp).clip(0, len(cells) - 1) for part in (local.imag, local.real)
        )
        return cells[rows, columns]
