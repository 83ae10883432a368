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
from streetform.junction.doubts import doubts
from streetform.junction.evidence import JunctionEvidence, OccupancyGrid
from streetform.junction.frame import as_pairs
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
    """The layout with its arms in order and its driven turns; each turn's probability and curve;
    and the notes on it."""
    order = np.argsort(layout.headings_deg)
    layout = replace(layout, headings_deg=layout.headings_deg[order], widths=layout.widths[order])
    row = scene.frame.to_row(layout)
    driven = turns.probabilities(scene, row, weights, prior.blocks(turns.TURN_SHAPES))
    curves = weights.lane_curves(row, _LANE_LENGTH, _LANE_POINTS)
    lanes = as_pairs(scene.frame.origin + scene.frame.turn_back(curves @ np.array([1, 1j])))
    lanes[np.eye(len(order), dtype=bool)] = np.nan
    taken = frozenset((int(a), int(b)) for a, b in np.argwhere(driven > 0.5))
    return replace(layout, driven=taken), driven, lanes, doubts(scene, row, weights)
