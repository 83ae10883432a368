"""A model's motion from above, as the junction inference takes it."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from streetform.errors import InputError
from streetform.junction.frame import Points
from streetform.junction.scene import Observer
from streetform.model import Model
from streetform.pipeline.buckets import Buckets

Rows = NDArray[np.float64]

# Lengths are in metres.
_STEP = 1.0  # between the stations of a route
_STILL = 0.3  # A sensor that has moved less has only shaken.
_JUMP = 30.0  # Frames further apart are not joined: one recording ends and another begins.
_AHEAD = 25  # stations; a junction this far beyond the end is still being approached
_TRACKED = 35.0  # Further out, traffic may be turning at the next junction.
_APPROACH, _NEAREST, _PASSING = 16.0, 8.0, 12.0


class Drive:
    """The sensor's routes and the traffic around them, in the frame whose z is up."""

    def __init__(self, model: Model) -> None:
        motion, turn = model.motion, model.settings.grid_from_world().T
        if not len(motion.path):
            raise InputError(
                "the model does not hold its sensor's path, since an earlier streetform saved "
                "it; reconstruct it again"
            )
        path = motion.path[:, 1:] @ turn
        jumps = np.flatnonzero(np.linalg.norm(np.diff(path, axis=0), axis=1) > _JUMP) + 1
        self.routes = [_stations(part) for part in np.split(path, jumps)]
        """Each is (n, 3), with a station about every metre."""
        self._flow = np.hstack([motion.flow[:, :3] @ turn[:, :2], motion.flow[:, 3:] @ turn[:, :2]])
        own = [
            np.column_stack([np.full(len(route), -1 - index), np.arange(len(route)), route[:, :2]])
            for index, route in enumerate(self.routes)
        ]
        others = np.hstack([motion.tracks[:, :2], motion.tracks[:, 2:] @ turn[:, :2]])
        self._tracks = np.vstack([*own, others])
        self._flow_buckets = Buckets(self._flow[:, :2])
        self._track_buckets = Buckets(self._tracks[:, 2:])

    def traffic(self, center: Rows) -> tuple[Rows, Rows]:
        """Flow and tracks near a place. Each pass of the sensor is a track too."""
        rows = np.sort(self._track_buckets.near(center, _TRACKED))
        rows = rows[np.hypot(*(self._tracks[rows, 2:] - center[:2]).T) < _TRACKED]
        tracks = self._tracks[rows]
        breaks = (np.diff(rows, prepend=0) > 1) | (np.diff(tracks[:, 0], prepend=0) != 0)
        tracks[:, 0] = breaks.cumsum()
        flow = self._flow[np.sort(self._flow_buckets.near(center, _TRACKED))]
        return flow[np.hypot(*(flow[:, :2] - center[:2]).T) < _TRACKED], tracks


def plan(points: Rows) -> Points:
    return np.asarray(points[..., 0] + 1j * points[..., 1])


def looking_ahead(route: Rows) -> Rows:
    """The route, continued straight on."""
    if len(route) < 2:
        return route
    ahead = route[-1] - route[max(len(route) - 4, 0)]
    steps = np.arange(1, _AHEAD + 1)[:, None] * _STEP
    return np.vstack([route, route[-1] + steps * ahead / max(np.hypot(*ahead[:2]), _STILL)])


def approach(route: Rows, station: int, center: complex) -> Observer | None:
    """The sensor's pose on its way to a centre near `station`, unless it started too close."""
    first = max(min(station, len(route) - 1) - 3 * round(_APPROACH / _STEP), 0)
    places = plan(route[first : station + round(_PASSING / _STEP)])
    if len(places) < 2:
        return None
    distances = np.abs(places - center)
    before = distances[: distances.argmin() + 1]
    index = int(np.flatnonzero(before >= _APPROACH).max(initial=0))
    heading = places[min(index + 2, len(places) - 1)] - places[max(index - 2, 0)]
    if distances[index] < _NEAREST or abs(np.angle((center - places[index]) / heading)) > 0.6:
        return None
    return places[index].real, places[index].imag, float(np.angle(heading, deg=True))


def _stations(path: Rows) -> Rows:
    kept = [path[0]]
    for place in path[1:]:
        if np.hypot(*(place - kept[-1])[:2]) > _STILL:
            kept.append(place)
    moved = np.array(kept)
    driven = np.r_[0, np.abs(np.diff(plan(moved))).cumsum()]
    even = np.linspace(0, driven[-1], int(np.ceil(driven[-1] / _STEP)) + 1)
    return np.column_stack([np.interp(even, driven, axis) for axis in moved.T])
