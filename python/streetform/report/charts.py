"""Line charts as SVG."""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

from streetform.report.markup import Html, tag

_WIDTH, _RIGHT, _TOP, _BOTTOM, _LETTER = 460, 16, 10, 38, 7  # pixels
_COLORS = ("#3460a0", "#e08a1e", "#008070", "#c8386a")
_MOST_POINTS, _MOST_DOTS = 1000, 40


def line_chart(
    x: ArrayLike, lines: ArrayLike, *, title: str, x_name: str, height: int = 220
) -> Html:
    """`lines` is (lines, N), over `x` (N,). Values must be finite; integers get whole ticks."""
    x, lines = np.asarray(x), np.atleast_2d(lines)
    x_ticks, y_ticks = _ticks(x), _ticks(lines)
    left, bottom = 12 + _LETTER * max(map(len, y_ticks.values())), height - _BOTTOM

    def across(values: ArrayLike) -> NDArray[np.float64]:
        return np.interp(
            np.array(values, np.float64), (min(x_ticks), max(x_ticks)), (left, _WIDTH - _RIGHT)
        )

    def down(values: ArrayLike) -> NDArray[np.float64]:
        return np.interp(np.array(values, np.float64), (min(y_ticks), max(y_ticks)), (bottom, _TOP))

    parts = [tag("text", x_name, x=(left + _WIDTH) // 2, y=height - 4)]
    for place, name in zip(across([*x_ticks]).round(), x_ticks.values(), strict=True):
        parts.append(tag("text", name, x=place, y=bottom + 17))
    for place, name in zip(down([*y_ticks]).round(), y_ticks.values(), strict=True):
        parts.append(tag("line", x1=left, x2=_WIDTH - _RIGHT, y1=place, y2=place))
        parts.append(tag("text", name, x=left - 6, y=place + 4, class_="end"))
    shown = np.linspace(0, len(x) - 1, min(len(x), _MOST_POINTS)).round().astype(int)
    for index, line in enumerate(lines):
        color = _COLORS[index % len(_COLORS)]
        points = np.column_stack([across(x[shown]), down(line[shown])]).round(1).tolist()
        parts.append(tag("polyline", points=" ".join(f"{a},{b}" for a, b in points), stroke=color))
        if len(points) <= _MOST_DOTS:
            parts += [tag("circle", cx=a, cy=b, r=2.5, fill=color) for a, b in points]
    chart = tag("svg", *parts, viewBox=f"0 0 {_WIDTH} {height}", role="img", aria_label=title)
    return tag("figure", tag("figcaption", title), chart)


def _ticks(values: NDArray[np.number]) -> dict[float, str]:
    """Round numbers that enclose the values, with their labels."""
    low, high = float(values.min()), float(values.max())
    if high - low <= 1e-12 * abs(high):
        low, high = low - max(1, 1e-6 * abs(low)), high + max(1, 1e-6 * abs(high))
    least = max((high - low) / 5, values.dtype.kind in "iu")
    power = 10.0 ** math.floor(math.log10(least))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least)
    decimals = max(0, -math.floor(math.log10(step)))
    steps = range(math.floor(low / step), math.ceil(high / step) + 1)
    return {i * step: f"{i * step:,.{decimals}f}" for i in steps}
