"""Follows the rays of pixels through a model, to the first solid."""

import numpy as np
from numpy.typing import NDArray

from streetform import _core
from streetform.frames import DepthFrame
from streetform.model import OUTSIDE, Model
from streetform.projection.nearby import labels_of

# Lengths are in voxels.
_BUNDLES = (16, 8, 4, 2, 1)  # pixels on a side
_STEP_OUTSIDE = 4  # The solved space reaches at least this far beyond each measurement.
_STEP_BACK = 2
_LONGEST_GAP = 128  # A ray that has left the solved space for this long does not return.


def first_solids(model: Model, frame: DepthFrame, pixels: NDArray[np.intp]) -> NDArray[np.uint8]:
    """The label that each of the depth image's flat `pixels` sees, or 0.

    Neighbouring rays travel as one, until they are a voxel apart or come upon a solid.
    """
    width = frame.depth.shape[1]
    rows, columns = np.divmod(pixels, width)
    world_from_pixel = frame.pose[:3, :3] @ np.linalg.inv(frame.intrinsics)
    focal = min(frame.intrinsics[0, 0], frame.intrinsics[1, 1])
    travelled = np.zeros(len(pixels))
    for side in _BUNDLES:
        bundles, member, inverse = np.unique(
            rows // side * width + columns // side, return_index=True, return_inverse=True
        )
        y, x = np.array(np.divmod(bundles, width)) * side + (side - 1) / 2
        steps = np.column_stack([x, y, np.ones_like(x)]) @ world_from_pixel.T
        steps *= model.settings.voxel_size / np.linalg.norm(steps, axis=1, keepdims=True)
        limit = _core.LONGEST_RAY if side == 1 else min(focal / side, _core.LONGEST_RAY)
        ends, ids = _march(model, frame.pose[:3, 3], steps, travelled[member], limit)
        travelled = (ends - _STEP_BACK).clip(min=0)[inverse]
    return labels_of(model, ids)[inverse]


def _march(
    model: Model,
    origin: NDArray[np.float64],
    steps: NDArray[np.float64],
    starts: NDArray[np.float64],
    limit: float,
) -> tuple[NDArray[np.float64], NDArray[np.int32]]:
    """Where each ray stopped, and the id there, which is negative unless it is a solid's."""
    ends, ids = starts.copy(), np.full(len(starts), OUTSIDE, np.int32)
    last_inside = np.full(len(starts), np.inf)
    active = np.flatnonzero(ends < limit)
    while len(active):
        along = ends[active]
        found = model.query(origin + along[:, None] * steps.take(active, axis=0)).labels
        ids[active] = found
        outside = found == OUTSIDE
        last_inside[active[~outside]] = along[~outside]
        along += np.where(outside, _STEP_OUTSIDE, found < 0)
        along[along - last_inside[active] > _LONGEST_GAP] = np.inf
        ends[active] = along
        active = active[(found < 0) & (along < limit)]
    return ends, ids
