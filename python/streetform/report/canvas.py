"""Draws smooth lines and arrows on a map, with y up."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image, ImageDraw

FINE = 2  # Everything is drawn this many times larger and then reduced, to smooth the edges.
_STEPS = 128  # The places along a curve where an arrow may sit.

Color = tuple[int, ...]
Points = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class View:
    """A square of the world, `reach` metres to each side of `center`, shown on `side` pixels."""

    center: Points
    reach: float
    side: int

    @property
    def scale(self) -> float:
        """Pixels per metre."""
        return self.side / (2 * self.reach)

    def pixels(self, points: ArrayLike) -> Points:
        return np.asarray(
            (np.asarray(points) - self.center) * (self.scale, -self.scale) + self.side / 2
        )

    def world(self, pixels: ArrayLike) -> Points:
        return np.asarray(
            (np.asarray(pixels) - self.side / 2) / (self.scale, -self.scale) + self.center
        )

    def holds(self, points: Points, margin: float = 0) -> NDArray[np.bool_]:
        dx, dy = np.abs(points - self.center).T
        return np.asarray(np.maximum(dx, dy) <= self.reach + margin)

    def arrows(self, curve: Points, shares: ArrayLike) -> list[tuple[Points, Points]]:
        """The pixel and the direction at `shares` of the length of a curve that is in view."""
        distance = np.r_[0, np.hypot(*np.diff(curve, axis=0).T).cumsum()]
        steps = np.linspace(0, distance[-1], _STEPS)
        even = np.column_stack([np.interp(steps, distance, axis) for axis in curve.T])
        inside = np.flatnonzero(self.holds(even))
        if not len(inside):
            return []
        pixels = self.pixels(even)
        chosen = inside[np.multiply(shares, len(inside) - 1).astype(int)]
        return list(zip(pixels[chosen], np.gradient(pixels, axis=0)[chosen], strict=True))


class Pen:
    """Draws on an image that is `FINE` times its final size, in the final image's pixels.

    On an RGB image, a colour with a fourth value is blended with what lies below.
    """

    def __init__(self, image: Image.Image) -> None:
        self._draw = ImageDraw.Draw(image, "RGBA" if image.mode == "RGB" else None)

    def line(self, points: ArrayLike, color: Color | int, width: float) -> None:
        self._draw.line(_fine(points), color, round(FINE * width))

    def polygon(self, points: ArrayLike, color: Color | int) -> None:
        self._draw.polygon(_fine(points), color)

    def disc(self, center: ArrayLike, radius: float, color: Color) -> None:
        self._draw.ellipse(_fine(np.add(center, [[-radius], [radius]])), color)

    def arrowhead(self, middle: ArrayLike, along: ArrayLike, size: float, color: Color) -> None:
        """A dart of length `size` that points `along`; nothing if that is zero."""
        dx, dy = np.asarray(along, np.float64)
        if length := np.hypot(dx, dy):
            axes = np.array([[dx, dy], [-dy, dx]]) * (size / length)
            dart = np.array([[0.6, 0], [-0.4, 0.4], [-0.2, 0], [-0.4, -0.4]])
            self.polygon(np.add(middle, dart @ axes), color)


def _fine(points: ArrayLike) -> list[float]:
    return list((FINE * np.asarray(points, np.float64)).ravel().tolist())
