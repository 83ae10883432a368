"""A depth image's camera, and where its pixels fall in other images."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from streetform.errors import InputError
from streetform.io.images import refuse_other_aspect
from streetform.io.options import ReadOptions
from streetform.io.tables import read_matrix
from streetform.pixels import pixel_directions
from streetform.validation import as_intrinsics

OUTSIDE = -1
DISTORTION = ("k1", "k2", "p1", "p2", "k3", "k4", "k5", "k6")
"""OpenCV's coefficients, in its order."""

_OFF_CENTRE = 0.1  # of the image's width or height

_Floats = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Camera:
    matrix: _Floats
    """3x3; pixel centres have whole coordinates."""
    shape: tuple[int, int] | None = None
    """The height and width that `matrix` is for; None if that is the depth image's own."""
    distortion: tuple[float, ...] = ()
    """All of `DISTORTION`, or none."""
    centred: bool = False
    """A principal point far from the image's centre shows that the image was resized."""

    def matrix_for(self, shape: tuple[int, ...], path: Path) -> _Floats:
        """The matrix of the image at `path`, which shows this camera's view in `shape` pixels."""
        if self.centred and not is_centred(self.matrix, shape):
            raise InputError(
                f"{path}: has {shape[1]} by {shape[0]} pixels, but its principal point is at "
                f"{self.matrix[0, 2]:g}, {self.matrix[1, 2]:g}; if it was resized, give its own "
                "matrix with --intrinsics"
            )
        if self.shape is None or self.shape == shape:
            return self.matrix
        refuse_other_aspect(path, shape, "camera", self.shape)
        y, x = np.divide(shape, self.shape)
        resize: _Floats = np.array([[x, 0, (x - 1) / 2], [0, y, (y - 1) / 2], [0, 0, 1]])
        return resize @ self.matrix


def pinhole(fx: float, fy: float, cx: float, cy: float, what: str) -> _Floats:
    return as_intrinsics(np.array([[fx, 0, cx], [0, fy, cy], [0, 0, 1]]), what)


def read_intrinsics(path: Path) -> _Floats:
    """A 3x3 or 4x4 matrix, or the four numbers fx, fy, cx and cy on one line."""
    matrix, what = read_matrix(path, (3, 3), (4, 4), (1, 4)), f"{path}: the matrix"
    if len(matrix) > 1:
        return as_intrinsics(matrix, what)
    fx, fy, cx, cy = matrix[0]
    if not 0.5 * fx <= fy <= 2 * fx or 0 in (cx, cy):
        raise InputError(f"{what} must be 3x3, or the line 'fx fy cx cy', not {matrix[0].tolist()}")
    return pinhole(fx, fy, cx, cy, what)


def given_camera(options: ReadOptions) -> Camera | None:
    return None if options.intrinsics is None else Camera(read_intrinsics(options.intrinsics))


def is_centred(matrix: _Floats, shape: tuple[int, ...]) -> bool:
    return bool((np.abs((matrix[1::-1, 2] + 0.5) / shape[:2] - 0.5) < _OFF_CENTRE).all())


@lru_cache(maxsize=4)
def distorted_pixels(
    shape: tuple[int, int], matrix: bytes, distortion: tuple[float, ...]
) -> NDArray[np.intp]:
    """For each pixel of the pinhole image, the flat index of the one that the lens put it in."""
    k1, k2, p1, p2, k3, k4, k5, k6 = distortion
    x, y = pixel_directions(shape, matrix)
    fx, skew, cx, _, fy, cy = np.frombuffer(matrix)[:6]
    with np.errstate(all="ignore"):
        r2 = x * x + y * y
        gain = (1 + r2 * (k1 + r2 * (k2 + r2 * k3))) / (1 + r2 * (k4 + r2 * (k5 + r2 * k6)))
        # Beyond the view that it was fitted to, the polynomial turns back into the image.
        radii = np.linspace(0, r2.max(), 1024)
        curve = (
            np.sqrt(radii) * np.polyval((k3, k2, k1, 1), radii) / np.polyval((k6, k5, k4, 1), radii)
        )
        gain[r2 > radii[1:][~(np.diff(curve) > 0)].min(initial=np.inf)] = np.nan
        u = x * gain + 2 * p1 * x * y + p2 * (r2 + 2 * x * x)
        v = y * gain + 2 * p2 * x * y + p1 * (r2 + 2 * y * y)
        return _flat_index(fx * u + skew * v + cx, fy * v + cy, shape)


def projected_pixels(
    depth: NDArray[np.floating[Any]], matrix: _Floats, projection: _Floats, shape: tuple[int, ...]
) -> NDArray[np.intp]:
    """For each depth pixel, the flat index of its pixel in the image of a 3x4 `projection`."""
    if not projection[:, 3].any():
        return _turned_pixels(depth.shape, matrix.tobytes(), projection.tobytes(), shape)
    # A pixel without depth is taken to be far away.
    nearness = np.divide(1, depth, out=np.zeros_like(depth), where=depth > 1e-6).ravel()
    return _project(pixel_directions(depth.shape, matrix.tobytes()), nearness, projection, shape)


@lru_cache(maxsize=4)
def _turned_pixels(
    own: tuple[int, int], matrix: bytes, projection: bytes, shape: tuple[int, ...]
) -> NDArray[np.intp]:
    return _project(
        pixel_directions(own, matrix), 0, np.frombuffer(projection).reshape(3, 4), shape
    )


def _project(
    directions: tuple[Any, Any], nearness: Any, projection: _Floats, shape: tuple[int, ...]
) -> NDArray[np.intp]:
    x, y = directions
    with np.errstate(all="ignore"):
        u, v, w = (a * x + b * y + c + d * nearness for a, b, c, d in projection.tolist())
        w = np.where(w > 0, w, np.nan)
        return _flat_index(u / w, v / w, shape)


def _flat_index(u: NDArray[Any], v: NDArray[Any], shape: tuple[int, ...]) -> NDArray[np.intp]:
    column, row = np.floor(u + 0.5), np.floor(v + 0.5)
    inside = (column >= 0) & (column < shape[1]) & (row >= 0) & (row < shape[0])
    return np.where(inside, row.astype(np.intp) * shape[1] + column.astype(np.intp), OUTSIDE)
