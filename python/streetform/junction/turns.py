"""Which turns are driven, given a layout in the core's form."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from streetform._core import junction as core
from streetform.junction.frame import Blocks, headings_and_widths
from streetform.junction.groups import Groups
from streetform.junction.scene import Scene
from streetform.sampling.points import Doubles

_PLACES = np.array([-30, -18, -10, -5, -2, 2, 5, 10, 18, 30])  # m along a lane, from the centre
_HIDDEN = 24
TURN_SHAPES = {"turn_hidden": (2 * len(_PLACES) + 14, _HIDDEN), "turn_output": (1, _HIDDEN)}


class Assignment(NamedTuple):
    """How groups of traffic lie on a layout's lanes."""

    fits: Doubles
    """(from, to, group): the chance of being on that lane rather than on none."""
    shares: Doubles
    """The same, against the other lanes too."""
    out: Doubles
    """(arm, group, point): the distance from the centre along the arm."""


def probabilities(scene: Scene, row: Doubles, weights: core.Weights, network: Blocks) -> Doubles:
    """(from, to): the chance that a track or the flow shows the turn. U-turns have none."""
    odds = weights.track_odds(row, *scene.tracks.for_core())
    idle = 1 - _driven_by_tracks(row, _assign(row, scene.tracks, odds))
    if scene.flow.counts.size:
        idle *= 1 - driven_by_flow(FlowOnLanes(scene, weights).inputs(row), network)
    return np.where(np.eye(len(idle), dtype=bool), 0, 1 - idle)


def _assign(row: Doubles, groups: Groups, odds: NDArray[np.float32]) -> Assignment:
    arms = np.exp(1j * headings_and_widths(row)[0])
    out = ((groups.points - complex(*row[1:3])) / arms[:, None, None]).real
    wide = odds.astype(np.float64)
    return Assignment(wide / (1 + wide), wide / (1 + wide.sum(axis=(0, 1))), out)


def _driven_by_tracks(row: Doubles, tracks: Assignment) -> Doubles:
    """(from, to): the chance that one track is seen on both arms, clear of the crossing."""
    widths = headings_and_widths(row)[1]
    crossing = np.array([np.median(np.delete(widths, arm)) for arm in range(len(widths))]) / 2
    clear = (1 + np.tanh((tracks.out - np.minimum(crossing, 9)[:, None, None]) / 3)) / 2
    seen = tracks.shares * clear[:, None, :, 0] * clear[None, :, :, -1]
    return np.asarray(1 - (1 - seen**2).prod(axis=2))


class FlowOnLanes:
    """Describes how a scene's single flow vectors lie on the lanes of any layout."""

    def __init__(self, scene: Scene, weights: core.Weights) -> None:
        points, velocities = scene.vectors[:, :1], scene.vectors[:, 1:]
        self._groups = Groups(points, velocities / np.abs(velocities), np.full(len(points), 1.5))
        self._log_speeds = np.log(np.minimum(np.abs(velocities[:, 0]), 30))
        self._weights = weights

    def inputs(self, row: Doubles) -> Doubles:
        """(from, to, inputs) for `driven_by_flow`."""
        flow = _assign(row, self._groups, self._weights.flow_odds(row, *self._groups.for_core()))
        headings = headings_and_widths(row)[0]
        before, after = flow.out[:, None, :, 0], flow.out[None, :, :, 0]
        place = np.maximum(np.maximum(before, after), 0) * np.sign(after - before)

        # How much flow fits each stretch of the lane, and how much fits only that lane.
        stretches = _tents(np.interp(place, _PLACES, np.arange(len(_PLACES))), len(_PLACES))
        fits = flow.fits**2
        columns = [
            np.log1p(np.einsum("ftg,ftgs->fts", part, stretches)) for part in (fits, flow.shares**2)
        ]

        # One vehicle has about the same speed and side of the road before and after the centre.
        left = (
            (self._groups.points[:, 0] - complex(*row[1:3])) / np.exp(1j * headings[:, None])
        ).imag
        speeds = _tents((self._log_speeds + 1) / 0.15, 30)
        sides_in, sides_out = _tents(left / 1.8 + 9, 19)[:, None], _tents(9 - left / 1.8, 19)[None]
        for near, far in ((0, 8), (3, 20)):
            entering, leaving = (fits * (near < ahead) * (ahead < far) for ahead in (-place, place))
            entering, leaving = (
                part / (part.sum(axis=2, keepdims=True) + 1) for part in (entering, leaving)
            )
            one, other = (
                speeds.T @ (part[..., None] * sides)
                for part, sides in ((entering, sides_in), (leaving, sides_out))
            )
            alike = [
                5 * (one.sum(axis=3) * other.sum(axis=3)).sum(axis=2),
                12 * (one * other).sum(axis=(2, 3)),
            ]
            columns += [*alike, *(part @ (self._log_speeds - 1.5) for part in (entering, leaving))]

        turn = np.angle(-np.exp(1j * (headings - headings[:, None])))
        constants = [np.full_like(turn, value) for value in (len(turn) == 2, len(turn) == 3, 1)]
        return np.dstack([*columns, np.cos(turn), np.sin(turn), np.abs(turn), *constants])


def _tents(positions: Doubles, count: int) -> Doubles:
    """Splits each position between the two nearest of 0 to `count` - 1, on a new last axis."""
    return np.asarray(np.maximum(0, 1 - np.abs(positions[..., None] - np.arange(count))))


def driven_by_flow(inputs: Doubles, weights: Blocks) -> Doubles:
    """A network with one hidden layer."""
    scores = np.maximum(inputs @ weights["turn_hidden"], 0) @ weights["turn_output"][0]
    return np.asarray((1 + np.tanh(scores / 2)) / 2)
