"""A picture of a junction: its evidence, posterior samples and layout, with a key."""

from collections.abc import Mapping, Sequence
from functools import cache

import numpy as np
from PIL import Image, ImageDraw

from streetform.junction.evidence import JunctionEvidence
from streetform.junction.layout import Layout
from streetform.report import junction_map as layers
from streetform.report.canvas import FINE, Pen, Points, View
from streetform.report.lettering import INK, PAPER, font, shortened

_REACH, _BAR = 45.0, 10.0  # metres
_SIDE, _MARGIN, _HEADER, _FOOTER = 756, 22, 56, 112  # pixels
_SWATCH, _KEY_COLUMN, _KEY_LINE, _KEY_ROWS = (26, 16), 138, 27, 3
_CHART_COLUMN, _CHART_HEIGHT, _CHART_WIDTH = 42, 44, 210
_RULE, _MUTED = (200, 205, 214), (112, 119, 132)

_AREAS = {
    "occupied": layers.OCCUPIED_COLOR,
    "free": layers.FREE_COLOR,
    "unknown": layers.UNKNOWN_COLOR,
    "road": layers.ROAD_COLOR,
}
_ARROWS = {
    "flow": (layers.FLOW_COLOR, 1, 7),
    "tracks": (layers.TRACK_COLOR, 1.5, 9),
    "driven lanes": (layers.LANE_COLOR, 2.5, 13),
}


def draw_junction(
    evidence: JunctionEvidence,
    layout: Layout,
    *,
    samples: Sequence[Layout],
    lanes: Sequence[tuple[Points, float]],
    arm_count_probability: Mapping[int, float],
    observer: tuple[float, float, float] | None,
    title: str,
    road: Points | None = None,
) -> Image.Image:
    """The 90 m square around the layout's centre, with y up.

    A lane is a curve (n, 2) in driving order with the probability that it is driven. The observer
    is x, y and a heading in degrees. `road` holds points (n, 2) that are labelled as road.
    """
    view = View(np.asarray(layout.center, np.float64), _REACH, _SIDE)
    fine = layers.draw_ground(view, evidence.grid, layout)
    pen = Pen(fine)
    key = [] if evidence.grid is None else ["occupied", "free", "unknown"]
    key.append("road")
    if road is not None and len(road):
        layers.draw_labelled_road(pen, view, road)
        key.append("road labels")
    if samples:
        layers.draw_samples(pen, view, samples)
        key.append("samples")
    if evidence.tracks is not None:
        layers.draw_tracks(pen, view, evidence.tracks)
        key.append("tracks")
    if lanes:
        layers.draw_lanes(pen, view, lanes)
        key.append("driven lanes")
    if evidence.flow is not None:
        layers.draw_flow(pen, view, evidence.flow)
        key.append("flow")
    layers.draw_center(pen, view)
    if observer is not None:
        layers.draw_observer(pen, view, observer)
        key.append("observer")

    right, bottom = _MARGIN + _SIDE, _HEADER + _SIDE
    page = Image.new("RGB", (right + _MARGIN, bottom + _FOOTER), PAPER)
    page.paste(fine.reduce(FINE), (_MARGIN, _HEADER))
    draw = ImageDraw.Draw(page, "RGBA")
    draw.rectangle((_MARGIN - 1, _HEADER - 1, right, bottom), outline=_RULE)
    arms = len(layout.headings_deg)
    places = view.pixels(layers.arm_label_places(layout, _REACH)) + np.array([_MARGIN, _HEADER])
    for arm, (u, v) in enumerate(places.tolist()):
        draw.ellipse((u - 11, v - 11, u + 11, v + 11), PAPER, layers.KERB_COLOR, 2)
        draw.text((u, v), str(arm), INK, font(14), "mm")
    draw.text((_MARGIN, 38), shortened(title, 22, _SIDE - 110), INK, font(22), "ls")
    draw.text((right, 38), f"{arms} arm{'s' * (arms != 1)}", layers.KERB_COLOR, font(22), "rs")
    _draw_scale(draw, _MARGIN + 20, bottom - 18, round(_BAR * view.scale))
    for index, name in enumerate(key):
        column, row = divmod(index, _KEY_ROWS)
        x, y = _MARGIN + column * _KEY_COLUMN, bottom + 20 + row * _KEY_LINE
        page.paste(_swatch(name), (x, y))
        draw.text((x + _SWATCH[0] + 8, y + _SWATCH[1] / 2), name, INK, font(14), "lm")
    _draw_arm_counts(draw, right, bottom + 78, arm_count_probability, arms)
    return page


def _draw_scale(draw: ImageDraw.ImageDraw, x: int, y: int, length: int) -> None:
    draw.rounded_rectangle((x - 10, y - 24, x + length + 10, y + 8), 5, (*PAPER, 225))
    draw.line([(x, y - 5), (x, y), (x + length, y), (x + length, y - 5)], INK, 2)
    draw.text((x + length / 2, y - 6), f"{_BAR:g} m", INK, font(14), "ms")


@cache
def _swatch(name: str) -> Image.Image:
    width, height = _SWATCH
    image = Image.new("RGB", (FINE * width, FINE * height), _AREAS.get(name, PAPER))
    pen, middle = Pen(image), height / 2
    if name in _AREAS:
        edge = layers.KERB_COLOR if name == "road" else _RULE
        ImageDraw.Draw(image).rectangle((0, 0, image.width - 1, image.height - 1), None, edge, FINE)
    elif name in _ARROWS:
        color, line, head = _ARROWS[name]
        pen.line([(0, middle), (width - 8, middle)], color, line)
        pen.arrowhead((width - 8, middle), (1, 0), head, color)
    elif name == "road labels":
        for x, y in np.ndindex(6, 4):
            pen.disc((3 + 4 * x, 2 + 4 * y), 0.9, layers.LABELLED_COLOR)
    elif name == "samples":
        for rise in (-4, 0, 4):
            pen.line([(0, middle), (width, middle + rise)], (*layers.SAMPLE_COLOR, 170), 1)
    else:
        pen.disc((width / 2, middle), middle - 0.5, layers.OBSERVER_COLOR)
        pen.arrowhead((width / 2, middle), (1, 0), 10, PAPER)
    return image.reduce(FINE)


def _draw_arm_counts(
    draw: ImageDraw.ImageDraw, right: int, base: int, probability: Mapping[int, float], chosen: int
) -> None:
    if not probability:
        return
    column = min(_CHART_COLUMN, _CHART_WIDTH / len(probability))
    left = right - column * len(probability)
    draw.text((left - 6, base - 4), "probability", _MUTED, font(12), "rs")
    draw.text((left - 6, base + 17), "arms", _MUTED, font(12), "rs")
    for index, (count, share) in enumerate(sorted(probability.items())):
        x, top = left + (index + 0.5) * column, base - round(_CHART_HEIGHT * share)
        color = layers.KERB_COLOR if count == chosen else _RULE
        draw.rectangle((x - 0.34 * column, top, x + 0.34 * column, base), color)
        draw.text((x, top - 4), f"{share:.0%}", INK, font(12), "ms")
        draw.text((x, base + 17), str(count), INK, font(14), "ms")
