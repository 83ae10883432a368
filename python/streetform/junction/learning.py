"""Learns a junction prior from map extracts and labelled cases."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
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
from streetform.junction.evidence import JunctionEvidence
from streetform.junction.frame import Frame
from streetform.junction.layout import Layout
from streetform.junction.prior import JunctionPrior, WidthPrior, core_prior
from streetform.junction.scene import Observer, prepare
from streetform.junction.simulate import simulate_tracks
from streetform.junction.surroundings import simulate_approach
from streetform.junction.training import Example, fit_weights
from streetform.progress import Progress, silent

Case = tuple[JunctionEvidence, Layout]

# Extra examples per labelled case, so that the weights serve any mix of evidence.
_WITHOUT_OBSERVER, _WITHOUT_FLOW, _WITHOUT_GRID, _WITH_TRACKS, _ONLY_TRACKS = (
    0.15,
    0.06,
    0.06,
    0.05,
    0.5,
)
_MADE_UP = 2.5  # approaches per labelled case, to learn from scratch
_MANY_ARMS = 0.06  # the share of simulated junctions with five or six arms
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
    labelled = [_example(*case, observer, left_hand) for case in cases]
    extra = [*_variants(cases, observer, left_hand, rng), *_simulated(cases, rng)]
    prior, before = core_prior(angles, widths), start.blocks() if start else None
    if before is None:
        made_up = list(_approaches(labelled, rng, partial(progress, "streets"))) if observer else []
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


def _example(
    seen: JunctionEvidence, truth: Layout, observer: Observer | None, left_hand: bool
) -> Example:
    scene = prepare(seen, observer, left_hand)
    return Example(scene, scene.frame.to_row(truth))


def _variants(
    cases: Sequence[Case], observer: Observer | None, left_hand: bool, rng: np.random.Generator
) -> Iterator[Example]:
    for seen, truth in cases:
        if observer is not None and rng.random() < _WITHOUT_OBSERVER:
            yield _example(seen, truth, None, left_hand)
        if seen.grid is None or seen.flow is None or len(seen.flow) < 10:
            continue
        pose = observer if rng.random() < 0.6 else None
        if rng.random() < _WITHOUT_FLOW:
            yield _example(JunctionEvidence(seen.grid), truth, pose, left_hand)
        if rng.random() < _WITHOUT_GRID:
            yield _example(JunctionEvidence(flow=seen.flow), truth, pose, left_hand)
        if rng.random() < _WITH_TRACKS and not left_hand:
            tracks = simulate_tracks(truth, int(rng.integers(3, 20)), rng)
            flow = seen.flow if rng.random() < 0.5 else None
            yield _example(JunctionEvidence(seen.grid, flow, tracks), truth, pose, left_hand)


def _sometimes_more_arms(truth: Layout, rng: np.random.Generator) -> Layout:
    """Labelled sets seldom have five or six arms. The first arm stays as it is."""
    if rng.random() >= _MANY_ARMS:
        return truth
    arms = 5 if rng.random() < 0.75 else 6
    gaps = rng.dirichlet(np.full(arms, 6.0)) * (360 - 30 * arms) + 30
    widths = np.append(truth.widths[0], rng.choice(truth.widths, arms - 1))
    return Layout(truth.center, truth.headings_deg[0] + gaps.cumsum() - gaps[0], widths)


def _approaches(
    labelled: Sequence[Example], rng: np.random.Generator, progress: Callable[[float], None]
) -> Iterator[Example]:
    """The labelled layouts, as their observers would see them among other buildings."""
    count = round(_MADE_UP * len(labelled))
    for done, index in enumerate(rng.integers(len(labelled), size=count)):
        progress(done / count)
        truth = Frame(0, 1, False).to_layouts(labelled[index].truth[None])[0]
        order = np.argsort(np.abs(truth.headings_deg - 180))
        truth = _sometimes_more_arms(
            Layout(truth.center, truth.headings_deg[order], truth.widths[order]), rng
        )
        yield _example(simulate_approach(truth, rng), truth, (0, 0, 0), False)


def _simulated(cases: Sequence[Case], rng: np.random.Generator) -> Iterator[Example]:
    """Tracks alone. People record them at large junctions, so the roads are widened."""
    for index in rng.integers(len(cases), size=round(_ONLY_TRACKS * len(cases))):
        truth = _sometimes_more_arms(cases[index][1], rng)
        truth = replace(
            truth, widths=np.minimum(truth.widths * rng.uniform(1, 1.8) + rng.uniform(0, 4), 32)
        )
        tracks = simulate_tracks(truth, int(np.exp(rng.uniform(1.3, 4.5))), rng)
        if sum(map(len, tracks)) > 30:
            yield _example(JunctionEvidence(tracks=tracks), truth, None, False)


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
