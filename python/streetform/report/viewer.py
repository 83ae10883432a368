"""The 3D view of a model's page: its controls, and the data that assets/decode.js reads."""

import base64
import json
import zlib

import numpy as np
from numpy.typing import NDArray

from streetform.model import Model
from streetform.report.markup import Html, remark, swatch, tag
from streetform.report.palette import PALER
from streetform.report.slices import Slice
from streetform.report.view import MeshView, Simplified

SCRIPTS = ("decode.js", "camera.js", "render.js", "overlay.js", "viewer.js")

_STEPS_A_CELL = 32  # Positions are rounded to this fraction of a cell, or of a voxel.
_MOST_PATH_POINTS = 2000


def viewer(model: Model, view: MeshView, surface: Simplified, slices: list[Slice]) -> Html:
    stage = tag(
        "div",
        tag("canvas", id="surface"),
        tag("canvas", id="overlay", tabindex=0, role="img", aria_label="The model in 3D"),
        tag(
            "div",
            tag("button", "Reset", id="reset"),
            tag("button", "From above", id="above"),
            class_="buttons",
        ),
        tag("noscript", "The 3D view needs JavaScript."),
        class_="stage",
    )
    extent = f"The view shows all {view.triangles:,} triangles."
    if view.is_simplified:
        extent = (
            f"Only this view is simplified: it shows {len(surface.faces):,} triangles for the "
            f"mesh's {view.triangles:,}, in cells of {view.cell:g}\N{NO-BREAK SPACE}m."
        )
    hint = (
        "Drag to orbit, right-drag or shift-drag to pan, scroll or pinch to zoom, "
        "double-click to centre."
    )
    return tag(
        "section",
        tag("div", stage, _legend(model, view), class_="viewer"),
        remark(tag("span", hint, id="hint"), " ", extent),
        _data(model, view, surface, slices),
    )


def _legend(model: Model, view: MeshView) -> Html:
    def toggle(id_: str, *text: object, on: bool = True) -> Html:
        box = tag("input", type="checkbox", id=id_, **({"checked": ""} if on else {}))
        return tag("label", box, *text)

    names, colors, areas = model.classes.names, model.classes.colors, view.areas.sum(axis=1)
    classes = [
        toggle(
            f"label-{label}",
            swatch(colors[label]),
            tag("span", names[label]),
            tag("small", f"{areas[label] / areas.sum():.1%}"),
        )
        for label in np.argsort(-areas, kind="stable")[: np.count_nonzero(areas)]
    ]
    more = [toggle("slices", "Slices' outlines", on=False)]
    if len(model.motion.path) > 1:
        more.append(toggle("path", "Sensor's path"))
    if view.has_image_colors:
        more.append(toggle("photo", "Image colours", on=len(classes) == 1))
    ceiling = tag("input", type="range", id="ceiling", min=0, max=1, step="any", value=1)
    return tag(
        "aside",
        tag("h3", "Surface"),
        toggle("observed", "Observed"),
        toggle("inferred", "Inferred (paler)"),
        tag("h3", "Classes"),
        tag("div", *classes, class_="classes"),
        tag("h3", "Show"),
        *more,
        tag("label", "Height", ceiling),
    )


def _data(model: Model, view: MeshView, surface: Simplified, slices: list[Slice]) -> Html:
    """Positions are relative to a vertex, so single precision holds them wherever they are."""
    origin, step = surface.vertices[0], max(view.cell, model.settings.voxel_size) / _STEPS_A_CELL
    path = model.motion.path[:: 1 + len(model.motion.path) // _MOST_PATH_POINTS, 1:]
    offsets = np.subtract(surface.vertices.T, origin[:, None], order="C")
    scene = {
        "step": step,
        "paler": PALER,
        "colors": model.classes.colors.tolist(),
        "groups": np.bincount(surface.groups).tolist(),
        "path": (path @ model.settings.grid_from_world().T - origin).round(3).tolist(),
        "slices": {cut.name[0]: (cut.corners - origin).round(3).tolist() for cut in slices},
        "positions": _packed(np.rint(offsets / step)),
        "corners": _packed(surface.faces.T),
        "photo": _packed(surface.image_colors.T) if view.has_image_colors else None,
    }
    # It holds numbers and base64, and no text of the user's.
    return tag("script", Html(json.dumps(scene)), type="application/json", id="scene")


def _packed(columns: NDArray[np.number]) -> str:
    """Whole numbers (3, N) as zigzag-coded differences, split into byte planes and deflated."""
    steps = np.diff(columns.astype(np.int32, order="C").ravel(), prepend=np.int32(0))
    planes = ((steps << 1) ^ (steps >> 31)).astype("<i4", copy=False).view(np.uint8)
    deflate = zlib.compressobj(1, strategy=zlib.Z_RLE)
    data = deflate.compress(planes.reshape(-1, 4).T.copy().data) + deflate.flush()
    return base64.b64encode(data).decode()
