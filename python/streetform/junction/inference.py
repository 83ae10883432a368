"""From evidence to a junction's layout."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

from streetform import defaults
from streetform._core import junction as core
from streetform.errors import InputError
from streetform.io.maps.crs import Projection
from streetform.junction import turns
from streetform.junction.chains import draw
from streetform.junction.consensus import consensus
from streetform.junction.evidence import JunctionEvidence, OccupancyGrid
from streetform.junction.frame import Points, as_pairs
from streetform.junction.groups import Groups
from streetform.junction.layout import Layout
from streetform.junction.prior import JunctionPrior, as_prior
from streetform.junction.result import Junction, JunctionSettings
from streetform.junction.roundabout import circles_an_island
from streetform.junction.scene import Observer, Scene, prepare
from streetform.validation import validated

_KEPT_SAMPLES = 80
_LANE_LENGTH, _LANE_POINTS = 30.0, 25
# Short chains cannot resolve smaller probabilities, so this much is left to the prior.
_UNRESOLVED = 0.03
_LEAST_EVIDENCE = 20  # metres of wall and of track, and flow vectors
_MOST_UNEXPLAINED, _FEWEST_TO_JUDGE = 0.35, 30


def infer_junction(
    evidence: JunctionEvidence | None = None,
    *,
    grid: OccupancyGrid | None = None,
    flow: ArrayLike | None = None,
    tracks: ArrayLike | Sequence[ArrayLike] | None = None,
    observer: Sequence[float] | None = None,
    left_hand: bool = False,
    prior: JunctionPrior | str | Path | None = None,
    seed: int = defaults.SEED,
    steps: int | None = None,
) -> Junction:
    """Infer the layout of one junction from any mix of a grid, flow and tracks.

    Give them as a `JunctionEvidence` or as its arguments. `observer` is x, y and the heading in
    degrees of a vehicle on its way into the junction, if there is one.
    """
    settings = validated(
        JunctionSettings, observer=observer, left_hand=left_hand, seed=seed, steps=steps
    )
    if evidence is None:
        evidence = JunctionEvidence(grid, flow, tracks)
    elif not isinstance(evidence, JunctionEvidence) or any(
        p is not None for p in (grid, flow, tracks)
    ):
        raise InputError("give one JunctionEvidence, or else arrays by name: grid=, flow=, tracks=")
    prior = as_prior(prior)
    try:
        scene = prepare(evidence, settings.observer, settings.left_hand)
    except InputError:
        _refuse_observer_in_degrees(settings.observer, evidence.crs)
        raise
    junction = replace(infer_scene(scene, settings, prior), crs=evidence.crs)
    return noting_roundabout(junction, evidence)


def noting_roundabout(junction: Junction, evidence: JunctionEvidence) -> Junction:
    # At a roundabout the samples scatter about the island, so their mean is nearer than any one.
    center = complex(junction.arrays["center_x"].mean(), junction.arrays["center_y"].mean())
    if not circles_an_island(evidence, center, junction.settings.left_hand):
        return junction
    note = "the model does not fit: traffic circles an island, as at a roundabout"
    return replace(junction, notes=[note, *junction.notes])


def _refuse_observer_in_degrees(observer: Observer | None, crs: str | None) -> None:
    if observer is None or crs is None:
        return
    projection, (x, y, heading) = Projection(crs), observer
    for degrees in (complex(x, y), complex(y, x)):
        if abs(degrees.real) <= 180 and abs(degrees.imag) <= 90 and projection.covers(degrees):
            (place,) = projection.to_metres(np.array([degrees]))
            raise InputError(
                f"the observer must be in the metres of {crs}; for longitude {degrees.real} and "
                f"latitude {degrees.imag}, give {place.real:.2f},{place.imag:.2f},{heading:g}"
            )


def infer_scene(
    scene: Scene, settings: JunctionSettings, prior: JunctionPrior, start: Layout | None = None
) -> Junction:
    core_prior, weights = prior.core_parts()
    posterior = core.Posterior(scene.core(), core_prior, weights)
    begin = None if start is None else scene.frame.to_row(start)
    rows, arrays, diagnostics, steps = draw(scene, posterior, settings.seed, settings.steps, begin)
    probability = {
        k: (1 - _UNRESOLVED) * diagnostics.probability.get(k, 0) + _UNRESOLVED * chance
        for k, chance in prior.angles.arm_count_probability.items()
    }
    count = max(probability, key=probability.__getitem__)
    kept = rows[:: -(-len(rows) // _KEPT_SAMPLES)]
    best, *others = scene.frame.to_layouts(np.vstack([consensus(rows[rows[:, 0] == count]), kept]))
    layout, driven, lanes, notes = _with_traffic(best, scene, weights, prior)
    return Junction(
        layout,
        probability,
        driven,
        lanes,
        others,
        arrays,
        diagnostics,
        notes,
        settings.model_copy(update={"steps": steps}),
    )


def with_layout(junction: Junction, layout: Layout, scene: Scene, prior: JunctionPrior) -> Junction:
    """The junction with another layout, and with the turns that `scene` shows on it."""
    layout, driven, lanes, notes = _with_traffic(layout, scene, prior.core_parts()[1], prior)
    return replace(junction, layout=layout, turn_probability=driven, lanes=lanes, notes=notes)


def _with_traffic(
    layout: Layout, scene: Scene, weights: core.Weights, prior: JunctionPrior
) -> tuple[Layout, NDArray[np.float64], NDArray[np.float64], list[str]]:
    """The layout with its arms in order and its driven turns, and what `_traffic` gives."""
    order = np.argsort(layout.headings_deg)
    layout = replace(layout, headings_deg=layout.headings_deg[order], widths=layout.widths[order])
    driven, lanes, notes = _traffic(scene, weights, scene.frame.to_row(layout), prior)
    taken = frozenset((int(a), int(b)) for a, b in np.argwhere(driven > 0.5))
    return replace(layout, driven=taken), driven, lanes, notes


def _traffic(
    scene: Scene, weights: core.Weights, row: NDArray[np.float64], prior: JunctionPrior
) -> tuple[NDArray[np.float64], NDArray[np.float64], list[str]]:
    """Each turn's probability and curve, and a note if the layout leaves much unexplained."""
    track_odds = weights.track_odds(row, *scene.tracks.for_core())
    curves = weights.lane_curves(row, _LANE_LENGTH, _LANE_POINTS)
    idle = 1 - turns.driven_by_tracks(row, turns.assign(row, scene.tracks, track_odds))
    if scene.flow.counts.size:
        inputs = turns.FlowOnLanes(scene, weights).inputs(row)
        idle *= 1 - turns.driven_by_flow(inputs, prior.blocks(turns.TURN_SHAPES))
    u_turns = np.eye(len(idle), dtype=bool)
    lanes = as_pairs(scene.frame.origin + scene.frame.turn_back(curves @ np.array([1, 1j])))
    lanes[u_turns] = np.nan

    long_lanes = weights.lane_curves(row, core.WINDOW, 2 * _LANE_POINTS)[~u_turns]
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
    return np.where(u_turns, 0, 1 - idle), lanes, notes


def _unexplained(row: NDArray[np.float64], lanes: Points, groups: Groups) -> float:
    """The share of traffic with no lane nearby that heads its way; 0 if there is too little."""
    weights = groups.counts.repeat(groups.points.shape[1])
    if weights.sum() < _FEWEST_TO_JUDGE:
        return 0
    ahead = np.exp(1j * np.angle(np.gradient(lanes, axis=1))).ravel()
    close = np.abs(groups.points.reshape(-1, 1) - lanes.ravel()) < 3 + np.nanmax(row[4::2]) / 2
    aligned = (groups.directions.reshape(-1, 1) * ahead.conj()).real > np.cos(np.radians(25))
    return 1 - float(np.average((close & aligned).any(axis=1), weights=weights))
