"""Draws a junction's evidence and layout from above, layer by layer."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from streetform.junction.evidence import UNKNOWN, OccupancyGrid
from streetform.junction.layout import Layout
from streetform.report.canvas import FINE, Pen, Points, View
from streetform.report.lettering import INK, PAPER

UNKNOWN_COLOR, FREE_COLOR, OCCUPIED_COLOR = (226, 229, 234), (255, 255, 255), (40, 44, 54)
ROAD_COLOR, KERB_COLOR = (204, 222, 243), (52, 96, 160)
SAMPLE_COLOR, LANE_COLOR = (140, 84, 196), (0, 128, 112)
FLOW_COLOR, TRACK_COLOR, OBSERVER_COLOR = (214, 48, 92), (236, 138, 30), (20, 104, 230)

LABELLED_COLOR = (120, 128, 144)

_BARE_COLOR = (247, 248, 250)  # The ground where there is no grid at all.
_ROAD, _KERB = 3, 6  # Added to a cell's state + 1, they index the palette.
_USUAL_WIDTH = 7.0  # metres, for an arm whose width is unknown
_MOST_SAMPLES, _MOST_VECTORS, _MOST_TRACKS, _MOST_TRACK_POINTS = 80, 400, 150, 100
_TRACK_MARGIN = 100.0  # metres. Points this far outside still give a sparse track its direction.


def draw_ground(view: View, grid: OccupancyGrid | None, layout: Layout) -> Image.Image:
    """The grid with the road laid over it, `FINE` times the size of the view."""
    road = Image.new("L", (FINE * view.side,) * 2)
    pen = Pen(road)
    shapes = [view.pixels(shape) for shape in road_shapes(layout, 2 * view.reach)]
    for shape in shapes:
        pen.line([*shape, shape[0]], _KERB, 3.5)
    for shape in shapes:
        pen.polygon(shape, _ROAD)
    indices = np.asarray(road)
    if grid is not None:
        indices = indices + _cells_in_view(view, grid)
    ground = np.array([_BARE_COLOR if grid is None else UNKNOWN_COLOR, FREE_COLOR])
    paved = ground * ROAD_COLOR // 255
    palette = [*ground, OCCUPIED_COLOR, *paved, OCCUPIED_COLOR]
    palette += [KERB_COLOR, KERB_COLOR, OCCUPIED_COLOR]
    image = Image.fromarray(indices)
    image.putpalette(np.array(palette, np.uint8).tobytes())
    return image.convert("RGB")


def draw_labelled_road(pen: Pen, view: View, points: Points) -> None:
    for place in view.pixels(points[view.holds(points)]):
        pen.disc(place, 0.9, LABELLED_COLOR)


def draw_samples(pen: Pen, view: View, samples: Sequence[Layout]) -> None:
    shown = [samples[index] for index in _spread(len(samples), _MOST_SAMPLES)]
    for sample in shown:
        if view.holds(sample.center, margin=view.reach):
            color = (*SAMPLE_COLOR, min(130, round(230 / math.sqrt(len(shown)))))
            for direction in directions(sample.headings_deg):
                end = sample.center + 4 * view.reach * direction
                pen.line(view.pixels([sample.center, end]), color, 1)


def draw_tracks(pen: Pen, view: View, tracks: Points) -> None:
    near = np.flatnonzero(view.holds(tracks[:, 2:], _TRACK_MARGIN))
    breaks = np.flatnonzero((np.diff(near) > 1) | (np.diff(tracks[near, 0]) != 0)) + 1
    bounds = np.r_[0, breaks, len(near)]
    for index in _spread(len(bounds) - 1, _MOST_TRACKS):
        rows = near[bounds[index] : bounds[index + 1]]
        points = tracks[rows[_spread(len(rows), _MOST_TRACK_POINTS)], 2:]
        if len(points) == 1:
            pen.disc(view.pixels(points[0]), 2, TRACK_COLOR)
        elif len(points):
            pen.line(view.pixels(points), (*TRACK_COLOR, 170), 1.5)
            for middle, along in view.arrows(points, [0.9]):
                pen.arrowhead(middle, along, 9, TRACK_COLOR)


def draw_flow(pen: Pen, view: View, flow: Points) -> None:
    flow = flow[view.holds(flow[:, :2])]
    flow = flow[_spread(len(flow), _MOST_VECTORS)]
    velocities = flow[:, 2:] * (1, -1)
    speeds = np.hypot(*velocities.T)
    for start, velocity, speed in zip(view.pixels(flow[:, :2]), velocities, speeds, strict=True):
        if speed:
            step = velocity / speed * min(5 + speed, 20)
            pen.line([start, start + step], FLOW_COLOR, 1)
            pen.arrowhead(start + step, step, 6, FLOW_COLOR)
        else:
            pen.disc(start, 1.5, FLOW_COLOR)


def draw_lanes(pen: Pen, view: View, lanes: Sequence[tuple[Points, float]]) -> None:
    """The likelier a lane is driven, the stronger its line. Those above a half have arrows."""
    arrows: list[tuple[Points, Points]] = []
    for curve, probability in sorted(lanes, key=lambda lane: lane[1]):
        if probability < 0.05 or len(curve) < 2:
            continue
        color = (*LANE_COLOR, round(40 + 200 * probability))
        pen.line(view.pixels(curve), color, 1 + 1.5 * probability)
        if probability >= 0.5:
            arrows += view.arrows(curve, [0.15, 0.5, 0.85])
    # Lanes that share a stretch share its arrow.
    for index, (middle, along) in enumerate(arrows):
        if not any(math.dist(middle, at) < 60 and _agree(along, way) for at, way in arrows[:index]):
            pen.arrowhead(middle, along, 14, LANE_COLOR)


def draw_center(pen: Pen, view: View) -> None:
    pen.disc(view.pixels(view.center), 5.5, PAPER)
    pen.disc(view.pixels(view.center), 3.5, INK)


def arm_label_places(layout: Layout, reach: float) -> Points:
    """Near where each arm leaves the square of that reach around the centre."""
    ahead = directions(layout.headings_deg)
    return np.asarray(layout.center + 0.84 * reach * ahead / np.abs(ahead).max(axis=1)[:, None])


def draw_observer(pen: Pen, view: View, observer: tuple[float, float, float]) -> None:
    position = np.array(observer[:2])
    if view.holds(position):
        along = directions(np.array(observer[2:]))[0] * (1, -1)
        pen.disc(view.pixels(position), 12, PAPER)
        pen.disc(view.pixels(position), 10.5, OBSERVER_COLOR)
        pen.arrowhead(view.pixels(position), along, 13, PAPER)


def road_shapes(layout: Layout, length: float) -> list[Points]:
    """A strip for each arm, and wedges that close the gaps between the ends of the strips."""
    order = np.argsort(layout.headings_deg % 360)
    ahead = directions(layout.headings_deg[order])
    widths = np.nan_to_num(layout.widths[order], nan=_USUAL_WIDTH)
    left = ahead[:, ::-1] * (-1, 1) * widths[:, None] / 2
    strips = np.stack([left, left + length * ahead, length * ahead - left, -left], axis=1)
    wedges = np.stack([0 * left, left, -np.roll(left, -1, axis=0)], axis=1)
    return [layout.center + shape for shape in (*strips, *wedges)]


def _cells_in_view(view: View, grid: OccupancyGrid) -> NDArray[np.uint8]:
    """The state + 1 of the cell under each fine pixel."""
    side = FINE * view.side
    cos, sin = directions(np.array([grid.yaw_deg]))[0]
    corners = view.world(view.side * np.array([[0, 0], [1, 0], [0, 1], [1, 1]]))
    corners = (corners - grid.origin) @ np.array([[cos, -sin], [sin, cos]]) / grid.resolution
    low, high = (
        bound.clip(0, grid.cells.shape[::-1]).astype(int)
        for bound in (corners.min(axis=0), corners.max(axis=0) + 1)
    )
    cells = grid.cells[low[1] : high[1], low[0] : high[0]]
    if not cells.size:
        return np.zeros((side, side), np.uint8)
    # Cells smaller than a pixel are pooled, so that thin walls do not vanish.
    step = min(math.ceil(1 / (view.scale * grid.resolution)), max(cells.shape))
    if step > 1:
        for axis in (0, 1):
            cells = np.maximum.reduceat(cells, np.arange(0, cells.shape[axis], step), axis=axis)
    start, right, down, _ = (corners - low) / step
    cell_from_pixel = np.column_stack([(right - start) / side, (down - start) / side, start])
    image = Image.fromarray((cells - UNKNOWN).astype(np.uint8))
    return np.asarray(
        image.transform((side, side), Image.Transform.AFFINE, cell_from_pixel.ravel().tolist())
    )


def _agree(one: Points, other: Points) -> bool:
    return bool(one @ other > 0.95 * math.hypot(*one) * math.hypot(*other))


def directions(headings_deg: Points) -> Points:
    radians = np.radians(headings_deg)
    return np.column_stack([np.cos(radians), np.sin(radians)])


def _spread(count: int, most: int) -> NDArray[np.intp]:
    """At most `most` evenly spaced indices, with the first and the last."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.intp)
