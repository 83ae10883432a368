"""The plan of a town: a route, and the roads that meet it.

Places are complex numbers x + iy in the street's frame, in metres. The route starts at 0, along x.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

Places = NDArray[np.complex128]
Route = Literal["street", "straight", "turns", "loop"]

ARM = 45.0  # The length of a side road, and of the road past each end of the route.
SHORTEST_LOOP = 320.0

_BLOCK = (80.0, 110.0)  # From one junction to the next.
_WIDTHS = (6.0, 10.0)
_PLAIN_WIDTH = 6.8
_BEND = 8.0  # A way starts to bend this far before a corner.


class Way:
    """A line through `corners` that rounds them off. Distances along it count from `-lead`."""

    def __init__(self, corners: Sequence[complex], lead: float = 0.0) -> None:
        line = np.array(corners, complex)
        steps = np.diff(line)
        steps *= _BEND / np.abs(steps)
        t = np.linspace(0, 1, 25)
        bends = line[1:-1, None] - steps[:-1, None] * (1 - t) ** 2 + steps[1:, None] * t**2
        self._places = np.concatenate([line[:1], bends.ravel(), line[-1:]])
        self._along = np.r_[0, np.abs(np.diff(self._places)).cumsum()] - lead
        self.end = float(self._along[-1])
        self.at_corners = self._along[1:-1].reshape(bends.shape)[:, len(t) // 2]

    def at(self, along: ArrayLike, right: ArrayLike = 0.0) -> tuple[Places, Places]:
        """The places that are `right` of the line, and its unit directions there."""
        stations = np.add.outer([-0.3, 0, 0.3], along)
        behind, here, ahead = np.interp(stations, self._along, self._places)
        direction = np.exp(1j * np.angle(ahead - behind))
        return here - 1j * direction * np.asarray(right), direction


@dataclass(frozen=True)
class Road:
    start: complex
    end: complex
    width: float
    """Across the travel lanes."""

    @property
    def length(self) -> float:
        return abs(self.end - self.start)

    @property
    def direction(self) -> complex:
        return (self.end - self.start) / self.length

    def reversed(self) -> "Road":
        return Road(self.end, self.start, self.width)


@dataclass(frozen=True)
class Town:
    way: Way
    """The middle of the roads that are driven."""
    driven: list[Road]
    side_roads: list[Road]
    junctions: list[list[Road]]
    """In driving order. Each has its arms, from the centre: the way in, the way out, the others."""


def plan_town(route: Route, length: float, rng: np.random.Generator) -> Town:
    corners = _loop(length, rng) if route == "loop" else _open_route(route, length, rng)
    way = Way(corners, lead=ARM)
    if route == "loop":
        corners = [corners[-2], *corners[1:-1], corners[1]]
    driven = [
        Road(start, end, _PLAIN_WIDTH if route == "street" else rng.uniform(*_WIDTHS))
        for start, end in pairwise(corners)
    ]
    if route == "loop":
        driven[-1] = driven[0]
    junctions = [[a.reversed(), b, *_side_roads(a, b, rng)] for a, b in pairwise(driven)]
    side_roads = [road for arms in junctions for road in arms[2:]]
    return Town(way, list(dict.fromkeys(driven)), side_roads, junctions)


def _towards(degrees: float) -> complex:
    return complex(np.exp(1j * np.radians(degrees)))


def _saved(before: complex, after: complex) -> float:
    """How much shorter a way is for rounding off the corner between two directions."""
    return 2 * _BEND - Way([-_BEND * before, 0, _BEND * after]).end


def _open_route(route: Route, length: float, rng: np.random.Generator) -> list[complex]:
    """Left and right turns alternate, so that the route never meets itself."""
    corners, direction, side, across = [complex(-ARM)], 1 + 0j, rng.choice([-1, 1]), False
    here, left, step = 0j, length, min(length / 2, ARM)
    while route != "street" and (len(corners) == 1 or left - step > ARM / 2):
        here, left, before = here + step * direction, left - step, direction
        if route == "turns" and (len(corners) == 1 or rng.random() < 0.6):
            across = not across
            direction = _towards(90 * side * across + rng.uniform(-12, 12))
        corners.append(here)
        left += _saved(before, direction)
        step = rng.uniform(*_BLOCK)
    return [*corners, here + (left + ARM) * direction]


def _loop(length: float, rng: np.random.Generator) -> list[complex]:
    """Counter-clockwise around a parallelogram, from the middle of a block."""
    slant = _towards(rng.uniform(80, 100))
    half = length / 2 + _saved(1, slant) + _saved(slant, -1)
    steps: list[complex] = []
    for side in (0.55 * half, 0.45 * half * slant, -0.55 * half, -0.45 * half * slant):
        blocks = max(1, round(2 * abs(side) / sum(_BLOCK)))
        steps += [side / blocks] * blocks
    return [complex(-ARM), *(np.cumsum(steps) - steps[0] / 2).tolist(), complex(steps[0] / 4)]


def _side_roads(before: Road, after: Road, rng: np.random.Generator) -> list[Road]:
    if abs(np.angle(after.direction / before.direction)) < np.pi / 4:
        across = before.direction * _towards(rng.uniform(70, 110))
        directions = [across, -across]
    else:
        directions = [before.direction, -after.direction]
    if rng.random() < 0.45:
        del directions[rng.integers(2)]
    ends = [after.start + ARM * towards * _towards(rng.uniform(-7, 7)) for towards in directions]
    return [Road(after.start, end, rng.uniform(*_WIDTHS)) for end in ends]
