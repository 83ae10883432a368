"""The solids that a model has at and around measured points."""

from itertools import product

import numpy as np
from numpy.typing import NDArray

from streetform.model import Model
from streetform.rays import votes_from_ids

_BITS = 21  # for each axis of a cell's key
_HALF = 1 << (_BITS - 1)


def _ring(steps: tuple[int, ...]) -> NDArray[np.int64]:
    """Steps from a point's voxel, where +1 is towards the side that the point is nearer to."""
    offsets = np.array(list(product(steps, repeat=3)))
    return np.asarray(offsets[np.square(offsets - 0.25).sum(axis=1).argsort(kind="stable")])


_TOUCHING = _ring((0, 1))
_AROUND = np.array([step for step in _ring((0, 1, -1)) if step.min() < 0])


def solids_near(
    model: Model, origin: NDArray[np.float64], offsets: NDArray[np.float64]
) -> tuple[NDArray[np.uint8], NDArray[np.uint64]]:
    """For the points `origin + offsets`: the nearest solid's label, or 0; and a bit for each label
    that touches the point. Nothing beyond the neighbouring voxels counts.
    """
    # Points in the same eighth of a voxel have the same answer, so each eighth is looked up once.
    settings = model.settings
    to_cells = settings.grid_from_world() * (2 / settings.voxel_size)
    start = 2 * settings.to_voxels(origin)
    base = 2 * np.floor(start / 2)
    cells = np.floor(to_cells @ offsets.T + (start - base)[:, None])
    x, y, z = cells.clip(-_HALF, _HALF - 1).astype(np.int64) + _HALF
    keys, inverse = np.unique(x << 2 * _BITS | y << _BITS | z, return_inverse=True)
    unique = (keys[:, None] >> np.array([2 * _BITS, _BITS, 0]) & (2 * _HALF - 1)) - _HALF
    centres, sides = (unique >> 1) + (base / 2 + 0.5), 2 * (unique & 1) - 1

    def labels_at(rows: slice | NDArray[np.intp], step: NDArray[np.int64]) -> NDArray[np.uint8]:
        voxels = centres[rows] + sides[rows] * step
        return labels_of(model, model.query(settings.from_voxels(voxels)).labels)

    nearest, touching = np.zeros(len(keys), np.uint8), np.zeros(len(keys), np.uint64)
    for step in _TOUCHING:
        labels = labels_at(slice(None), step)
        nearest = np.where(nearest > 0, nearest, labels)
        touching |= np.uint64(1) << labels
    for step in _AROUND:
        lacking = np.flatnonzero(nearest == 0)
        nearest[lacking] = labels_at(lacking, step)
    return nearest[inverse], touching[inverse] & ~np.uint64(1)


def labels_of(model: Model, ids: NDArray[np.int32]) -> NDArray[np.uint8]:
    """For the ids of a query: each class's position in the class set, from 1; 0 if not solid."""
    labels = votes_from_ids(ids.clip(min=0), model.classes).labels[:, 0]
    return np.where(ids >= 0, labels, np.uint8(0))
