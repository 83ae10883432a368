"""Draws a learned angle prior beside the junctions that it was learned from."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.contour import ContourSet
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from streetform.io.atomic import replacing
from streetform.junction.angles import AnglePrior, cyclic_shifts, gaps_between, group_by_arm_count
from streetform.sampling import simplex
from streetform.sampling.points import Doubles

_CORNERS = np.array([(0, 0), (1, 0), (0.5, np.sqrt(3) / 2)])
_LEVELS = np.linspace(-2, 3, 11)  # log10 of a density
_PLANE = 2.4  # half the width of the part that is shown
_DRAWS = 400_000
_INK = "#b3261e"


def draw_angle_prior(
    path: str | PathLike[str], prior: AnglePrior, junctions: Iterable[ArrayLike]
) -> None:
    """Writes a PNG. A junction is its headings, in degrees."""
    gaps = {k: gaps_between(group) for k, group in group_by_arm_count(junctions).items()}
    three = gaps.pop(3)
    points = cyclic_shifts(three[(three > 0).all(1)]).reshape(-1, 3)

    figure = Figure(figsize=(13, 9), layout="constrained")
    top, bottom = figure.subfigures(2, 1, squeeze=False, height_ratios=(2, 1))[:, 0]
    triangle, plane = top.subplots(1, 2)
    top.suptitle(f"3 arms: {len(three)} junctions, each drawn once per choice of first arm")
    _draw_triangle(triangle, prior, points)
    top.colorbar(_draw_plane(plane, prior, points), label="log10 of the density", shrink=0.8)
    panels = bottom.subplots(1, len(gaps), sharey=True)
    for axes, (k, observed) in zip(panels, gaps.items(), strict=True):
        _draw_marginal(axes, prior, k, observed)
    panels[0].set_ylabel("density per degree")
    panels[-1].legend(frameon=False)
    with replacing(Path(path)) as partial:
        figure.savefig(partial, format="png", dpi=110)


def _log_gap_density(prior: AnglePrior, gaps: Doubles) -> Doubles:
    k = gaps.shape[-1]
    log_headings = prior.log_density(2 * np.pi * gaps.cumsum(-1))
    return np.asarray(log_headings + np.log((2 * np.pi) ** k / k), np.float64)


def _shade(axes: Axes, at: Doubles, log_density: Doubles, points: Doubles) -> ContourSet:
    axes.set_aspect("equal")
    shading = axes.contourf(
        at[..., 0], at[..., 1], log_density / np.log(10), _LEVELS, cmap="Blues", extend="both"
    )
    axes.scatter(points[:, 0], points[:, 1], s=2, color=_INK, alpha=0.45, linewidths=0)
    return shading


def _draw_triangle(axes: Axes, prior: AnglePrior, points: Doubles) -> None:
    across, up = np.meshgrid(*[np.linspace(1e-3, 1 - 1e-3, 300)] * 2)
    gaps = np.stack([(1 - up) * (1 - across), (1 - up) * across, up], axis=-1)
    _shade(axes, gaps @ _CORNERS, _log_gap_density(prior, gaps), points @ _CORNERS)
    axes.fill(*_CORNERS.T, fill=False, linewidth=0.8)
    for number, (x, y) in enumerate(_CORNERS, 1):
        axes.text(x, y + (0.02 if y else -0.05), f"gap {number} = 360°", ha="center")
    axes.set(title="On the simplex", xlim=(-0.1, 1.1), ylim=(-0.08, 0.95))
    axes.set_axis_off()


def _draw_plane(axes: Axes, prior: AnglePrior, points: Doubles) -> ContourSet:
    grid = np.stack(np.meshgrid(*[np.linspace(-_PLANE, _PLANE, 300)] * 2), axis=-1)
    log_density = simplex.log_density_on_real(lambda gaps: _log_gap_density(prior, gaps), grid)
    axes.set(title="In the plane", xlabel="log(gap 1 / gap 3)", ylabel="log(gap 2 / gap 3)")
    axes.set(xlim=(-_PLANE, _PLANE), ylim=(-_PLANE, _PLANE))
    return _shade(axes, grid, log_density, simplex.to_real(points))


def _draw_marginal(axes: Axes, prior: AnglePrior, k: int, observed: Doubles) -> None:
    edges = np.arange(-2, 363, 4)
    counts = np.histogram(360 * observed, edges)[0] / max(observed.size, 1)
    axes.stairs(counts / np.diff(edges), edges, fill=True, color=_INK, alpha=0.4, label="junctions")
    drawn = simplex.from_real(prior.mixtures[k].sample(0, _DRAWS))
    density = np.histogram(360 * drawn, edges, density=True)[0]
    axes.plot((edges[1:] + edges[:-1]) / 2, density, color="#08519c", label="prior")
    axes.set(title=f"{k} arms: {len(observed)} junctions", xlabel="gap, degrees", yscale="log")
    axes.set(xlim=(0, 360), xticks=range(0, 361, 90), ylim=(1e-5, 0.3))
