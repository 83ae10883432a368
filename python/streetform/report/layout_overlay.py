"""A junction's layout, painted on the ground of a rendered model."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from streetform.junction.result import Junction
from streetform.report.raster import Floats

ARM_COLOR, TURN_COLOR = (255, 255, 255), (255, 208, 40)

# Lengths are in metres.
_ARM_REACH, _TURN_REACH = 21.0, 17.5
_LINE, _ARROW = 0.3, 1.7
_SLACK = 0.9  # How far behind the surface paint may lie and still show in full.
_HIDDEN = 0.22  # The opacity of paint that something hides.

_Places = NDArray[np.complex128]
_Project = Callable[[NDArray[np.float64]], Floats]


def paint_layout(
    image: Image.Image,
    depth: Floats,
    project: _Project,
    ground: NDArray[np.float64],
    junction: Junction,
) -> None:
    """`depth` and `project` are the image's. The paint lies in a plane through `ground` (N, 3)."""
    layout = junction.layout
    centre = complex(*layout.center)
    near = ground[np.abs(ground[:, :2] @ [1, 1j] - centre).argsort()[: len(ground) // 2 + 3]]
    offsets = np.c_[near[:, :2] - layout.center, np.ones(len(near))]
    slope_x, slope_y, level = np.linalg.lstsq(offsets, near[:, 2], rcond=None)[0]

    def to_pixels(places: _Places) -> Floats:
        x, y = places.real, places.imag
        return project(np.c_[x + centre.real, y + centre.imag, slope_x * x + slope_y * y + level])

    paint = Image.new("RGBA", image.size)
    pen = ImageDraw.Draw(paint)

    def fill(outline: _Places, color: tuple[int, ...]) -> None:
        pen.polygon(to_pixels(outline)[:2].T.ravel().tolist(), color)

    arms = np.exp(1j * np.radians(layout.headings_deg))
    for margin, color in ((_LINE * 0.7, (*ARM_COLOR, 255)), (0, (25, 32, 48, 110))):
        for arm, half in zip(arms, layout.widths / 2 + margin, strict=True):
            ends = np.array([0, 0, 1, 1]) * (_ARM_REACH + margin)
            fill(arm * (ends + 1j * half * np.array([-1, 1, 1, -1])), color)
    for turn in sorted(layout.driven or ()):
        lane = junction.lanes[turn] @ [1, 1j] - centre
        along = np.r_[0, np.abs(np.diff(lane)).cumsum()]
        lane = np.interp(np.arange(0, along[-1], 0.25), along, lane)
        if len(lane := lane[np.abs(lane) < _TURN_REACH]) > 1:
            fill(_arrow(lane), (*TURN_COLOR, 255))

    # The plane's depth is linear in the pixel's column and row.
    corners = to_pixels(np.array([0, 10, 10j])).astype(np.float64)
    a, b, c = np.linalg.solve(np.c_[corners[:2].T, np.ones(3)], corners[2])
    rows, columns = np.ogrid[: image.height, : image.width]
    metre = np.linalg.norm(corners[:, 1] - corners[:, 0]) / 10
    hidden = a * columns + b * rows + c > depth + _SLACK * metre
    opacity = np.asarray(paint.getchannel("A")) * np.where(hidden, _HIDDEN, 1)
    image.paste(paint, mask=Image.fromarray(opacity.astype(np.uint8)))


def _arrow(line: _Places) -> _Places:
    """The outline of a line that ends in an arrowhead."""
    ahead = np.exp(1j * np.angle(np.gradient(line)))
    side = 0.5j * _LINE * ahead
    head = line[-1] + _ARROW * ahead[-1] * np.array([0.38j, 1, -0.38j])
    return np.concatenate([line + side, head, (line - side)[::-1]])
