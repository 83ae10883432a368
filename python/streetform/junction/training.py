"""Fits the likelihood's weights to labelled cases, by maximum conditional likelihood.

The gradient is the truth's score less the mean score of the model's own samples. Each example
keeps a chain from one visit to the next (persistent contrastive divergence).
"""

from __future__ import annotations

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from streetform._core import junction as core
from streetform.junction.scene import Scene
from streetform.progress import Progress

Blocks = dict[str, NDArray[np.float32]]

_BATCH = 16
import os
E=lambda k,d: float(os.environ.get(k,d))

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


@dataclass
class Example:
    scene: Scene
    truth: NDArray[np.float64]
    """A layout in the core's form."""
    state: NDArray[np.float64] | None = None


class Adam:
    """Gradient ascent with decoupled weight decay, and a running average of the weights."""

    def __init__(self, weights: Blocks, rates: dict[str, float], decays: dict[str, float]) -> None:
        self.weights, self.average = weights, dict(weights)
        self._rates, self._decays, self._steps = rates, decays, 0
        self._moments = {name: np.zeros((2, *block.shape), np.float32) for name, block in weights.items()}

    def step(self, gradient: Blocks, done: float) -> None:
        """`done` is the share of all steps that is past; the rate falls with it."""
        self._steps += 1
        for name, (mean, square) in self._moments.items():
            mean += 0.1 * (gradient[name] - mean)
            square += max(0.01, 1 / self._steps) * (gradient[name] ** 2 - square)
            rate = self._rates[name] * (1 - 0.8 * done)
            change = mean / (np.sqrt(square) + 1e-6) - self._decays[name] * self.weights[name]
            self.weights[name] = self.weights[name] + rate * change
            share = min(1, 6 / self._steps)
            self.average[name] = self.average[name] + share * (self.weights[name] - self.average[name])


def initial_weights(rng: np.random.Generator) -> Blocks:
    weights = {
        name: rng.normal(0, 0.1 if "output" in name else 0.7 / np.sqrt(len(block)), block.shape)
        for name, block in core.zero_weights().items()
    }
    weights["flow_lanes"], weights["track_lanes"] = np.log(list(_LANES.values())).T[:, None]
    return {name: block.astype(np.float32) for name, block in weights.items()}


def fit_weights(
    examples: Sequence[Example], prior: core.Prior, epochs: int, rng: np.random.Generator, progress: Progress, hook=None
) -> Blocks:
    weights = initial_weights(rng)
    rates = {name: 0.01 if "lanes" in name else E("LS",0.004) if name == "side" else E("LH",0.01) for name in weights}
    decays = {name: 0 if "lanes" in name else E("DS",1) if name == "side" else E("DH",0.1) for name in weights}
    adam = Adam(weights, rates, decays)
    order = np.concatenate([rng.permutation(len(examples)) for _ in range(epochs)]).reshape(epochs, -1)
    batches = [batch for epoch in order for batch in np.array_split(epoch, -(-len(epoch) // _BATCH))]
    with ThreadPoolExecutor(core.threads()) as pool:
        for index, batch in enumerate(batches):
            progress("weights", index / len(batches))
            contrast = partial(_contrast, prior, core.Weights(adam.weights))
            seeds = rng.integers(2**63, size=len(batch))
            parts = list(pool.map(contrast, (examples[i] for i in batch), seeds))
            adam.step({name: np.mean([part[name] for part in parts], axis=0) for name in weights}, index / len(batches))
            if hook: hook(index+1, len(batches), adam)
    return adam.average


def _contrast(prior: core.Prior, weights: core.Weights, example: Example, seed: int) -> Blocks:
    posterior = core.Posterior(example.scene.core(), prior, weights)
    start = example.truth if example.state is None else example.state
    samples = posterior.sample(1, int(E("WU",200)), 3, int(E("TH",100)), seed, E("AN",0.6), start)
    example.state = samples.layouts[-1]
    return posterior.contrast(example.truth, samples)
