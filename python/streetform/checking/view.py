"""A frame reduced to a coarse image of ranges, against which other frames' points are tested."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from streetform.classes import ClassSet
from streetform.frames import DepthFrame, Frame, LidarScan
from streetform.pixels import nearest_pixels
from streetform.rays import MOVING, SKY

Floats = NDArray[np.floating[Any]]

_POINTS = 16_000
_PROBES = 1000
_CAMERA_CELLS = 2500
_SCAN_CELLS = (90, 180)  # of two degrees
_FILLED = 2.8  # of four neighbouring cells
_TOLERANCE = 0.02  # of the range


class View:
    """Some of a frame's points that stand still and can be trusted, in the sensor's frame."""

    def __init__(self, frame: Frame, classes: ClassSet) -> None:
        self.pose = frame.pose
        self.is_camera = isinstance(frame, DepthFrame)
        self._shape = _SCAN_CELLS
        if isinstance(frame, DepthFrame):
            shrink = min(np.sqrt(_CAMERA_CELLS / frame.depth.size), 1)
            rows, columns = (int(np.ceil(shrink * side)) for side in frame.depth.shape)
            self._shape = rows, columns
            self._cell_from_ray = frame.intrinsics[1::-1] + np.array([0, 0, 0.5])
            self._cell_from_ray *= np.divide(self._shape, frame.depth.shape)[:, None]

        rays = _thinned(frame).rays(classes)
        self.read, self.unknown = len(rays.points), rays.unknown
        with np.errstate(over="ignore"):
            ranges = _lengths(rays.points)
        kept = (ranges > 0) & (ranges < np.inf) & ~np.isin(rays.labels[:, 0], (MOVING, SKY))
        if rays.confidence is not None and kept.any():
            kept &= (rays.confidence > 0) & (rays.confidence >= np.median(rays.confidence[kept]))
        self.points, self.labels, self.ranges = (
            rays.points[kept],
            rays.labels[kept, 0],
            ranges[kept],
        )

        self._cell = self._cells(self.points)
        if not self.is_camera:
            self._widen_cells()
        # The last entry stands for all that is out of view.
        near, far = np.full((2, np.prod(self._shape) + 1), np.nan, np.float32)
        np.fmin.at(near, self._cell, self.ranges)
        np.fmax.at(far, self._cell, self.ranges)
        near[-1] = far[-1] = np.nan
        around = np.pad(near[:-1].reshape(self._shape), 1, mode="edge")
        around = np.fmin(np.fmin(around[:-2], around[2:]), around[1:-1])
        around = np.fmin(np.fmin(around[:, :-2], around[:, 2:]), around[:, 1:-1])
        self._free = np.where(np.isnan(near), near, np.append(around, np.nan)) * (
            1 - 2 * _TOLERANCE
        )
        self._near, self._far = near * (1 - _TOLERANCE), far * (1 + _TOLERANCE)

    @property
    def probes(self) -> Floats:
        return self.points[:_PROBES]

    def judge(self, points: Floats) -> tuple[int, int]:
        """How many of the points lie on what this view saw, and how many where it saw through."""
        cells, ranges = self._cells(points), _lengths(points)
        on = (ranges >= self._near[cells]) & (ranges <= self._far[cells])
        return int(on.sum()), int((ranges < self._free[cells]).sum())

    def normals(self) -> tuple[Floats, NDArray[np.uint8]]:
        """Unit normals in the world's frame, on the side that was seen, and their labels."""
        size = int(np.prod(self._shape))
        sums = [np.bincount(self._cell, axis, size + 1)[:size] for axis in self.points.T]
        labels = np.zeros(size + 1, np.uint8)
        labels[self._cell] = self.labels
        with np.errstate(invalid="ignore"):
            means = np.column_stack(sums) / np.bincount(self._cell, minlength=size + 1)[:size, None]
            grid = means.reshape(*self._shape, 3)
            normals = np.cross(grid[2:, 1:-1] - grid[:-2, 1:-1], grid[1:-1, 2:] - grid[1:-1, :-2])
            normals *= -np.sign((normals * grid[1:-1, 1:-1]).sum(axis=2, keepdims=True))
            normals /= np.linalg.norm(normals, axis=2, keepdims=True)
        found = np.isfinite(normals[..., 0])
        inner = labels[:size].reshape(self._shape)[1:-1, 1:-1]
        return normals[found] @ self.pose[:3, :3].T, inner[found]

    def _widen_cells(self) -> None:
        """Doubles the cells' sides if the scan is so sparse that it leaves holes between them."""
        rows, columns = self._shape
        row, column = np.divmod(self._cell, columns)
        wide = np.count_nonzero(np.bincount(row // 2 * columns + column // 2))
        if np.count_nonzero(np.bincount(self._cell)) < _FILLED * wide:
            self._shape = rows // 2, columns // 2
            self._cell = self._cells(self.points)

    def _cells(self, points: Floats) -> NDArray[np.intp]:
        x, y, z = points.T
        rows, columns = self._shape
        with np.errstate(invalid="ignore", divide="ignore", over="ignore"):
            if self.is_camera:
                row, column = self._cell_from_ray @ points.T / np.where(z > 0, z, np.nan)
            else:
                row = np.arctan2(np.sqrt(x * x + y * y), z) * (rows / np.pi)
                column = (np.arctan2(y, x) + np.pi) * (columns / (2 * np.pi))
            inside = (row >= 0) & (row < rows) & (column >= 0) & (column < columns)
            cells = np.floor(row) * columns + np.floor(column)
        return np.where(inside, cells, rows * columns).astype(np.intp)


def _lengths(points: Floats) -> Floats:
    return np.asarray(np.sqrt(np.einsum("ij,ij->i", points, points)))


def _thinned(frame: Frame) -> LidarScan:
    """Points drawn at random, since a stride can fall in step with a scanner's beams."""
    size = frame.depth.size if isinstance(frame, DepthFrame) else len(frame.points)
    chosen = np.random.default_rng(0).choice(size, min(size, _POINTS), replace=False)
    if isinstance(frame, DepthFrame):
        row, column = np.divmod(chosen, frame.depth.shape[1])
        rays = np.linalg.inv(frame.intrinsics) @ [column, row, np.ones_like(row)]
        with np.errstate(invalid="ignore"):
            points = (rays * np.maximum(frame.depth[row, column], 0)).T
    else:
        points = frame.points[chosen]

    def pick(values: NDArray[Any] | None) -> NDArray[Any] | None:
        if values is None or isinstance(frame, LidarScan):
            return None if values is None else values[chosen]
        pixels = nearest_pixels(values.shape[:2], frame.depth.shape)[chosen]
        return values[np.divmod(pixels, values.shape[1])]

    return LidarScan(
        points,
        frame.pose,
        labels=pick(frame.labels),
        probabilities=pick(frame.probabilities),
        logits=pick(frame.logits),
        confidence=pick(frame.confidence),
    )
