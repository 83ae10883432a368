"""Vehicles' tracks and flow, from the points of moving classes.

`detect` sees one frame and keeps no state; `link` joins the detections of all frames. Both work in
a frame whose z is up. NumPy alone is used, since importing SciPy would take longer than the work.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from streetform.rays import MOVING, Rays

Rows = NDArray[np.float64]

# Lengths are in metres, and times in seconds.
_RANGE, _MOST_POINTS, _FEWEST_POINTS = 80.0, 4000, 6
_CELL = 0.4  # Cells up to two apart belong to one thing.
_NEIGHBOURS = np.array([(x, y) for x in range(-2, 3) for y in range(-2, 3) if x * x + y * y <= 5])
_SMALLEST, _LARGEST = 1.2, 25.0  # A person is smaller, and no vehicle larger.
_HALF_DEPTH = 1.0  # A vehicle's middle is at least this far behind its nearest point.
_JITTER = 2.5  # The visible part of a vehicle shifts by this much.
_FASTEST, _SWERVE = 25.0, 3.0  # m/s: how fast a first and a later prediction may go wrong
_LONGEST_GAP, _SMOOTHING = 1.2, 0.5
_FEWEST_SIGHTINGS, _SHORTEST, _WALKING = 4, 3.0, 2.5


def detect(rays: Rays, upright_from_sensor: Rows) -> Rows:
    """(n, 3): the middle of each moving thing that has a vehicle's size."""
    moving = np.flatnonzero(rays.labels[:, 0] == MOVING)
    points = rays.points_at(moving[:: 1 + len(moving) // _MOST_POINTS]).astype(np.float64)
    ranges = np.linalg.norm(points, axis=1)
    points = points[(ranges > 0) & (ranges < _RANGE)] @ upright_from_sensor[:3, :3].T
    if len(points) < _FEWEST_POINTS:
        return np.empty((0, 3))
    things = _clusters(points[:, :2])
    order = np.argsort(things, kind="stable")
    points, things = points[order], things[order]
    starts, counts = np.unique(things, return_index=True, return_counts=True)[1:]

    # A box along the line of sight depends less than a mean on where the points are dense.
    plan = points[:, 0] + 1j * points[:, 1]
    sight = np.exp(1j * np.angle(np.add.reduceat(plan, starts)))
    turned = plan / sight.repeat(counts)
    local = np.column_stack([turned.real, turned.imag, points[:, 2]])
    low, high = np.minimum.reduceat(local, starts), np.maximum.reduceat(local, starts)
    depth, across, height = ((low + high) / 2).T
    middle = (np.maximum(depth, low[:, 0] + _HALF_DEPTH) + 1j * across) * sight
    size = np.hypot(*(high - low).T[:2])
    kept = (counts >= _FEWEST_POINTS) & (size >= _SMALLEST) & (size <= _LARGEST)
    found = np.column_stack([middle.real, middle.imag, height]) + upright_from_sensor[:3, 3]
    return np.asarray(found[kept])


def link(times: Sequence[float], detections: Sequence[Rows]) -> tuple[Rows, Rows]:
    """Tracks (id, t, x, y, z) and their velocities (vx, vy, vz), from each frame's detections.

    Things that stay in place, or never go faster than a walk, are left out.
    """
    sightings: list[list[Rows]] = []
    alive = np.empty((0, 7))  # id, last time, x, y, vx, vy, number of sightings
    for time, found in zip(times, detections, strict=True):
        if not len(found):
            continue
        alive = alive[(alive[:, 1] <= time) & (alive[:, 1] >= time - _LONGEST_GAP)]
        owners = _match(alive, time, found)
        old, new = alive[owners[owners >= 0]], found[owners >= 0, :2]
        gap = time - old[:, 1:2]
        # Each velocity is a running mean at first, and later forgets at the smoothing's rate.
        gain = np.maximum(1 / old[:, 6:], gap / (gap + _SMOOTHING))
        miss = new - old[:, 2:4] - gap * old[:, 4:6]
        old[:, 4:6] += gain * np.divide(miss, gap, out=np.zeros_like(miss), where=gap > 0)
        old[:, 1], old[:, 2:4], old[:, 6] = time, new, old[:, 6] + 1
        alive[owners[owners >= 0]] = old
        for owner, place in zip(owners, found, strict=True):
            if owner < 0:
                alive = np.vstack([alive, [len(sightings), time, *place[:2], 0, 0, 1]])
                sightings.append([])
            sightings[int(alive[owner, 0])].append(np.array([time, *place]))

    tracks = [np.empty((0, 8))]
    for seen in (np.array(rows) for rows in sightings if len(rows) >= _FEWEST_SIGHTINGS):
        places, velocities = _smoothed(seen[:, 0], seen[:, 1:])
        covered = np.hypot(*(places - places[0]).T[:2]).max()
        if covered >= _SHORTEST and np.quantile(np.hypot(*velocities.T[:2]), 0.75) > _WALKING:
            ids = np.full(len(seen), len(tracks) - 1)
            tracks.append(np.column_stack([ids, seen[:, 0], places, velocities]))
    table = np.vstack(tracks)
    return table[:, :5], table[:, 5:]


def _clusters(plan: Rows) -> NDArray[np.intp]:
    """For each point, a number that it shares with the points that it is connected to."""
    pack = np.array([1 << 20, 1])
    cells, cell_of = np.unique(np.floor(plan / _CELL).astype(np.int64) @ pack, return_inverse=True)
    wanted = cells[:, None] + _NEIGHBOURS @ pack
    beside = np.searchsorted(cells, wanted).clip(max=len(cells) - 1)
    roots = np.arange(len(cells))
    beside = np.where(cells[beside] == wanted, beside, roots[:, None])
    while ((lowest := roots[beside].min(axis=1)) != roots).any():
        roots = lowest[lowest]
    return roots[cell_of]


def _match(alive: Rows, time: float, found: Rows) -> NDArray[np.intp]:
    """The row of `alive` that each detection continues, or -1. The surest pairs go first."""
    gap, is_new = time - alive[:, 1:2], alive[:, 6:] == 1
    misses = np.linalg.norm((alive[:, 2:4] + gap * alive[:, 4:6])[:, None] - found[:, :2], axis=2)
    allowed = misses < _JITTER + np.where(is_new, _FASTEST * np.minimum(gap, 0.4), _SWERVE * gap)
    costs = np.where(allowed, misses + _JITTER * is_new + gap, np.inf)
    owners = np.full(len(found), -1)
    while np.isfinite(costs).any():
        track, detection = np.unravel_index(costs.argmin(), costs.shape)
        owners[detection] = track
        costs[track], costs[:, detection] = np.inf, np.inf
    return owners


def _smoothed(times: Rows, places: Rows) -> tuple[Rows, Rows]:
    """Places and velocities, by a weighted line through the sightings around each time."""
    around = np.arange(len(times))[:, None] + np.arange(-15, 16)
    inside = (around >= 0) & (around < len(times))
    around = around.clip(0, len(times) - 1)
    lags = times[around] - times[:, None]
    weights = inside * np.exp(-0.5 * (lags / _SMOOTHING) ** 2)
    weights /= weights.sum(axis=1, keepdims=True)
    lag = (weights * lags).sum(axis=1, keepdims=True)
    mean = np.einsum("nk,nkd->nd", weights, places[around])
    spread = (weights * (lags - lag) ** 2).sum(axis=1, keepdims=True) + 1e-6
    slope = np.einsum("nk,nkd->nd", weights * (lags - lag), places[around] - mean[:, None]) / spread
    return mean - lag * slope, slope
