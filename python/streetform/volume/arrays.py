"""The sparse arrays of a solved volume. docs/formats.md describes them."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from streetform import _core
from streetform.errors import InputError
from streetform.memory import available_bytes

SIDE = 4
"""Voxels along each side of a brick."""

_BRICK = (SIDE, SIDE, SIDE)


@dataclass(frozen=True, eq=False)
class Volume:
    """Coordinates count voxels or bricks from the world's origin, with z up."""

    bricks: NDArray[np.int32]
    """(B, 3), in lexicographic order."""
    labels: NDArray[np.uint8]
    """(B, 64): indices into the class set's names."""
    shares: NDArray[np.uint8]
    """(B, 64): each label's share of its voxel, out of 255."""
    observed: NDArray[np.uint8]
    """(B, 64): 1 where a ray crossed the voxel or ended in it."""
    measured_voxels: NDArray[np.int32]
    """(M, 3): the voxels that points fell in."""
    measurements: NDArray[np.float32]
    """(M, 26): the sums that place and colour the surface."""

    def check(self, label_count: int) -> None:
        """Raise ValueError unless the arrays fit each other."""
        voxels, measured = (len(self.bricks), SIDE**3), len(self.measured_voxels)
        expected: list[object] = [((len(self.bricks), 3), np.int32), *[(voxels, np.uint8)] * 3]
        expected += [((measured, 3), np.int32), ((measured, _core.MEASUREMENT_FLOATS), np.float32)]
        if [(array.shape, array.dtype) for array in vars(self).values()] != expected:
            raise ValueError("its arrays have the wrong shapes or types")
        if self.labels.max() >= label_count:
            raise ValueError("it has more labels than classes")

    def solid_voxels(self) -> NDArray[np.int64]:
        brick, *offset = np.nonzero(self.labels.reshape(-1, *_BRICK))
        return SIDE * self.bricks[brick].astype(np.int64) + np.column_stack(offset)

    def dense(
        self, ids: NDArray[np.int32], outside: int
    ) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
        """`ids[label]` over the bounding box, and that box's lowest voxel."""
        low = self.bricks.min(axis=0)
        x, y, z = (self.bricks.max(axis=0) - low + 1).tolist()
        if (needed := x * y * z * SIDE**3 * ids.itemsize) > available_bytes():
            raise InputError(
                f"a dense array of this model needs {needed / 1e9:.1f} GB, more than is free; "
                "use query() or solid_voxels()"
            )
        box = np.full((x, SIDE, y, SIDE, z, SIDE), outside, np.int32)
        i, j, k = (self.bricks - low).T
        box[i, :, j, :, k, :] = ids[self.labels].reshape(-1, *_BRICK)
        return box.reshape(x * SIDE, y * SIDE, z * SIDE), SIDE * low
