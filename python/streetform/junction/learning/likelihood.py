"""Fits the likelihood's weights to labelled cases, by maximum conditional likelihood.

The gradient is the truth's score less the mean score of the model's own samples. Each example
keeps a chain from one visit to the next (persistent contrastive divergence).
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from streetform._core import junction as core
from streetform._core import threads
from streetform.junction.frame import Blocks, Points
from streetform.junction.groups import Groups
from streetform.junction.learning.adam import Adam
from streetform.junction.learning.examples import Example
from streetform.junction.scene import Scene

_BATCH = 16
_WARMUP, _DRAWS, _THIN, _ANNEALED_FROM = 600, 4, 200, 0.6  # of each visit's chain
_RATE, _SIDE_RATE = 0.01, 0.004
_DECAY, _SIDE_DECAY = 0.08, 0.8
# Against learning the cases by heart: the shares of the corridors' boxes and codes that are
# dropped on each visit, and the most that a scene is stretched along each axis.
_DROPPED_BOXES, _DROPPED_CODES, _STRETCH = 0.15, 0.05, 0.12

# In the order of LaneParameters in the core. Learning starts here.
_LANES = {
    "straight_offset": (0.2, 0.25),
    "near_offset": (0.25, 0.33),
    "far_offset": (0.2, 0.15),
    "spread_per_width": (0.15, 0.17),
    "spread": (0.5, 0.5),
    "spread_per_metre": (0.02, 0.02),
    "spread_in_turn": (0.5, 0.8),
    "one_way": (0.5, 0.15),
    "sharpness": (30, 300),
    "sharpness_in_turn": (15, 40),
    "blur_per_metre": (0.002, 0.001),
    "near_radius": (4, 6),
    "near_radius_per_width": (0.3, 0.7),
    "far_radius": (3, 6),
    "far_radius_per_width": (0.1, 0.4),
    "turning": (0.7, 0.8),
    "stray_point": (0.001, 0.003),
    "outlier": (0.1, 0.1),
    "outlier_by_count": (0.8, 0.2),
    "weight": (0.1, 1.2),
    "weight_by_count": (0.3, 0.3),
    "half_length": (10, 20),
}


def _initial_weights(rng: np.random.Generator) -> Blocks:
    weights = {
        name: rng.normal(0, 0.1 if "output" in name else 0.7 / np.sqrt(block.shape[1]), block.shape)
        for name, block in core.zero_weights(1).items()
    }
    weights["flow_lanes"], weights["track_lanes"] = np.log(list(_LANES.values())).T[:, None, None]
    return {name: block.astype(np.float32) for name, block in weights.items()}


def fit_weights(
    examples: Sequence[Example],
    prior: core.Prior,
    before: Blocks | None,
    *,
    epochs: int,
    pace: float,
    rng: np.random.Generator,
    progress: Callable[[float], None],
) -> Blocks:
    """Starts from the weights `before` and stays near them, or else trains one new member."""
    start = _initial_weights(rng)
    start = {name: before[name] for name in start} if before else start
    rates = dict.fromkeys(start, pace * _RATE) | {"side": pace * _SIDE_RATE}
    decays = dict.fromkeys(start, _DECAY) | {"side": _SIDE_DECAY, "flow_lanes": 0, "track_lanes": 0}
    batches = [
        batch
        for _ in range(epochs)
        for batch in np.array_split(rng.permutation(len(examples)), -(-len(examples) // _BATCH))
    ]
    adam = Adam(start, before, rates, decays, len(batches))
    with ThreadPoolExecutor(threads()) as pool:
        for index, batch in enumerate(batches):
            progress(index / len(batches))
            contrast = partial(_contrast, prior, adam.weights)
            parts = list(pool.map(contrast, (examples[i] for i in batch), rng.spawn(len(batch))))
            adam.step({name: np.mean([part[name] for part in parts], axis=0) for name in start})
    return adam.average


def fit_new_member(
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


def _contrast(
    prior: core.Prior, weights: Blocks, example: Example, rng: np.random.Generator
) -> Blocks:
    boxes, codes = (np.ones((*weights[name].shape[:2], 1)) for name in ("side", "arm_hidden"))
    for rows, share in (
        (boxes[:, :-1], _DROPPED_BOXES),
        (codes[:, : 2 * weights["side"].shape[2]], _DROPPED_CODES),
    ):
        rows[:] = (rng.random(rows.shape) >= share) / (1 - share)
    masks = {"side": boxes.astype(np.float32), "arm_hidden": codes.astype(np.float32)}
    thinned = core.Weights({name: block * masks.get(name, 1) for name, block in weights.items()})
    stretch = np.exp(rng.uniform(-_STRETCH, _STRETCH, 2))
    posterior = core.Posterior(_stretched_scene(example.scene, stretch).core(), prior, thinned)
    start = _stretched(example.truth if example.state is None else example.state, stretch)
    chain = core.Chains(posterior, 1, int(rng.integers(2**63)), start)
    chain.run(_WARMUP, _DRAWS, _THIN, _ANNEALED_FROM)
    (samples,), _, _ = chain.samples(_DRAWS)
    example.state = _stretched(samples[-1], 1 / stretch)
    gradient = posterior.contrast(_stretched(example.truth, stretch), samples)
    return {name: block * masks.get(name, 1) for name, block in gradient.items()}


def _stretch(points: Points, factors: NDArray[np.float64]) -> Points:
    return np.asarray(factors[0] * points.real + 1j * factors[1] * points.imag, complex)


def _stretched(row: NDArray[np.float64], factors: NDArray[np.float64]) -> NDArray[np.float64]:
    arms, result = _stretch(np.exp(1j * row[3::2]), factors), row.copy()
    result[1:3] *= factors
    result[3::2], result[4::2] = np.angle(arms), row[4::2] * factors.prod() / np.abs(arms)
    return result


def _stretched_scene(scene: Scene, factors: NDArray[np.float64]) -> Scene:
    def stretched(groups: Groups) -> Groups:
        directions = _stretch(groups.directions, factors)
        return Groups(
            _stretch(groups.points, factors), directions / np.abs(directions), groups.counts
        )

    positions = factors[:, None] * scene.cell_positions
    return replace(
        scene, cell_positions=positions, flow=stretched(scene.flow), tracks=stretched(scene.tracks)
    )
