"""Reasons to doubt a layout, other than the sampler's."""

import numpy as np

from streetform._core import junction as core
from streetform.junction.frame import Points, Rows
from streetform.junction.groups import Groups
from streetform.junction.scene import Scene

_LANE_POINTS = 50
_LEAST_EVIDENCE = 20  # metres of wall and of track, and flow vectors
_MOST_UNEXPLAINED, _FEWEST_TO_JUDGE = 0.35, 30


def doubts(scene: Scene, row: Rows, weights: core.Weights) -> list[str]:
    """Notes if the layout leaves much of the traffic unexplained, or there is little evidence."""
    long_lanes = weights.lane_curves(row, core.WINDOW, _LANE_POINTS)[
        ~np.eye(int(row[0]), dtype=bool)
    ]
    notes, paths = [], long_lanes @ np.array([1, 1j])
    for name, groups in (("flow", scene.flow), ("tracks", scene.tracks)):
        if (share := _unexplained(row, paths, groups)) > _MOST_UNEXPLAINED:
            notes.append(
                f"the model does not fit: {share:.0%} of the {name} follows no lane, "
                "as at a roundabout, at several junctions or with traffic on the other side"
            )
    tracked = np.abs(np.diff(scene.tracks.points)).sum()
    if (scene.cells > 0).sum() / 2 + scene.flow.counts.sum() + tracked < _LEAST_EVIDENCE:
        notes.append("there is hardly any evidence, so the answer is little more than the prior")
    return notes


def _unexplained(row: Rows, lanes: Points, groups: Groups) -> float:
    """The share of traffic with no lane nearby that heads its way; 0 if there is too little."""
    weights = groups.counts.repeat(groups.points.shape[1])
    if weights.sum() < _FEWEST_TO_JUDGE:
        return 0
    ahead = np.exp(1j * np.angle(np.gradient(lanes, axis=1))).ravel()
    close = np.abs(groups.points.reshape(-1, 1) - lanes.ravel()) < 3 + np.nanmax(row[4::2]) / 2
    aligned = (groups.directions.reshape(-1, 1) * ahead.conj()).real > np.cos(np.radians(25))
    return 1 - float(np.average((close & aligned).any(axis=1), weights=weights))
