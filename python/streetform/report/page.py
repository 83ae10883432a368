"""A model's report.html: a 3D view, slices, convergence, what became of the input, and settings.

Every reconstruction writes it, so nothing here may import matplotlib or SciPy.
"""

from pathlib import Path

import numpy as np

from streetform.mesh import Mesh
from streetform.model import Model
from streetform.report import markup
from streetform.report.charts import line_chart
from streetform.report.markup import Html, columns, remark, section, swatch, table, tag
from streetform.report.slices import FREE_COLORS, OUTSIDE_COLOR, Slice, choose_slices
from streetform.report.view import MeshView
from streetform.report.viewer import SCRIPTS, viewer


def write_report(path: Path, model: Model, view: MeshView | Mesh) -> None:
    """`view` holds the model's mesh; a mesh that fits in memory can stand for it."""
    if isinstance(view, Mesh):
        mesh, view = view, MeshView(model.settings, model.classes)
        view.add(mesh)
    surface = view.simplified()
    body = [_headline(model, view), *(markup.notice(f"{n}.") for n in model.summary.notes())]
    if len(surface.faces):
        slices = choose_slices(model, surface)
        body += [viewer(model, view, surface, slices), _slices(model, slices)]
    else:
        body.append(markup.notice("The model has no surface to show."))
    body += [
        columns(_input(model), _convergence(model)),
        columns(_classes(model, view), _settings(model)),
    ]
    markup.write_page(path, "streetform model", body, SCRIPTS if len(surface.faces) else ())


def _area(square_metres: float) -> str:
    return f"{square_metres:,.{0 if square_metres >= 100 else 2}f}\N{NO-BREAK SPACE}m²"


def _headline(model: Model, view: MeshView) -> Html:
    inferred, observed = view.areas.sum(axis=0)
    figures = {
        "frames": f"{model.summary.frames:,}",
        "points used": f"{model.summary.used:,}",
        "voxel size": f"{model.settings.voxel_size:g} m",
        "triangles": f"{view.triangles:,}",
        "of surface": _area(inferred + observed),
    }
    if inferred + observed:
        figures["of it inferred"] = f"{inferred / (inferred + observed):.0%}"
    return markup.headline(figures)


def _slices(model: Model, slices: list[Slice]) -> Html:
    figures, settings = [], model.settings
    widest = max(cut.image.width for cut in slices)
    for name, image, corners in slices:
        width, height = settings.voxel_size * np.array(image.size)
        centre = ", ".join(f"{x:.1f}" for x in corners.mean(axis=0) @ settings.grid_from_world())
        caption = tag(
            "figcaption", name, tag("small", f" {width:.1f} by {height:.1f} m, around ({centre})")
        )
        picture = markup.embedded(image, f"Slice {name}", class_="slice")
        # All at one scale, at which none is much taller than a window.
        most = 620 * image.width // max(cut.image.height for cut in slices)
        style = f"width:min({image.width / widest:.1%},{most}px)"
        figures.append(tag("figure", caption, tag("div", picture, style=style)))
    key = {
        "free": FREE_COLORS[1],
        "free, inferred": FREE_COLORS[0],
        "not solved for": OUTSIDE_COLOR,
    }
    legend = (tag("span", swatch(color), name, class_="key") for name, color in key.items())
    text = "Solids have their class's colour, paler where no ray reached the voxel."
    return section("Slices", remark(*legend, text), *figures)


def _input(model: Model) -> Html:
    summary = model.summary
    fates = {
        "Used": (summary.used, ""),
        "Invalid": (summary.invalid, "skipped: missing, zero or not finite"),
        "Out of range": (summary.out_of_range, "skipped: too far from the sensor"),
        "Moving": (summary.moving, "no part of the model"),
        "Sky": (summary.sky, "free space only"),
    }
    read = max(1, sum(count for count, _ in fates.values()))
    rows = [
        (tag("span", name, tag("small", f" {why}")), f"{count:,}", f"{count / read:.1%}")
        for name, (count, why) in fates.items()
    ]
    frames = f"Frames: {summary.frames:,} used, {summary.skipped_frames:,} skipped."
    return section(
        "What became of the input", table(("Points", "Count", "Share"), rows), remark(frames)
    )


def _convergence(model: Model) -> Html:
    steps, energy = model.convergence[np.isfinite(model.convergence).all(axis=1)].T
    if not len(steps):
        return section("Convergence", remark("This model holds no record of its solver's steps."))
    parts = [
        line_chart(steps.astype(int), energy, title="Energy", x_name="step at full resolution")
    ]
    if len(steps) > 1 and energy[-2]:
        change = (energy[-1] - energy[-2]) / abs(energy[-2])
        last = f"the last {steps[-1] - steps[-2]:,.0f} of {steps[-1]:,.0f} steps"
        why = "The coarser levels do most of the work, and labels settle before the energy does."
        parts.append(remark(f"The energy changed by {change:+.2%} in {last}. {why}"))
    return section("Convergence", *parts)


def _classes(model: Model, view: MeshView) -> Html:
    classes = model.classes
    rows = [
        (tag("span", swatch(color), name), id_, _area(area.sum()), f"{area[1] / area.sum():.0%}")
        for name, id_, color, area in zip(
            classes.names, classes.ids, classes.colors, view.areas, strict=True
        )
        if area.any()
    ]
    absent = [name for name, area in zip(classes.names, view.areas, strict=True) if not area.any()]
    more = [remark("With no surface: ", ", ".join(absent[1:]), ".")] if absent[1:] else []
    return section("Classes", table(("Class", "Id", "Area", "Observed"), rows), *more)


def _settings(model: Model) -> Html:
    pairs = [(" and ".join(pair), shape) for pair, shape in model.prior.all_pairs().items()]
    rows = [(pair, type(shape).__name__, f"{shape.cost:.3g}") for pair, shape in pairs]
    prior = tag(
        "details",
        tag("summary", "The surface prior"),
        table(("Between", "Shape", "Cost"), rows),
    )
    return section("Settings", markup.settings_table(model.settings), prior)
