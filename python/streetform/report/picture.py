"""A picture of the labelled input points beside the labelled mesh, drawn without a GPU."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image, ImageDraw

from streetform.classes import ClassSet
from streetform.errors import InputError
from streetform.io.images import write_png
from streetform.junction.result import Junction
from streetform.rays import MOVING, SKY, votes_from_ids
from streetform.report.layout_overlay import ARM_COLOR, TURN_COLOR, paint_layout
from streetform.report.lettering import INK, PAPER, font
from streetform.report.palette import paler
from streetform.report.raster import Floats, ZBuffer

_PANEL = (900, 680)  # pixels
_RENDER = (1800, 1360)  # Drawn larger and then reduced, to smooth the edges.
_MARGIN, _HEADER, _LINE = 28, 60, 34

_AZIMUTH = np.radians(28)  # Between the view and the model's longest horizontal axis.
_ELEVATION = np.radians(50)
_LIGHT = np.array([0.6, -0.55, -0.58], np.float32)  # In the view: right, down, away.

_MOVING_COLOR, _UNLABELLED_COLOR = (214, 60, 130), (170, 170, 170)
_COLORS = 256  # A palette keeps the file small.

_View = tuple[Image.Image, Floats]  # With each pixel's depth.
_Legend = list[tuple[str, tuple[int, ...]]]


def draw_model(
    path: str | Path,
    classes: ClassSet,
    *,
    points: ArrayLike,
    point_labels: ArrayLike,
    vertices: ArrayLike,
    faces: ArrayLike,
    vertex_labels: ArrayLike,
    observed: ArrayLike,
    region: Callable[[NDArray[np.float64]], NDArray[np.bool_]] | None = None,
    junction: Junction | None = None,
) -> None:
    """Writes a PNG with both panels in the same oblique view; z is up.

    Labels are input ids, and `observed` holds a bool for each vertex. `region` tells which of the
    positions (N, 3) to draw; by default all are. A `junction` is painted on the mesh's ground.
    """
    points, vertices = np.asarray(points, np.float64), np.asarray(vertices, np.float64)
    point_labels, vertex_labels = (
        votes_from_ids(np.asarray(ids), classes).labels[:, 0]
        for ids in (point_labels, vertex_labels)
    )
    faces = np.asarray(faces, np.intp)
    shown_points = np.isfinite(points).all(axis=1) & (point_labels != SKY)
    shown_vertices = np.ones(len(vertices), bool)
    if region is not None:
        shown_points &= region(points)
        shown_vertices = region(vertices)
    points, point_labels = points[shown_points], point_labels[shown_points]
    faces = faces[shown_vertices[faces].all(axis=1)]
    shown = np.concatenate([points, vertices[shown_vertices]])
    if not len(shown):
        raise InputError("there are no points and no vertices to draw")

    palette = np.full((256, 3), _UNLABELLED_COLOR, np.float32)
    palette[1 : len(classes.names)] = classes.colors[1:]
    palette[MOVING] = _MOVING_COLOR
    colors = palette[vertex_labels]
    colors = np.where(np.asarray(observed, bool)[:, None], colors, paler(colors))

    project = _fit_view(shown)
    model, depth = _draw_mesh(project(vertices), faces, colors.take(faces.T, axis=0).mean(axis=0))
    names = {**dict(enumerate(classes.names)), 0: "unlabelled", MOVING: "moving"}
    present = np.union1d(point_labels, vertex_labels[shown_vertices]).tolist()
    legend = [(names[label], tuple(map(int, palette[label]))) for label in present if label != SKY]
    title = "Model: paler where inferred"
    if junction is not None:
        kinds = enumerate(classes.classes, 1)
        ground = np.isin(vertex_labels, [label for label, c in kinds if c.kind == "ground"])
        paint_layout(model, depth, project, vertices[ground & shown_vertices], junction)
        title = "Model, paler where inferred, and the junction's layout"
        legend += [("junction arm", ARM_COLOR), ("driven turn", TURN_COLOR)]
    scans, _ = _draw_points(project(points), palette[point_labels])
    page = _compose({"Input: points with noisy labels": scans, title: model}, legend)
    write_png(Path(path), page.quantize(_COLORS), compression=6)


def draw_surface(
    vertices: NDArray[np.float64], faces: NDArray[np.int32], face_colors: NDArray[np.uint8]
) -> Image.Image:
    """A mesh alone, in the oblique view of `draw_model`; z is up."""
    if not len(faces):
        raise InputError("the mesh has no triangles to draw")
    image, depth = _draw_mesh(_fit_view(vertices)(vertices), faces.astype(np.intp), face_colors)
    return image.crop(Image.fromarray(np.isfinite(depth)).getbbox())


def _fit_view(shown: NDArray[np.float64]) -> Callable[[NDArray[np.float64]], Floats]:
    """An orthographic projection, to z-buffer positions, under which `shown` fills a panel."""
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


def _draw_points(positions: Floats, colors: Floats) -> _View:
    buffer = ZBuffer(*_RENDER)
    buffer.add_points(positions, size=3)
    return _paint(buffer, colors)


def _draw_mesh(positions: Floats, faces: NDArray[np.intp], face_colors: NDArray[Any]) -> _View:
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


def _compose(panels: dict[str, Image.Image], legend: _Legend) -> Image.Image:
    width = _PANEL[0] * len(panels)

    places, x, y = [], _MARGIN, _HEADER + _PANEL[1] + _LINE // 2
    for name, _ in legend:
        needed = round(font(20).getlength(name)) + 2 * _MARGIN
        if x > _MARGIN and x + needed > width:
            x, y = _MARGIN, y + _LINE
        places.append((x, y))
        x += needed

    page = Image.new("RGB", (width, y + _LINE), PAPER)
    pen = ImageDraw.Draw(page)
    for index, (title, panel) in enumerate(panels.items()):
        page.paste(panel.resize(_PANEL, Image.Resampling.BOX), (index * _PANEL[0], _HEADER))
        pen.text((index * _PANEL[0] + _MARGIN, _HEADER * 0.6), title, INK, font(26), "lm")
    for (name, color), (x, y) in zip(legend, places, strict=True):
        pen.rounded_rectangle((x, y - 9, x + 18, y + 9), 4, color, INK if color == PAPER else None)
        pen.text((x + _MARGIN, y), name, INK, font(20), "lm")
    return page
