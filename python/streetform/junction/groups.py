"""Thins flow and tracks to a few groups of like observations."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from streetform.junction.frame import Points, as_pairs

SLOWEST = 0.5  # m/s; slower flow has no direction to speak of
SHORTEST_TRACK = 3.5  # m; a parked car's track wanders less
TRACK_REACH = 50.0  # m from the origin

_FLOW_BIN, _FLOW_SECTORS, _MOST_FLOW_BINS = 3.0, 12, 96
_TRACK_POINTS, _MOST_TRACKS = 8, 48


class Groups(NamedTuple):
    """Like observations, merged. Flow has one point for each group, and tracks several."""

    points: Points
    directions: Points
    counts: NDArray[np.float64]

    def for_core(self) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        return np.concatenate([as_pairs(self.points), as_pairs(self.directions)], -1), self.counts


def moving_flow(table: NDArray[np.float64] | None) -> tuple[Points, Points]:
    """The positions and velocities of the vectors that are fast enough to have a direction."""
    table = np.empty((0, 4)) if table is None else table
    table = table[np.hypot(table[:, 2], table[:, 3]) >= SLOWEST]
    return table[:, 0] + 1j * table[:, 1], table[:, 2] + 1j * table[:, 3]


def bin_flow(vectors: Points) -> Groups:
    points, directions = vectors[:, :1], vectors[:, 1:] / np.abs(vectors[:, 1:])
    sectors = np.round(np.angle(directions) / (2 * np.pi) * _FLOW_SECTORS) % _FLOW_SECTORS
    keys = np.hstack([np.floor(as_pairs(points[:, 0]) / _FLOW_BIN), sectors])
    return _merge(keys, points, directions, _MOST_FLOW_BINS)


def moving_tracks(table: NDArray[np.float64] | None) -> tuple[NDArray[np.int64], Points]:
    """Ids and points, without parked cars, and with each wait reduced to a few points."""
    table = np.empty((0, 4)) if table is None else table
    ids, path = table[:, 0].astype(np.int64), table[:, 2] + 1j * table[:, 3]
    if not len(ids):
        return ids, path
    first = np.flatnonzero(np.diff(ids, prepend=-1))
    from_start, to_end = (
        np.abs(path - path[ends][ids]) for ends in (first, np.roll(first, -1) - 1)
    )
    places = (
        (ids << 40) + (from_start.astype(np.int64) % 2**20 << 20) + to_end.astype(np.int64) % 2**20
    )
    keep = np.sort(np.unique(places, return_index=True)[1])
    keep = keep[np.maximum.reduceat(from_start, first)[ids[keep]] >= SHORTEST_TRACK]
    return ids[keep], path[keep]


def group_tracks(ids: NDArray[np.int64], path: Points) -> Groups:
    """Resamples each track's part near the origin evenly, and merges those that run alike."""
    near = np.abs(path) < TRACK_REACH
    ids, path = ids[near], path[near]
    starts = np.flatnonzero(np.diff(ids, prepend=-1))
    driven = np.cumsum(np.abs(np.diff(path, prepend=path[:1])) + 1e-9)
    begin, end = driven[starts], driven[np.roll(starts, -1) - 1]
    long = end - begin >= SHORTEST_TRACK - 1
    if not long.any():
        nothing = np.empty((0, _TRACK_POINTS), complex)
        return Groups(nothing, nothing, np.empty(0))
    begin, end = begin[long, None], end[long, None]

    def at(distance: NDArray[np.float64]) -> Points:
        return np.asarray(np.interp(np.clip(distance, begin, end), driven, path), complex)

    distance = begin + (end - begin) * np.linspace(0, 1, _TRACK_POINTS)
    behind, ahead = at(distance - 2.5), at(distance + 2.5)
    points = (behind + 2 * at(distance) + ahead) / 4
    keys = np.floor(as_pairs(points[:, [0, _TRACK_POINTS // 2, -1]]) / 4).reshape(len(points), -1)
    return _merge(keys, points, ahead - behind, _MOST_TRACKS)


def _merge(keys: NDArray[Any], points: Points, directions: Points, most: int) -> Groups:
    """Averages the rows that share a key. Of too many groups, keeps a varied choice."""
    packed = (keys.astype(np.int64) + 64) @ (128 ** np.arange(keys.shape[1]))
    _, group, counts = np.unique(packed, return_inverse=True, return_counts=True)
    sums = np.zeros((2, len(counts), points.shape[1]), complex)
    np.add.at(sums[0], group, points)
    np.add.at(sums[1], group, directions)
    groups = Groups(sums[0] / counts[:, None], np.exp(1j * np.angle(sums[1])), counts.astype(float))
    if len(counts) <= most:
        return groups
    # Each group that is kept is the farthest from those before it, so a quiet arm is not lost.
    shapes = np.hstack([groups.points, 6 * groups.directions])
    gaps = np.full(len(counts), 1e9)
    nearest, kept = np.zeros(len(counts), int), []
    for place in range(most):
        kept.append(int(np.argmax(gaps * counts)))
        gap = np.abs(shapes - shapes[kept[-1]]).mean(axis=1)
        nearest[gap < gaps], gaps = place, np.minimum(gap, gaps)
    merged = np.bincount(nearest, counts * (gaps < _FLOW_BIN), most)
    return Groups(groups.points[kept], groups.directions[kept], merged.astype(float))
