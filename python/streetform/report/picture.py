"""A picture of the labelled input points beside the labelled mesh."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image, ImageDraw

from streetform.classes import ClassSet
from streetform.errors import InputError
from streetform.io.images import write_png
from streetform.junction.layout import Layout
from streetform.junction.result import Junction
from streetform.rays import MOVING, SKY, votes_from_ids
from streetform.report.layout_overlay import ARM_COLOR, TURN_COLOR, paint_layout
from streetform.report.lettering import INK, PAPER, font
from streetform.report.oblique import draw_mesh, draw_points, fit_view
from streetform.report.palette import paler

_PANEL = (900, 680)  # pixels
_MARGIN, _HEADER, _LINE = 28, 60, 34

_MOVING_COLOR, _UNLABELLED_COLOR = (214, 60, 130), (170, 170, 170)
_COLORS = 256  # A palette keeps the file small.

_Legend = list[tuple[str, tuple[int, ...]]]
_ARM_LENGTH, _VERGE = 23.0, 8.0  # In metres; the verge reaches past the fronts of the houses.


def along_arms(layout: Layout, points: NDArray[np.floating]) -> NDArray[np.bool_]:
    """Which world points (N, 3) are on or beside the first 23 m of an arm."""
    places = (points[:, :2] - layout.center) @ [1, 1j]
    inside = np.zeros(len(points), bool)
    for heading, width in zip(np.radians(layout.headings_deg), layout.widths, strict=True):
        local, half = places * np.exp(-1j * heading), width / 2 + _VERGE
        inside |= (local.real > -_VERGE) & (local.real < _ARM_LENGTH) & (np.abs(local.imag) < half)
    return inside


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

    project = fit_view(shown)
    model, depth = draw_mesh(project(vertices), faces, colors.take(faces.T, axis=0).mean(axis=0))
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
    scans, _ = draw_points(project(points), palette[point_labels])
    page = _compose({"Input: points with noisy labels": scans, title: model}, legend)
    write_png(Path(path), page.quantize(_COLORS), compression=6)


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
