"""Evidence as the core takes it: thinned, in a frame of its own, with traffic on the right.

That frame follows the evidence, so turning and shifting the input turns and shifts the answer.
Points are complex numbers here.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from streetform._core import junction as core
from streetform.errors import InputError
from streetform.junction.evidence import JunctionEvidence, OccupancyGrid
from streetform.junction.layout import Layout

Points = NDArray[np.complex128]
Observer = tuple[float, float, float]
"""x, y and the heading in degrees."""

MOST_ARMS = 6

_CELL = 0.5  # m; the resolution that the weights are learned at
_SLOWEST = 0.5  # m/s; slower flow has no direction to speak of
_FLOW_BIN, _FLOW_SECTORS, _MOST_FLOW_BINS = 3.0, 12, 96
_MOST_VECTORS = 500
_TRACK_REACH, _TRACK_POINTS, _MOST_TRACKS = 50.0, 8, 48
_SHORTEST_TRACK = 3.5  # m; a parked car's track wanders less
_SPREAD = 18.0  # m; the prior deviation of the centre from the frame's origin


@dataclass(frozen=True)
class Frame:
    """Takes the world to the core's frame and back."""

    origin: complex
    axis: complex
    mirrored: bool

    def turn(self, vectors: Points) -> Points:
        turned = vectors * self.axis.conjugate()
        return turned.conj() if self.mirrored else turned

    def turn_back(self, vectors: Points) -> Points:
        return (vectors.conj() if self.mirrored else vectors) * self.axis

    def to_row(self, layout: Layout) -> NDArray[np.float64]:
        """The core's form: the arm count, x, y, then a heading and a width for each arm."""
        center = self.turn(np.asarray(complex(*layout.center) - self.origin))
        headings = np.angle(self.turn(np.exp(1j * np.radians(layout.headings_deg))))
        arms = np.column_stack([headings, layout.widths]).ravel()
        rest = np.full(2 * MOST_ARMS - len(arms), np.nan)
        return np.concatenate([[len(headings), center.real, center.imag], arms, rest])

    def to_layouts(self, rows: NDArray[np.float64]) -> list[Layout]:
        centers = as_pairs(self.origin + self.turn_back(rows[:, 1] + 1j * rows[:, 2]))
        arms = np.exp(1j * np.nan_to_num(rows[:, 3::2]))
        degrees, widths = np.angle(self.turn_back(arms), deg=True) % 360, rows[:, 4::2].copy()
        return [
            Layout(centers[i], degrees[i, :count], widths[i, :count])
            for i, count in enumerate(rows[:, 0].astype(int))
        ]


class Groups(NamedTuple):
    """Like observations, merged. Flow has one point for each group, and tracks several."""

    points: Points
    directions: Points
    counts: NDArray[np.float64]

    def for_core(self) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        return np.concatenate([as_pairs(self.points), as_pairs(self.directions)], -1), self.counts


@dataclass(frozen=True, eq=False)
class Scene:
    frame: Frame
    cells: NDArray[np.int8]
    cell_positions: NDArray[np.float64]
    """(2, 3): takes (column, row, 1) to a cell's centre."""
    flow: Groups
    tracks: Groups
    has_observer: bool
    vectors: Points
    """(N, 2): an even choice of the flow's own positions and velocities, not merged."""

    @property
    def has_tracks_only(self) -> bool:
        return not self.cells.size and not self.flow.counts.size

    def core(self) -> core.Scene:
        traffic = (*self.flow.for_core(), *self.tracks.for_core())
        return core.Scene(self.cells, self.cell_positions, *traffic, self.has_observer, _SPREAD)


def headings_and_widths(row: NDArray[np.float64]) -> NDArray[np.float64]:
    """(2, arms), of a layout in the core's form."""
    return row[3 : 3 + 2 * int(row[0])].reshape(-1, 2).T


def as_pairs(points: Points) -> NDArray[np.float64]:
    return np.stack([points.real, points.imag], axis=-1)


def prepare(
    evidence: JunctionEvidence,
    observer: Observer | None,
    left_hand: bool,
    near: complex | None = None,
) -> Scene:
    """Without an observer, the junction is looked for `near` a place, if one is given."""
    flow = np.empty((0, 4)) if evidence.flow is None else evidence.flow
    flow = flow[np.hypot(flow[:, 2], flow[:, 3]) >= _SLOWEST]
    positions, velocities = flow[:, 0] + 1j * flow[:, 1], flow[:, 2] + 1j * flow[:, 3]
    ids, path = _moving_tracks(np.empty((0, 4)) if evidence.tracks is None else evidence.tracks)
    if evidence.grid is None and not len(positions) and not len(path):
        raise InputError(
            f"there is no usable evidence: no flow is as fast as {_SLOWEST} m/s, and no track "
            f"covers {_SHORTEST_TRACK} m; are the units metres?"
        )

    if observer is None:
        steps = np.flatnonzero(np.diff(ids) == 0)
        moving = np.concatenate([positions, path[steps]])
        headings = np.concatenate([velocities, np.diff(path)[steps]])
        focus, axis = _focus(evidence.grid, moving, headings)
        frame = Frame(focus if near is None else near, axis, left_hand)
    else:
        frame = Frame(complex(*observer[:2]), np.exp(1j * np.radians(observer[2])), left_hand)
    vectors = frame.turn(np.column_stack([positions - frame.origin, velocities]))
    vectors = vectors[np.abs(vectors[:, 0]) < core.WINDOW]
    scene = Scene(
        frame,
        *_window(evidence.grid, frame),
        _bin_flow(vectors),
        _group_tracks(ids, frame.turn(path - frame.origin)),
        observer is not None,
        vectors[:: 1 + len(vectors) // _MOST_VECTORS],
    )
    if scene.has_tracks_only and not scene.tracks.counts.size:
        where = "its own middle; crop it to one junction" if observer is None else "the observer"
        raise InputError(f"there is no evidence within {_TRACK_REACH:g} m of {where}")
    return scene


def _focus(grid: OccupancyGrid | None, moving: Points, headings: Points) -> tuple[complex, complex]:
    """Where the lines of travel meet, or else the evidence's middle; and its lopsided direction."""
    points = moving
    if grid is not None and not len(moving):
        stride = max(1, round(_CELL / grid.resolution))
        known = grid.cells >= 0
        for axis in (0, 1):
            known = np.logical_or.reduceat(known, np.arange(0, known.shape[axis], stride), axis)
        rows, columns = np.nonzero(known)
        corner, step = _placement(grid)
        points = corner + step * stride * (columns + 1j * rows + (0.5 + 0.5j))
    focus = complex(points.mean())
    for _ in range(20 if len(moving) else 0):  # towards the median, which far tracks cannot move
        focus = complex(np.average(points, weights=1 / (np.abs(points - focus) + 10)))
    normals = as_pairs(1j * headings / np.abs(headings))
    for reach in (60, 40, 20, 10) if len(moving) else ():  # reweighted, damped least squares
        offsets = points - focus
        sides = (normals * as_pairs(offsets)).sum(axis=1)
        weights = 1 / (1 + (sides / reach) ** 2) / (1 + np.abs(offsets / 100) ** 2)
        weighted = normals.T * weights
        damped = weighted @ normals + 0.04 * weights.sum() * np.eye(2)
        focus += complex(*np.linalg.solve(damped, weighted @ sides))
    return focus, np.exp(1j * np.angle(((points - focus) * np.abs(points - focus)).sum()))


def _placement(grid: OccupancyGrid) -> tuple[complex, complex]:
    """The grid's outer corner, and the step from one column to the next."""
    return complex(*grid.origin), grid.resolution * np.exp(1j * np.radians(grid.yaw_deg))


def _window(grid: OccupancyGrid | None, frame: Frame) -> tuple[NDArray[np.int8], NDArray[Any]]:
    """The cells around the origin, merged or split to about half a metre."""
    nothing = np.empty((0, 0), np.int8), np.zeros((2, 3))
    if grid is None:
        return nothing
    corner, step = _placement(grid)
    origin, reach = (frame.origin - corner) / step, core.WINDOW / grid.resolution
    left, right, bottom, top = (
        max(0, int(middle + side))
        for middle in (origin.real, origin.imag)
        for side in (-reach, reach + 1)
    )
    cells, corner = grid.cells[bottom:top, left:right], corner + step * complex(left, bottom)
    if cells.max(initial=-1) < 0:
        return nothing
    if (merged := round(_CELL / grid.resolution)) > 1:  # occupied beats free, which beats unknown
        for axis in (0, 1):
            cells = np.maximum.reduceat(cells, np.arange(0, cells.shape[axis], merged), axis)
        step *= merged
    elif (split := min(round(grid.resolution / _CELL), 16)) > 1:
        cells, step = cells.repeat(split, 0).repeat(split, 1), step / split
    first = corner + step * (0.5 + 0.5j) - frame.origin
    return cells, as_pairs(frame.turn(np.array([step, 1j * step, first]))).T


def _bin_flow(vectors: Points) -> Groups:
    points, directions = vectors[:, :1], vectors[:, 1:] / np.abs(vectors[:, 1:])
    sectors = np.round(np.angle(directions) / (2 * np.pi) * _FLOW_SECTORS) % _FLOW_SECTORS
    keys = np.hstack([np.floor(as_pairs(points[:, 0]) / _FLOW_BIN), sectors])
    return _merge(keys, points, directions, _MOST_FLOW_BINS)


def _moving_tracks(table: NDArray[np.float64]) -> tuple[NDArray[np.int64], Points]:
    """Ids and points, without parked cars, and with each wait reduced to a few points."""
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
    keep = keep[np.maximum.reduceat(from_start, first)[ids[keep]] >= _SHORTEST_TRACK]
    return ids[keep], path[keep]


def _group_tracks(ids: NDArray[np.int64], path: Points) -> Groups:
    """Resamples each track's part near the origin evenly, and merges those that run alike."""
    near = np.abs(path) < _TRACK_REACH
    ids, path = ids[near], path[near]
    starts = np.flatnonzero(np.diff(ids, prepend=-1))
    driven = np.cumsum(np.abs(np.diff(path, prepend=path[:1])) + 1e-9)
    begin, end = driven[starts], driven[np.roll(starts, -1) - 1]
    long = end - begin >= _SHORTEST_TRACK - 1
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
