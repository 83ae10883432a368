"""Results drawn with matplotlib, for notebooks. Each function draws into `ax`, or a new figure."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.patches import Patch
from numpy.typing import NDArray

from streetform.report import junction_map as layers
from streetform.report.oblique import draw_surface
from streetform.report.palette import group_colors, paler
from streetform.report.view import MeshView
from streetform.settings import Settings
from streetform.validation import validated

if TYPE_CHECKING:
    from streetform.junction.result import Junction
    from streetform.mesh import Mesh
    from streetform.model import Model
    from streetform.volume.solver import Solution

_REACH = 35.0  # metres around a junction's centre
_LEGEND_ROWS = 22


def plot_model(model: Model, ax: Axes | None = None) -> Axes:
    """The surface from above at a slant, simplified as in the report."""
    view = MeshView(model.settings, model.classes)
    view.add(model.mesh())
    vertices, _, faces, groups = view.simplified()
    names, colors = model.classes.names, model.classes.colors
    key = [(names[label], colors[label]) for label in np.unique(groups // 2)]
    return _surface(ax, vertices, faces, group_colors(colors)[groups], key)


def plot_mesh(mesh: Mesh, ax: Axes | None = None) -> Axes:
    """The mesh from above at a slant, with a legend of its classes."""
    rotation = validated(Settings, voxel_size=1, up=mesh.up).grid_from_world()
    colors = np.where(mesh.observed[:, None], mesh.class_colors, paler(mesh.class_colors))
    ids, first = np.unique(mesh.labels, return_index=True)
    names = [mesh.class_names.get(id_, str(id_)) for id_ in ids.tolist()]
    key = zip(names, mesh.class_colors[first], strict=True)
    return _surface(ax, mesh.vertices @ rotation.T, mesh.faces, colors[mesh.faces[:, 0]], key)


def plot_solution(solution: Solution, ax: Axes | None = None) -> Axes:
    """The labels in the upright slice at the middle of y, beside the convergence curve."""
    ax, labels = _axes(ax, (9, 4)), solution.labels()
    middle = labels.shape[1] // 2
    cut, curve = ax.inset_axes((0, 0, 0.44, 1)), ax.inset_axes((0.58, 0, 0.42, 1))
    ax.set_axis_off()
    present, shown = np.unique(labels[:, middle], return_inverse=True)
    image = cut.imshow(
        shown.reshape(len(labels), -1).T,
        "tab10" if len(present) <= 10 else "turbo",
        vmin=0,
        vmax=max(len(present) - 1, 9),
        origin="lower",
        interpolation="nearest",
    )
    colors = image.to_rgba(np.arange(len(present)))
    cut.legend([Patch(color=color) for color in colors], present, title="label", fontsize="small")
    cut.set(title=f"Labels at y = {middle}", xlabel="x", ylabel="z")
    curve.plot(*solution.convergence.T, marker=".")
    curve.set(title="Energy", xlabel="step at full resolution")
    return ax


def plot_junction(junction: Junction, ax: Axes | None = None) -> Axes:
    """The best layout with its driven lanes, over posterior samples, in the evidence's frame."""
    ax, layout = _axes(ax, (6.5, 6.5)), junction.layout
    kerb, road, sample, lane = (
        tuple(np.divide(color, 255))
        for color in (layers.KERB_COLOR, layers.ROAD_COLOR, layers.SAMPLE_COLOR, layers.LANE_COLOR)
    )
    shapes = layers.road_shapes(layout, 2 * _REACH)
    ax.add_collection(PolyCollection(shapes, color=kerb, linewidth=3))
    ax.add_collection(PolyCollection(shapes, color=road, linewidth=0.5, label="road"))
    arms = [
        (drawn.center, drawn.center + 2 * _REACH * ahead)
        for drawn in junction.samples
        for ahead in layers.directions(drawn.headings_deg)
    ]
    ax.add_collection(LineCollection(arms, color=sample, alpha=0.2, lw=0.6, label="samples"))
    for index, turn in enumerate(sorted(layout.driven or ())):
        curve = junction.lanes[turn]
        ax.plot(*curve.T, color=lane, label=None if index else "driven lanes")
        ax.annotate("", curve[-1], curve[-2], arrowprops={"arrowstyle": "-|>", "color": lane})
    circle = {"boxstyle": "circle", "facecolor": "white", "edgecolor": kerb}
    for arm, (u, v) in enumerate(layers.arm_label_places(layout, _REACH)):
        ax.text(u, v, str(arm), ha="center", va="center", bbox=circle)
    count, (x, y) = len(layout.widths), layout.center
    chance = junction.arm_count_probability.get(count, 0)
    doubt = "" if junction.diagnostics.converged else "; not converged"
    ax.set(xlim=(x - _REACH, x + _REACH), ylim=(y - _REACH, y + _REACH), aspect="equal")
    ax.set(title=f"{count} arms ({chance:.0%}{doubt})", xlabel="x (m)", ylabel="y (m)")
    ax.ticklabel_format(useOffset=False, style="plain")
    ax.legend(loc="upper right")
    return ax


def _axes(ax: Axes | None, size: tuple[float, float]) -> Axes:
    if ax is not None:
        return ax
    from matplotlib import pyplot

    return pyplot.figure(figsize=size, layout="constrained").add_subplot()


def _surface(
    ax: Axes | None,
    vertices: NDArray[np.float64],
    faces: NDArray[np.int32],
    face_colors: NDArray[np.uint8],
    key: Iterable[tuple[str, NDArray[np.uint8]]],
) -> Axes:
    image, entries = draw_surface(vertices, faces, face_colors), dict(key)
    ax = _axes(ax, (10, 6))
    ax.imshow(image)
    ax.set_axis_off()
    legend = ax.legend(
        [Patch(color=tuple(color / 255)) for color in entries.values()],
        [""] * len(entries),
        title="paler: inferred",
        loc="center left",
        bbox_to_anchor=(1, 0.5),
        ncols=1 + len(entries) // _LEGEND_ROWS,
        frameon=False,
    )
    # Set afterwards, since matplotlib gives $ and a leading _ a meaning.
    for text, name in zip(legend.get_texts(), entries, strict=True):
        text.set(text=name, parse_math=False)
    return ax
