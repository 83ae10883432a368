"""What stands along the roads, labelled with the ids of the urban class set. Lengths are metres."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from streetform.simulation.solids import Ball, Box, Floats, Post, Solid
from streetform.simulation.town import Road, Town

GROUND, BUILDING, VEGETATION, CLUTTER, MOVING_CAR = 1, 2, 3, 4, 5
GRADE = 0.015  # The roads lie in the plane z = GRADE * x.

_PARKING, _PAVEMENT, _KERB = 2.2, 2.8, 0.12  # Two widths and a height.
_DEEPEST_PLOT = 11.5
_NO_PARKING = 10.0  # From a junction's centre, also on the side where no road joins.
_FOOTING = 0.3  # How far solids reach into the ground.


def furnish(town: Town, rng: np.random.Generator) -> Iterator[Solid]:
    arms_at = {arms[0].start: arms for arms in town.junctions}
    for road in (*town.driven, *town.side_roads):
        for way in (road, road.reversed()):
            side = _Side(way, arms_at.get(way.start, []), arms_at.get(way.end, []))
            for row in (_pavement, _buildings, _trees_and_poles, _parked_cars):
                yield from row(side, rng)


def car(label: int, place: complex, direction: complex) -> list[Solid]:
    """A body and a cabin."""
    return [
        _standing(Box, label, place, direction, 4.3, 1.8, 0.9),
        _standing(Box, label, place - 0.2 * direction, direction, 2.3, 1.6, 1.5),
    ]


class _Side:
    """The left side of a road, between the arms that meet it at its ends."""

    def __init__(self, road: Road, at_start: Sequence[Road], at_end: Sequence[Road]) -> None:
        self.road, self.direction = road, road.direction
        self._start = [(np.angle(arm.direction / self.direction), arm) for arm in at_start]
        self._end = [(np.angle(-self.direction / arm.direction), arm) for arm in at_end]

    def at(self, along: float, out: float) -> complex:
        """The place that is `out` from the kerb."""
        return self.road.start + self.direction * complex(along, _to_kerb(self.road) + out)

    def span(self, depth: float, clear: float) -> tuple[float, float]:
        """The stretch where all within `depth` of the kerb is `clear` of other roads' kerbs."""

        def cut(arms: Sequence[tuple[float, Road]]) -> float:
            cuts = [
                (_to_kerb(arm) + clear + (_to_kerb(self.road) + out) * np.cos(angle))
                / np.sin(angle)
                for angle, arm in arms
                if 0.5 < angle < 2.5
                for out in (0, depth)
            ]
            return float(max(cuts, default=0))

        return cut(self._start), self.road.length - cut(self._end)


def _to_kerb(road: Road) -> float:
    return road.width / 2 + _PARKING


def _axes(direction: complex, grade: float) -> Floats:
    """Rows along `direction`, to its left and up, on the plane z = grade * x."""
    ahead = np.array([direction.real, direction.imag, grade * direction.real])
    left = np.array([-direction.imag, direction.real * (1 + grade**2), -grade * direction.imag])
    axes = np.array([ahead, left, [-grade, 0, 1]])
    return np.asarray(axes / np.linalg.norm(axes, axis=1, keepdims=True))


def _standing(
    kind: type[Solid],
    label: int,
    place: complex,
    direction: complex,
    length: float,
    width: float,
    height: float,
) -> Solid:
    """Upright, unless it is a piece of ground: that follows the slope."""
    centre = (place.real, place.imag, GRADE * place.real + (height - _FOOTING) / 2)
    half_size = (length / 2, width / 2, (height + _FOOTING) / 2)
    return kind(label, centre, half_size, _axes(direction, GRADE if label == GROUND else 0))


def _pavement(side: _Side, _: np.random.Generator) -> Iterator[Solid]:
    start, end = side.span(_PAVEMENT, 0)
    for a, b in pairwise(np.linspace(start, end, int((end - start) / 10) + 2)):
        # The pieces overlap, so that no joint counts as a surface.
        place = side.at((a + b) / 2, _PAVEMENT / 2)
        yield _standing(Box, GROUND, place, side.direction, b - a + 0.02, _PAVEMENT, _KERB)


def _buildings(side: _Side, rng: np.random.Generator) -> Iterator[Solid]:
    along, end = side.span(_PAVEMENT + _DEEPEST_PLOT, _PAVEMENT)
    while end - along > 5:
        length, depth, height, setback = rng.uniform([8, 7, 5.5, 0.1], [14, 10, 8.5, 1.5])
        length = min(length, end - along)
        place = side.at(along + length / 2, _PAVEMENT + setback + depth / 2)
        yield _standing(Box, BUILDING, place, side.direction, length, depth, height)
        along += length + rng.uniform(2.5, 5)


def _trees_and_poles(side: _Side, rng: np.random.Generator) -> Iterator[Solid]:
    along, end = side.span(_PAVEMENT, 1)
    while along < end:
        yield _standing(Post, CLUTTER, side.at(along, 0.5), 1, 0.24, 0.24, 4.5)
        step, out, radius, height = rng.uniform([10, 0.7, 1.2, 3.6], [15, 1.1, 1.7, 4])
        if along + step / 2 < end:
            place = side.at(along + step / 2, out)
            yield _standing(Post, VEGETATION, place, 1, 0.44, 0.44, height)
            centre = (place.real, place.imag, GRADE * place.real + height)
            yield Ball(VEGETATION, centre, (radius, radius, radius))
        along += step


def _parked_cars(side: _Side, rng: np.random.Generator) -> Iterator[Solid]:
    along, end = side.span(0, 7)
    along, end = (
        max(along, _NO_PARKING) + rng.uniform(0, 4),
        min(end, side.road.length - _NO_PARKING),
    )
    while along < end:
        yield from car(CLUTTER, side.at(along, -rng.uniform(1, 1.3)), side.direction)
        along += rng.uniform(6, 14)
