"""Draws learned surface costs over the normals that they were learned from."""

from collections.abc import Mapping
from pathlib import Path
from typing import cast

import numpy as np
from matplotlib.figure import Figure
from matplotlib.projections.polar import PolarAxes

from streetform.io.atomic import replacing
from streetform.prior import Shape
from streetform.surfaces.sources import Pair
from streetform.surfaces.tilts import SOLID_ANGLES, TILTS, Floats, directions, jittered

_MOST_PANELS = 24
_DECADES = 3
_AROUND = np.concatenate([TILTS, 2 * np.pi - TILTS[::-1]])


def draw_surface_prior(
    path: Path, shapes: Mapping[Pair, Shape], areas: Mapping[Pair, Floats]
) -> None:
    """Writes a PNG of the first pairs."""
    pairs = list(shapes)[:_MOST_PANELS]
    columns = min(len(pairs), 4)
    rows = -(-len(pairs) // columns)
    figure = Figure(figsize=(max(3.4 * columns, 6.8), 3.7 * rows + 0.7))
    height = figure.get_figheight()
    figure.subplots_adjust(0.04, 0.7 / height, 0.96, 1 - 0.8 / height, 0.35, 0.5)
    for index, pair in enumerate(pairs, 1):
        axes = cast(PolarAxes, figure.add_subplot(rows, columns, index, projection="polar"))
        _draw_pair(axes, pair, shapes[pair], areas[pair])
    figure.legend(*axes.get_legend_handles_labels(), loc="lower center", ncols=2, frameon=False)
    with replacing(path) as partial:
        figure.savefig(partial, format="png", dpi=100)


def _draw_pair(axes: PolarAxes, pair: Pair, shape: Shape, areas: Floats) -> None:
    normals = directions(np.linspace(0, 2 * np.pi, 48, endpoint=False))
    cost = shape.cost + shape.support(normals).mean(axis=1)
    density = jittered(areas) / SOLID_ANGLES
    reach = 1.1 * cost.max() or 1.0
    bars = reach * (1 + np.log10((density / density.max()).clip(10.0**-_DECADES)) / _DECADES)
    label = f"normals (log scale, {_DECADES} decades)"
    axes.fill(_AROUND, np.r_[bars, bars[::-1]], color="#b3261e", alpha=0.3, lw=0, label=label)
    axes.plot(_AROUND, np.r_[cost, cost[::-1]], color="#08519c", label="cost + ψ")
    axes.set_theta_zero_location("N")
    axes.set_thetagrids([0, 90, 180, 270], ["up", "", "down", "level"])
    axes.set_rlabel_position(205)
    axes.set_ylim(0, reach)
    axes.set_yticks(np.array([0.5, 1]) * cost.max(), [f"{s * cost.max():.2f}" for s in (0.5, 1)])
    axes.tick_params(labelsize=8)
    kind = type(shape).__name__.lower()
    title = f"{pair.below} → {pair.above}\n{kind}, {areas.sum():,.0f} m²"
    axes.set_title(title, fontsize=10, parse_math=False)
