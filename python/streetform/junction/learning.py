"""Learns a junction prior from map extracts and labelled cases."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import ArrayLike, NDArray

from streetform import defaults
from streetform._core import junction as core
from streetform.errors import InputError
from streetform.junction import turns
from streetform.junction.adam import Blocks
from streetform.junction.angles import ARM_COUNTS, learn_angle_prior
from streetform.junction.examples import (
    Case,
    Example,
    as_example,
    made_up_approaches,
    tracks_alone,
    variants,
)
from streetform.junction.layout import Layout
from streetform.junction.prior import JunctionPrior, WidthPrior, core_prior
from streetform.junction.scene import Observer
from streetform.junction.training import fit_weights
from streetform.progress import Progress, silent

_PRIOR_CASES = 10  # the weight of the built-in widths
_TURN_COPIES = 4
_DECIMALS = 4


def learn_junction_prior(
    headings: Iterable[ArrayLike] = (),
    cases: Sequence[Case] = (),
    *,
    observer: Observer | None = None,
    left_hand: bool = False,
    from_scratch: bool = False,
    credit: str = "",
    seed: int = defaults.SEED,
    progress: Progress = silent,
) -> JunctionPrior:
    """Angles come from `headings`, a list of degrees per junction, or else from the cases' truth.

    Widths and the likelihood's weights come from the cases. They start from the built-in ones,
    and stay those without cases; `from_scratch` needs hundreds of cases.
    """
    for _, truth in cases:
        if len(truth.widths) not in ARM_COUNTS:
            raise InputError(f"a labelled junction has {len(truth.widths)} arms; it needs 2 to 6")
    if from_scratch and not cases:
        raise InputError("learning from scratch needs labelled cases")
    progress("angles", None)
    angles = learn_angle_prior(list(headings) or [truth.headings_deg for _, truth in cases], seed)
    start = None if from_scratch else JunctionPrior.built_in()
    if start is not None and not cases:
        return JunctionPrior(
            credit=credit or start.credit, angles=angles, widths=start.widths, weights=start.weights
        )

    rng = np.random.default_rng(seed)
    widths = _fit_widths([truth.widths for _, truth in cases], start)
    usual = float(np.exp(widths.log_width))
    cases = [
        (seen, replace(truth, widths=np.nan_to_num(truth.widths, nan=usual)))
        for seen, truth in cases
    ]
    labelled = [as_example(*case, observer, left_hand) for case in cases]
    extra = [*variants(cases, observer, left_hand, rng), *tracks_alone(cases, rng)]
    prior, before = core_prior(angles, widths), start.blocks() if start else None
    if before is None:
        made_up = (
            list(made_up_approaches(labelled, rng, partial(progress, "streets")))
            if observer
            else []
        )
        members = [
            _new_member(
                [*labelled, *extra], made_up, prior, rng, partial(progress, f"model {index + 1}")
            )
            for index in range(core.MEMBERS)
        ]
        weights = {
            name: np.concatenate([member[name] for member in members]) for name in members[0]
        }
    else:
        report = partial(progress, "weights")
        weights = fit_weights(
            [*labelled, *extra], prior, before, epochs=8, pace=0.3, rng=rng, progress=report
        )
    progress("turns", None)
    weights = {name: block.round(_DECIMALS) for name, block in weights.items()}
    truths = [truth for _, truth in cases]
    weights |= _fit_turns(labelled, truths, weights, before, np.random.default_rng([seed, 1]))
    stored = {
        name: block.astype(float).round(_DECIMALS).tolist() for name, block in weights.items()
    }
    return JunctionPrior(
        credit=credit or (start.credit if start else ""),
        angles=angles,
        widths=widths,
        weights=stored,
    )


def _new_member(
    examples: list[Example],
    made_up: list[Example],
    prior: core.Prior,
    rng: np.random.Generator,
    progress: Callable[[float], None],
) -> Blocks:
    """The made-up approaches teach what a street looks like; the rest then correct that."""
    fit = partial(fit_weights, prior=prior, rng=rng)
    rough = fit(
        examples + made_up,
        before=None,
        epochs=5,
        pace=1,
        progress=lambda done: progress(0.4 * done),
    )
    few = made_up[::20]  # they keep five and six arms possible
    return fit(
        examples + few,
        before=rough,
        epochs=15,
        pace=0.7,
        progress=lambda done: progress(0.4 + 0.6 * done),
    )


def _fit_widths(junctions: list[NDArray[np.float64]], start: JunctionPrior | None) -> WidthPrior:
    """By moments. With few cases it stays near the starting prior."""
    logs = [np.log(known) for widths in junctions if len(known := widths[np.isfinite(widths)]) > 1]
    if not logs:
        if start is None:
            raise InputError("learning from scratch needs the widths of some arms")
        return start.widths
    means = np.array([log.mean() for log in logs])
    own = np.mean([log.var(ddof=1) for log in logs])
    shared = means.var() - own * np.mean([1 / len(log) for log in logs])
    found = np.array([means.mean(), *np.sqrt(np.maximum([shared, own], 0.01))])
    if start is not None:
        found = np.average(
            [found, list(dict(start.widths).values())], axis=0, weights=[len(logs), _PRIOR_CASES]
        )
    return WidthPrior(log_width=found[0], shared_deviation=found[1], own_deviation=found[2])


def _fit_turns(
    examples: Sequence[Example],
    truths: Sequence[Layout],
    weights: Blocks,
    before: Blocks | None,
    rng: np.random.Generator,
) -> Blocks:
    """Learns from the true layouts, blurred by about the error that an inferred one has."""
    inputs, driven, core_weights = [], [], core.Weights(weights)
    for example, truth in zip(examples, truths, strict=True):
        flow, arms = example.scene.flow, len(truth.widths)
        if truth.driven is None or not flow.counts.size:
            continue
        on_lanes = turns.FlowOnLanes(example.scene, core_weights)
        lanes = [(a, b) for a in range(arms) for b in range(arms) if a != b]
        for _ in range(_TURN_COPIES):
            row = example.truth + rng.normal(0, [0, 1.2, 0.6, *[0.03, 0] * 6])
            if arms == 2:  # the centre of a plain road could be anywhere along it
                row[1:3] += rng.normal(0, 5) * np.array([np.cos(row[3]), np.sin(row[3])])
            row[4::2] *= rng.lognormal(0, 0.12, 6)
            inputs += list(on_lanes.inputs(row)[~np.eye(arms, dtype=bool)])
            driven += [lane in truth.driven for lane in lanes]
    if inputs:
        return turns.fit_turns(np.array(inputs), np.array(driven), before, rng)
    if before is None:
        raise InputError(
            "learning from scratch needs cases with flow and the turns that are driven"
        )
    return {name: before[name] for name in turns.TURN_SHAPES}
