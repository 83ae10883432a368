"""Learns each part of a junction prior in turn: angles, widths, the likelihood and the turns."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import ArrayLike, NDArray

from streetform import defaults
from streetform._core import junction as core
from streetform.errors import InputError
from streetform.junction.angles import ARM_COUNTS, learn_angle_prior
from streetform.junction.learning.examples import (
    Case,
    as_example,
    made_up_approaches,
    tracks_alone,
    variants,
)
from streetform.junction.learning.likelihood import fit_new_member, fit_weights
from streetform.junction.learning.turns import fit_turns, shows_turns
from streetform.junction.prior import JunctionPrior, WidthPrior, core_prior
from streetform.junction.result import JunctionSettings
from streetform.junction.scene import Observer
from streetform.progress import Progress, require_callback, silent
from streetform.validation import validated

_PRIOR_CASES = 10  # the weight of the built-in widths
_DECIMALS = 4


def learn_junction_prior(
    headings: Iterable[ArrayLike] = (),
    cases: Iterable[Case] = (),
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
    settings = validated(
        JunctionSettings, observer=observer, left_hand=left_hand, seed=seed, steps=None
    )
    require_callback(progress)
    observer, cases = settings.observer, list(cases)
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
    truths = [truth for _, truth in cases]
    if from_scratch and not any(map(shows_turns, labelled, truths)):
        raise InputError(
            "learning from scratch needs cases with flow and the turns that are driven"
        )
    extra = [*variants(cases, observer, left_hand, rng), *tracks_alone(cases, rng)]
    prior, before = core_prior(angles, widths), start.blocks() if start else None
    if before is None:
        made_up = (
            list(made_up_approaches(labelled, rng, partial(progress, "streets")))
            if observer
            else []
        )
        members = [
            fit_new_member(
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
    weights |= fit_turns(labelled, truths, weights, before, np.random.default_rng([seed, 1]))
    stored = {
        name: block.astype(float).round(_DECIMALS).tolist() for name, block in weights.items()
    }
    return JunctionPrior(
        credit=credit or (start.credit if start else ""),
        angles=angles,
        widths=widths,
        weights=stored,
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
