"""A model from above: what stands in a vehicle's way, and where the road is."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import ndimage

from streetform.errors import InputError
from streetform.junction.evidence import FREE, OCCUPIED, UNKNOWN, OccupancyGrid
from streetform.model import Model
from streetform.validation import as_numbers
from streetform.volume.arrays import Measured
from streetform.volume.tiling import Window

# Lengths are in metres.
CELL, REACH = 0.5, 64.0
_LONGEST_REACH = 1000.0
_CLEARANCE, _HEADROOM = 0.45, 2.0  # What lies between these, above the ground, is in the way.
_STOREY, _STEEPEST = 4.0, 0.25  # Points further above or below the centre are on another level.
_WIDEST_OBSTACLE = 5.5  # Without classes, anything narrower is not taken for the ground.
_ROOTED = ("structure", "vegetation")  # Unlike a parked car, these do not stand on a road.


@dataclass(frozen=True, eq=False)
class BirdsEye:
    """A square of a model, in the world's frame turned by the least rotation from `up` to z."""

    grid: OccupancyGrid
    """Occupied where something was measured 0.45 to 2 m above the ground, and free where the
    ground or the space above it was seen. What the model only inferred is unknown."""
    road: NDArray[np.float32]
    """For each cell, the share of carriageway in its measured ground, walls and plants. NaN if it
    has none of those, or if no class is carriageway."""

    def road_points(self) -> NDArray[np.float64]:
        """(N, 2): the centres of the cells that are mostly carriageway."""
        cells = np.argwhere(self.road > 0.5)[:, ::-1]
        return np.asarray(self.grid.origin + (cells + 0.5) * self.grid.resolution)


def birds_eye(model: Model, center: ArrayLike, reach: float = REACH) -> BirdsEye:
    """The square `reach` metres to each side of `center`, a world point near the street's level."""
    place = np.asarray(as_numbers(center, "center"), np.float64)
    if place.shape != (3,) or not (np.abs(place) < 1e9).all():
        raise InputError(f"center must be three finite numbers, x, y and z, not {place}")
    if not CELL <= reach <= _LONGEST_REACH:
        raise InputError(f"reach must be from {CELL:g} to {_LONGEST_REACH:g} m, not {reach}")
    return Overhead(model).view(model.settings.grid_from_world() @ place, reach)


class Overhead:
    """Gives views of one model, each in a time that does not depend on the model's size."""

    def __init__(self, model: Model) -> None:
        if not isinstance(model, Model):
            raise InputError(f"model must be a Model, as load(path) gives, not {model!r:.60}")
        self._volume, self._size = model.volume, model.settings.voxel_size
        self._origin = model.settings.grid_from_world() @ model.settings.origin
        solids = model.classes.classes
        self._is_ground = np.array([False, *(solid.kind == "ground" for solid in solids)])
        self._is_rooted = np.array([False, *(solid.kind in _ROOTED for solid in solids)])
        self._is_road = np.array([False, *(solid.is_road for solid in solids)])

    def view(self, center: NDArray[np.float64], reach: float = REACH) -> BirdsEye:
        """`center` is in the frame whose z is up."""
        side = round(2 * reach / CELL)
        origin = np.round((center[:2] - reach) / CELL) * CELL
        corners = (origin - self._origin[:2] + [[0], [side * CELL + self._size]]) // self._size
        measured = self._volume.measured(Window(*corners.astype(int).ravel().tolist()))
        points = measured.mean_points() * self._size + self._origin
        x, y = np.floor((points[:, :2] - origin) / CELL).astype(np.intp).T
        away = points - center
        kept = (np.minimum(x, y) >= 0) & (np.maximum(x, y) < side)
        kept &= np.abs(away[:, 2]) < _STOREY + _STEEPEST * np.hypot(away[:, 0], away[:, 1])
        cells, heights = (y * side + x)[kept], points[kept, 2]
        labels, is_solid = self._labels(measured.take(np.flatnonzero(kept)))

        def count(which: NDArray[np.bool_]) -> NDArray[Any]:
            return np.bincount(cells[which], minlength=side * side).reshape(side, side)

        states = np.full((side, side), UNKNOWN, np.int8)
        road = np.full((side, side), np.nan, np.float32)
        if len(cells):
            is_ground = self._is_ground[labels] | self._is_road[labels]
            trusted = is_ground if is_ground.any() else np.ones_like(is_ground)
            ground = _ground(cells[trusted], heights[trusted], side)
            above = heights - ground.ravel()[cells]
            is_low = np.abs(above) < _CLEARANCE
            states[(count(is_low) > 0) | self._seen_through(origin, ground)] = FREE
            blocks = is_solid & ~is_ground & (above >= _CLEARANCE) & (above < _HEADROOM)
            states[count(blocks) > 0] = OCCUPIED
            if self._is_road.any():
                seen = count(is_low & is_ground | blocks & self._is_rooted[labels])
                np.divide(count(is_low & self._is_road[labels]), seen, out=road, where=seen > 0)
        return BirdsEye(OccupancyGrid(states, CELL, origin), road)

    def _labels(self, measured: Measured) -> tuple[NDArray[np.uint8], NDArray[np.bool_]]:
        """Each measured voxel's label, and whether the model has a solid there.

        A surface may lie in a free voxel, so the solid below counts too. Far points are too sparse
        to make a solid, and keep the label that they were given.
        """
        voxels = measured.measured_voxels
        labels = np.zeros(len(voxels), np.uint8)
        for step in ((0, 0, 0), (0, 0, -1)):
            open_ = np.flatnonzero(labels == 0)
            labels[open_] = self._volume.look_up(voxels[open_] + np.array(step, np.int32))[1][0]
        is_solid = labels > 0
        labels[~is_solid] = measured.take(np.flatnonzero(~is_solid)).best_votes()
        return labels, is_solid

    def _seen_through(self, origin: NDArray[Any], ground: NDArray[Any]) -> NDArray[np.bool_]:
        """The cells in which a ray crossed free space at a vehicle's height."""
        y, x = (np.indices(ground.shape) + 0.5) * CELL + origin[::-1, None, None]
        seen = np.zeros(ground.size, bool)
        for height in np.linspace(_CLEARANCE / 2, _HEADROOM, 5):
            voxels = np.floor(
                (np.stack([x, y, ground + height], axis=-1) - self._origin) / self._size
            )
            _, (labels, _, observed) = self._volume.look_up(voxels.reshape(-1, 3).astype(np.int32))
            seen |= (labels == 0) & (observed > 0)
        return seen.reshape(ground.shape)


def _ground(cells: NDArray[np.intp], heights: NDArray[Any], side: int) -> NDArray[np.float64]:
    """The ground's height everywhere: the lowest points, without pits and without what stands."""
    lowest = np.full((side, side), np.inf)
    np.minimum.at(lowest.ravel(), cells, heights)
    nearest = ndimage.distance_transform_edt(
        np.isinf(lowest), return_distances=False, return_indices=True
    )
    filled = ndimage.median_filter(lowest[tuple(nearest)], 3)
    return np.asarray(ndimage.grey_opening(filled, round(_WIDEST_OBSTACLE / CELL)))
