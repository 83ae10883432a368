"""Points and meshes from above at a slant, shaded, and drawn without a GPU. z is up."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from streetform.errors import InputError
from streetform.report.lettering import PAPER
from streetform.report.raster import Floats, ZBuffer

_RENDER = (1800, 1360)  # pixels. Shown smaller, which smooths the edges.
_AZIMUTH = np.radians(28)  # Between the view and the model's longest horizontal axis.
_ELEVATION = np.radians(50)
_LIGHT = np.array([0.6, -0.55, -0.58], np.float32)  # In the view: right, down, away.

_View = tuple[Image.Image, Floats]  # With each pixel's depth.


def draw_surface(
    vertices: NDArray[np.float64], faces: NDArray[np.int32], face_colors: NDArray[np.uint8]
) -> Image.Image:
    """A mesh alone, cropped to its outline."""
    if not len(faces):
        raise InputError("the mesh has no triangles to draw")
    image, depth = draw_mesh(fit_view(vertices)(vertices), faces.astype(np.intp), face_colors)
    return image.crop(Image.fromarray(np.isfinite(depth)).getbbox())


def fit_view(shown: NDArray[np.float64]) -> Callable[[NDArray[np.float64]], Floats]:
    """An orthographic projection, to z-buffer positions, under which `shown` fills the image."""
    centre = shown.mean(axis=0)
    x, y, _ = (shown - centre).T
    heading = np.arctan2(2 * (x * y).sum(), (x * x - y * y).sum()) / 2 + _AZIMUTH
    ahead, up = np.array([np.cos(heading), np.sin(heading), 0]), np.array([0, 0, 1])
    away = np.cos(_ELEVATION) * ahead - np.sin(_ELEVATION) * up
    right = np.cross(ahead, up)
    axes = np.stack([right, np.cross(away, right), away])

    def rotate(positions: NDArray[np.float64]) -> NDArray[np.float64]:
        return np.asarray(np.einsum("ij,nj->in", axes, positions - centre, order="C"))

    rotated = rotate(shown)
    low, high = rotated.min(axis=1), rotated.max(axis=1)
    scale = 0.96 * (_RENDER / np.maximum(high - low, 1e-3)[:2]).min()
    shift = np.array([*(np.array(_RENDER) - scale * (low + high)[:2]) / 2, 10 - scale * low[2]])
    return lambda positions: (scale * rotate(positions) + shift[:, None]).astype(np.float32)


def draw_points(positions: Floats, colors: Floats) -> _View:
    buffer = ZBuffer(*_RENDER)
    buffer.add_points(positions, size=3)
    return _paint(buffer, colors)


def draw_mesh(positions: Floats, faces: NDArray[np.intp], face_colors: NDArray[Any]) -> _View:
    buffer = ZBuffer(*_RENDER)
    buffer.add_triangles(positions, faces)
    a, b, c = (positions.take(corner, axis=1) for corner in faces.T)
    normals = np.cross(b - a, c - a, axis=0)
    normals /= np.copysign(np.maximum(np.linalg.norm(normals, axis=0), 1e-12), -normals[2])
    light = 0.72 + 0.42 * np.maximum(np.einsum("i,in->n", _LIGHT, normals), 0)
    return _paint(buffer, face_colors * light[:, None])


def _paint(buffer: ZBuffer, colors: NDArray[Any]) -> _View:
    """Each item in its colour, darkened where nearby pixels are closer to the viewer."""
    items, depth = buffer.result()
    padded, (height, width) = np.pad(depth, 16, constant_values=np.nan), depth.shape
    shadow = np.zeros_like(depth)
    for down, right in ((0, 2), (2, 0), (5, 5), (5, -5), (0, 13), (13, 0)):
        # Against the mean of two opposite pixels, so that no plane shades itself.
        one = padded[16 + down :, 16 + right :][:height, :width]
        other = padded[16 - down :, 16 - right :][:height, :width]
        dip = (2 * depth - one - other) * np.float32(0.25 / np.hypot(down, right))
        shadow += np.fmin(np.fmax(dip, 0), 1)
    table = np.vstack([colors, PAPER]).clip(0, 255).astype(np.uint8)
    image = Image.fromarray(table.take(items, axis=0))
    image.paste((20, 24, 40), mask=Image.fromarray((shadow * 15).astype(np.uint8)))
    return image, depth
