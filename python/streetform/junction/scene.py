"""Evidence as the core takes it: thinned, in a frame of its own, with traffic on the right.

That frame follows the evidence, so turning and shifting the input turns and shifts the answer.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from streetform._core import junction as core
from streetform.errors import InputError
from streetform.junction.evidence import JunctionEvidence, OccupancyGrid
from streetform.junction.frame import Frame, Points, as_pairs
from streetform.junction.groups import (
    SHORTEST_TRACK,
    SLOWEST,
    TRACK_REACH,
    Groups,
    bin_flow,
    group_tracks,
    moving_flow,
    moving_tracks,
)

Observer = tuple[float, float, float]
"""x, y and the heading in degrees."""

_CELL = 0.5  # m; the resolution that the weights are learned at
_MOST_VECTORS = 500
_SPREAD = 18.0  # m; the prior deviation of the centre from the frame's origin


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


def prepare(
    evidence: JunctionEvidence,
    observer: Observer | None,
    left_hand: bool,
    near: complex | None = None,
) -> Scene:
    """Without an observer, the junction is looked for `near` a place, if one is given."""
    positions, velocities = moving_flow(evidence.flow)
    ids, path = moving_tracks(evidence.tracks)
    if evidence.grid is None and not len(positions) and not len(path):
        raise InputError(
            f"there is no usable evidence: no flow is as fast as {SLOWEST} m/s, and no track "
            f"covers {SHORTEST_TRACK} m; are the units metres?"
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
        bin_flow(vectors),
        group_tracks(ids, frame.turn(path - frame.origin)),
        observer is not None,
        vectors[:: 1 + len(vectors) // _MOST_VECTORS],
    )
    if scene.has_tracks_only and not scene.tracks.counts.size:
        where = "its own middle; crop it to one junction" if observer is None else "the observer"
        raise InputError(f"there is no evidence within {TRACK_REACH:g} m of {where}")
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
