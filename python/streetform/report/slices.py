"""Cuts through a model's voxels, placed where its surface is densest."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from streetform.model import Model
from streetform.report.palette import group_colors
from streetform.report.view import Simplified

# In voxels, which are the pixels: a large model is cut only in one neighbourhood.
_LENGTH, _WIDTH, _HEIGHT, _MARGIN, _SLAB = 600, 300, 160, 4, 5
_SAMPLES = 10_000

FREE_COLORS = (255, 255, 255), (246, 240, 224)
"""Where no ray passed, and where one did."""
OUTSIDE_COLOR = (56, 64, 78)


class Slice(NamedTuple):
    name: str
    image: Image.Image
    """One pixel for each voxel's length."""
    corners: NDArray[np.float64]
    """(4, 3) in the grid's frame, clockwise from the image's top left."""


def choose_slices(model: Model, surface: Simplified) -> list[Slice]:
    """A level cut, and upright ones along and across the neighbourhood's longest axis."""
    size = model.settings.voxel_size
    points, labels = _sample(surface)
    origin = model.settings.grid_from_world() @ model.settings.origin / size
    centre = origin + _busiest(points / size - origin)
    points = points / size - centre
    distances = np.abs(points).max(axis=1)
    near = distances <= distances.min() + _LENGTH / 2
    points, labels = points[near], labels[near]

    x, y, _ = (points - points.mean(axis=0)).T
    heading = np.arctan2(2 * x @ y, x @ x - y @ y) / 2
    cos, sin = np.cos(heading), np.sin(heading)
    axes = np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]])
    local = points @ axes.T
    low, middle, high = np.quantile(local, [0.001, 0.5, 0.999], axis=0)
    sides = np.minimum(np.ceil(high - low) + 2 * _MARGIN, (_LENGTH, _WIDTH, _HEIGHT))
    low = np.floor(np.clip(middle - sides / 2, low - _MARGIN, high + _MARGIN + 1 - sides))

    # The cuts go through the most surface that is neither ground nor wall, if there is any.
    kinds = np.array(["", *(solid.kind for solid in model.classes.classes)])[labels]
    choices = local[~np.isin(kinds, ("ground", "structure"))], local[kinds != "ground"], local
    things = next(choice for choice in choices if len(choice))
    cuts = {
        "A: level": (0, 1, _fullest(things[:, 2], low[2], sides[2])),
        "B: upright, along": (0, 2, _fullest(things[:, 1], low[1], sides[1])),
        "C: upright, across": (1, 2, _fullest(things[:, 0], low[0], sides[0])),
    }
    slices = []
    for name, (right, up, place) in cuts.items():
        start = low.copy()
        start[3 - right - up] = np.floor(place) + 0.5
        start[up] += sides[up]
        steps = size * np.array([axes[right], -axes[up]])
        shape = sides[[right, up]].astype(int)
        slices.append(_cut(model, name, size * (centre + start @ axes), steps, shape))
    return slices


def _sample(surface: Simplified) -> tuple[NDArray[np.float64], NDArray[np.uint8]]:
    """Points with their labels, spread evenly over the surface but rare where it is inferred."""
    step = 1 + len(surface.faces) // _SAMPLES
    (a, b, c), groups = surface.vertices[surface.faces[::step].T], surface.groups[::step]
    weights = np.linalg.norm(np.cross(b - a, c - a), axis=1) * (0.01 + groups % 2)
    totals = weights.cumsum()
    chosen = np.searchsorted(totals, np.linspace(0, totals[-1], _SAMPLES))
    return a[chosen], groups[chosen] // 2


def _fullest(places: NDArray[np.float64], low: float, side: float) -> float:
    """The middle of the slab, a few voxels thick, that holds the most places."""
    counts, edges = np.histogram(places, int(side) // _SLAB, (low, low + side))
    return float(edges[counts.argmax()] + edges[counts.argmax() + 1]) / 2


def _busiest(points: NDArray[np.float64]) -> NDArray[np.float64]:
    """A voxel's corner in the middle of the block that holds the most points."""
    blocks = ((points - points.min(axis=0)) // _WIDTH) @ [1.0, 2.0**20, 2.0**40]
    names, counts = np.unique(blocks, return_counts=True)
    return np.asarray(np.floor(points[blocks == names[counts.argmax()]].mean(axis=0)))


def _cut(
    model: Model,
    name: str,
    corner: NDArray[np.float64],
    steps: NDArray[np.float64],
    shape: NDArray[np.int_],
) -> Slice:
    """`steps` (2, 3) lead one pixel right and down; `shape` is the width and height."""
    rotation = model.settings.grid_from_world()
    right, down = (
        np.outer(np.arange(count) + 0.5, step @ rotation)
        for count, step in zip(shape, steps, strict=True)
    )
    voxels = model.query((corner @ rotation + down)[:, None] + right)
    order = np.argsort(model.classes.ids)
    # Entry 0 is what lies outside, whose id is below all others.
    entry = np.searchsorted(model.classes.ids[order], voxels.labels, "right")
    solids = group_colors(model.classes.colors[order[1:]])
    image = Image.fromarray((2 * entry + voxels.observed).astype(np.uint8))
    image.putpalette(
        np.array([OUTSIDE_COLOR, OUTSIDE_COLOR, *FREE_COLORS, *solids], np.uint8).tobytes()
    )
    return Slice(name, image, corner + (shape * [[0, 0], [1, 0], [1, 1], [0, 1]]) @ steps)
