"""Cars that keep right, drive at steady speeds, and turn at the junctions."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from streetform.simulation.roadside import MOVING_CAR, car
from streetform.simulation.solids import Solid
from streetform.simulation.town import ARM, Places, Town, Way

SPEED = 7.0  # The sensor's, in m/s.
LANE = 1.7  # From the middle of the road to the sensor, in metres.

_SPEEDS = (5.0, 7.0)
_IN_VIEW = 2.5  # Cars cross a junction within so many seconds of the sensor.
_CARS, _TRIES = 6, 40  # For each junction.
_CLEARANCE = 2.2  # Between the ends and middles of two cars, in metres.


@dataclass(frozen=True, eq=False)
class Trip:
    way: Way
    start: float
    """When the car is at 0 on its way, in seconds."""
    speed: float
    lanes: tuple[float, float]
    """How far right of the way it starts and ends."""

    @property
    def end(self) -> float:
        return self.start + self.way.end / self.speed

    def at(self, times: ArrayLike) -> tuple[Places, Places]:
        """Places and unit directions."""
        along = (np.asarray(times) - self.start) * self.speed
        right = np.interp(along, np.array([0.4, 0.6]) * self.way.end, self.lanes)
        return self.way.at(along, right)

    def meets(self, other: "Trip") -> bool:
        times = np.arange(max(self.start, other.start), min(self.end, other.end), 0.1)
        mine, theirs = (
            places + np.multiply.outer([-1.4, 0, 1.4], directions)
            for places, directions in (self.at(times), other.at(times))
        )
        return bool((np.abs(mine[:, None] - theirs) < _CLEARANCE).any())


class Traffic:
    """No two cars touch, and none touches the sensor's."""

    def __init__(self, town: Town, length: float, rng: np.random.Generator) -> None:
        self._sensor = Trip(town.way, 0, SPEED, (LANE, LANE))
        self.trips: list[Trip] = []
        self.turns: list[set[tuple[int, int]]] = []
        """For each junction, (from arm, to arm) of the cars and of the sensor."""
        passes = town.way.at_corners.tolist()
        for arms, along in zip(town.junctions, passes, strict=True):
            turns, most = {(0, 1)}, len(self.trips) + _CARS
            for _ in range(_TRIES):
                a, b = rng.choice(len(arms), 2, replace=False).tolist()
                centre, speed = arms[a].start, rng.uniform(*_SPEEDS)
                ends = [centre + ARM * arms[arm].direction for arm in (a, b)]
                way = Way([ends[0], centre, ends[1]])
                start = along / SPEED + rng.uniform(-_IN_VIEW, _IN_VIEW) - way.end / 2 / speed
                trip = Trip(way, start, speed, (arms[a].width / 4, arms[b].width / 4))
                if len(self.trips) < most and self._add(trip):
                    turns.add((a, b))
            self.turns.append(turns)
        if not town.junctions:
            way = Way([length + ARM, -ARM])
            self._add(Trip(way, -ARM / SPEED, SPEED, (LANE, LANE)))
        self._times = np.reshape([(trip.start, trip.end) for trip in self.trips], (-1, 2)).T

    def _add(self, trip: Trip) -> bool:
        if any(map(trip.meets, [self._sensor, *self.trips[: -2 * _CARS - 1 : -1]])):
            return False
        self.trips.append(trip)
        return True

    def solids(self, time: float) -> Iterator[Solid]:
        for index in np.flatnonzero((self._times[0] <= time) & (time <= self._times[1])):
            place, direction = self.trips[index].at(time)
            yield from car(MOVING_CAR, complex(place), complex(direction))
