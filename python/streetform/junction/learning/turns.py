"""Fits the network that tells from flow which turns are driven."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from streetform._core import junction as core
from streetform.junction.frame import MOST_ARMS, Blocks
from streetform.junction.layout import Layout
from streetform.junction.learning.adam import Adam
from streetform.junction.learning.examples import Example
from streetform.junction.turns import TURN_SHAPES, FlowOnLanes, driven_by_flow
from streetform.sampling.points import Doubles

_COPIES = 4  # of each true layout
_STEPS, _BATCH = 1500, 256


def shows_turns(example: Example, truth: Layout) -> bool:
    return truth.driven is not None and example.scene.flow.counts.size > 0


def fit_turns(
    examples: Sequence[Example],
    truths: Sequence[Layout],
    weights: Blocks,
    before: Blocks | None,
    rng: np.random.Generator,
) -> Blocks:
    """Learns from the true layouts, blurred by about the error that an inferred one has."""
    inputs, driven, core_weights = [], [], core.Weights(weights)
    for example, truth in zip(examples, truths, strict=True):
        if not shows_turns(example, truth):
            continue
        arms, on_lanes = len(truth.widths), FlowOnLanes(example.scene, core_weights)
        lanes = [(a, b) for a in range(arms) for b in range(arms) if a != b]
        for _ in range(_COPIES):
            row = example.truth + rng.normal(0, [0, 1.2, 0.6, *[0.03, 0] * MOST_ARMS])
            if arms == 2:  # the centre of a plain road could be anywhere along it
                row[1:3] += rng.normal(0, 5) * np.array([np.cos(row[3]), np.sin(row[3])])
            row[4::2] *= rng.lognormal(0, 0.12, MOST_ARMS)
            inputs += list(on_lanes.inputs(row)[~np.eye(arms, dtype=bool)])
            driven += [lane in (truth.driven or ()) for lane in lanes]
    if before is not None and not inputs:
        return {name: before[name] for name in TURN_SHAPES}
    return _fit_network(np.array(inputs), np.array(driven), before, rng)


def _fit_network(
    inputs: Doubles, driven: NDArray[np.bool_], before: Blocks | None, rng: np.random.Generator
) -> Blocks:
    """Starts from the weights `before` and stays near them, or else starts from nothing."""
    start = {
        name: before[name] if before else rng.normal(0, 0.15, shape).astype(np.float32)
        for name, shape in TURN_SHAPES.items()
    }
    steps = min(_STEPS, len(inputs) // 10 + 1) if before else _STEPS
    rates = dict.fromkeys(start, 0.002 if before else 0.01)
    adam = Adam(start, before, rates, dict.fromkeys(start, 0.15), steps)
    for batch in rng.integers(len(inputs), size=(steps, _BATCH)):
        weights = adam.weights
        hidden = np.maximum(inputs[batch] @ weights["turn_hidden"], 0)
        error = driven[batch] - driven_by_flow(inputs[batch], weights)
        back = error[:, None] * weights["turn_output"] * (hidden > 0)
        adam.step({"turn_hidden": inputs[batch].T @ back, "turn_output": error[None] @ hidden})
    return adam.average
