"""What the weights are trained on: labelled cases, and others that are made from them."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from streetform.junction.evidence import JunctionEvidence
from streetform.junction.frame import Frame
from streetform.junction.layout import Layout
from streetform.junction.learning.surroundings import simulate_approach
from streetform.junction.learning.tracks import simulate_tracks
from streetform.junction.scene import Observer, Scene, prepare

Case = tuple[JunctionEvidence, Layout]

# Extra examples per labelled case, so that the weights serve any mix of evidence.
_WITHOUT_OBSERVER, _WITHOUT_FLOW, _WITHOUT_GRID = 0.15, 0.06, 0.06
_WITH_TRACKS, _ONLY_TRACKS = 0.05, 0.5
_MADE_UP = 2.5  # approaches per labelled case, to learn from scratch
_MANY_ARMS = 0.06  # the share of simulated junctions with five or six arms


@dataclass
class Example:
    scene: Scene
    truth: NDArray[np.float64]
    """A layout in the core's form."""
    state: NDArray[np.float64] | None = None


def as_example(
    seen: JunctionEvidence, truth: Layout, observer: Observer | None, left_hand: bool
) -> Example:
    scene = prepare(seen, observer, left_hand)
    return Example(scene, scene.frame.to_row(truth))


def variants(
    cases: Sequence[Case], observer: Observer | None, left_hand: bool, rng: np.random.Generator
) -> Iterator[Example]:
    for seen, truth in cases:
        if observer is not None and rng.random() < _WITHOUT_OBSERVER:
            yield as_example(seen, truth, None, left_hand)
        if seen.grid is None or seen.flow is None or len(seen.flow) < 10:
            continue
        pose = observer if rng.random() < 0.6 else None
        if rng.random() < _WITHOUT_FLOW:
            yield as_example(JunctionEvidence(seen.grid), truth, pose, left_hand)
        if rng.random() < _WITHOUT_GRID:
            yield as_example(JunctionEvidence(flow=seen.flow), truth, pose, left_hand)
        if rng.random() < _WITH_TRACKS and not left_hand:
            tracks = simulate_tracks(truth, int(rng.integers(3, 20)), rng)
            flow = seen.flow if rng.random() < 0.5 else None
            yield as_example(JunctionEvidence(seen.grid, flow, tracks), truth, pose, left_hand)


def _sometimes_more_arms(truth: Layout, rng: np.random.Generator) -> Layout:
    """Labelled sets seldom have five or six arms. The first arm stays as it is."""
    if rng.random() >= _MANY_ARMS:
        return truth
    arms = 5 if rng.random() < 0.75 else 6
    gaps = rng.dirichlet(np.full(arms, 6.0)) * (360 - 30 * arms) + 30
    widths = np.append(truth.widths[0], rng.choice(truth.widths, arms - 1))
    return Layout(truth.center, truth.headings_deg[0] + gaps.cumsum() - gaps[0], widths)


def made_up_approaches(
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
        yield as_example(simulate_approach(truth, rng), truth, (0, 0, 0), False)


def tracks_alone(cases: Sequence[Case], rng: np.random.Generator) -> Iterator[Example]:
    """Tracks alone. People record them at large junctions, so the roads are widened."""
    for index in rng.integers(len(cases), size=round(_ONLY_TRACKS * len(cases))):
        truth = _sometimes_more_arms(cases[index][1], rng)
        truth = replace(
            truth, widths=np.minimum(truth.widths * rng.uniform(1, 1.8) + rng.uniform(0, 4), 32)
        )
        tracks = simulate_tracks(truth, int(np.exp(rng.uniform(1.3, 4.5))), rng)
        if sum(map(len, tracks)) > 30:
            yield as_example(JunctionEvidence(tracks=tracks), truth, None, False)
