"""The lanes of a layout: one each way on every arm, and one for each turn.

A lane lies beside a reference line of straights and arcs, which is the middle of the road. Points
are complex numbers, in metres from the junction's centre.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from streetform.errors import InputError
from streetform.io.maps.crs import Points
from streetform.junction.layout import Layout

ARM_LENGTH = 30.0  # m beyond the mouth
_CORNER = 3.0  # m from where two kerbs would meet to where they start to curve
_TAPER = 1.5  # m on each side of the centre, for each metre that a lane widens
_STEP, _STEP_ANGLE = 2.0, math.radians(4)  # between the points of a turn
_LEAST_GAP = math.radians(1)
_STRAIGHT_ON = math.radians(35)


class Piece(NamedTuple):
    """A straight or an arc. Its curvature is positive to the left."""

    start: complex
    heading: float
    length: float
    curvature: float = 0.0

    def at(self, distances: NDArray[Any]) -> tuple[Points, Points]:
        """Points, and the unit vectors to their left."""
        turned = self.curvature * distances
        chords = distances * np.sinc(turned / (2 * np.pi))
        points = self.start + chords * np.exp(1j * (self.heading + turned / 2))
        return points, 1j * np.exp(1j * (self.heading + turned))


@dataclass(frozen=True)
class Lane:
    """In driving order. A lane in has no `to_arm`, and a lane out no `from_arm`."""

    from_arm: int | None
    to_arm: int | None
    pieces: tuple[Piece, ...]
    widths: tuple[float, float]
    """At the start and at the end."""
    side: int
    """1 if the lane is left of its reference line, and -1 if it is right of it."""

    @property
    def length(self) -> float:
        return sum(piece.length for piece in self.pieces)

    @property
    def is_turn(self) -> bool:
        return self.from_arm is not None and self.to_arm is not None

    @property
    def direction(self) -> str:
        angle = sum(piece.curvature * piece.length for piece in self.pieces)
        return "straight" if abs(angle) < _STRAIGHT_ON else "left" if angle > 0 else "right"

    def width_polynomial(self) -> tuple[float, float, float, float]:
        """Of the distance driven, lowest power first. It is level at both ends."""
        change = self.widths[1] - self.widths[0]
        return self.widths[0], 0.0, 3 * change / self.length**2, -2 * change / self.length**3

    def edges(self) -> tuple[Points, Points]:
        """The edge on the reference line, and the edge towards the kerb."""
        inner, outer, driven = [], [], 0.0
        for piece in self.pieces:
            steps = piece.length * max(1 / _STEP, abs(piece.curvature) / _STEP_ANGLE)
            distances = np.linspace(0, piece.length, math.ceil(steps) + 1 if self.is_turn else 2)
            distances = distances[1:] if driven else distances
            points, left = piece.at(distances)
            widths = np.polyval(self.width_polynomial()[::-1], driven + distances)
            inner.append(points)
            outer.append(points + self.side * widths * left)
            driven += piece.length
        return np.concatenate(inner), np.concatenate(outer)


class Lanes(NamedTuple):
    inward: list[Lane]
    outward: list[Lane]
    turns: dict[tuple[int, int], Lane]


def lay_lanes(layout: Layout, turns: Iterable[tuple[int, int]], left_hand: bool) -> Lanes:
    if not (np.isfinite(layout.widths) & (layout.widths > 0)).all():
        raise InputError(f"a map needs a positive width for each arm, not {layout.widths}")
    headings, halves = np.radians(layout.headings_deg), layout.widths / 2
    arms = [
        _Arm(index, heading, half, mouth, 1 if left_hand else -1)
        for index, (heading, half, mouth) in enumerate(
            np.column_stack([headings, halves, _mouths(headings, halves)]).tolist()
        )
    ]
    return Lanes(
        [arm.inward() for arm in arms],
        [arm.outward() for arm in arms],
        {(a, b): arms[a].turn_to(arms[b]) for a, b in turns},
    )


def _mouths(headings: NDArray[Any], halves: NDArray[Any]) -> NDArray[Any]:
    """How far out each arm starts: so far that no turn's radius is less than its lane's width."""
    gaps = np.abs(np.angle(np.exp(1j * (headings[:, None] - headings))))
    np.fill_diagonal(gaps, np.pi)
    if gaps.min() < _LEAST_GAP:
        raise InputError("two arms are less than 1° apart, so no lanes fit between them")
    corners = np.maximum(halves[:, None], halves) / np.tan(gaps / 2)
    tapers = _TAPER * np.abs(halves[:, None] - halves)
    # In half metres, so that no turn has a sliver of a straight.
    return np.asarray(np.round(2 * (np.maximum(corners, tapers).max(axis=1) + _CORNER)) / 2)


@dataclass(frozen=True)
class _Arm:
    number: int
    heading: float
    half: float
    mouth: float
    side: int

    def inward(self) -> Lane:
        piece = self._towards_centre(self.mouth + ARM_LENGTH, ARM_LENGTH)
        return Lane(self.number, None, (piece,), (self.half, self.half), self.side)

    def outward(self) -> Lane:
        piece = self._from_centre(self.mouth, ARM_LENGTH)
        return Lane(None, self.number, (piece,), (self.half, self.half), self.side)

    def turn_to(self, other: "_Arm") -> Lane:
        """The widest arc that fits between the mouths, and a straight to the further one."""
        angle = math.remainder(other.heading - self.heading - math.pi, math.tau)
        tangent = min(self.mouth, other.mouth)
        if abs(angle) < 1e-9:
            pieces = [self._towards_centre(self.mouth, self.mouth + other.mouth)]
        else:
            curvature = math.tan(angle / 2) / tangent
            pieces = [
                self._towards_centre(self.mouth, self.mouth - tangent),
                self._towards_centre(tangent, angle / curvature)._replace(curvature=curvature),
                other._from_centre(tangent, other.mouth - tangent),
            ]
        kept = tuple(piece for piece in pieces if piece.length)
        return Lane(self.number, other.number, kept, (self.half, other.half), self.side)

    def _from_centre(self, distance: float, length: float) -> Piece:
        return Piece(complex(distance * np.exp(1j * self.heading)), self.heading, length)

    def _towards_centre(self, distance: float, length: float) -> Piece:
        return self._from_centre(distance, length)._replace(heading=self.heading + math.pi)
