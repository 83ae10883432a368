"""Which turns are driven, and which arms the tracks support, given a layout in the core's form."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from streetform.junction.adam import Adam, Blocks
from streetform.junction.scene import Groups

Doubles = NDArray[np.float64]

_PLACES = np.array([-30, -18, -10, -5, -2, 2, 5, 10, 18, 30])  # m along a lane, from the centre
_HIDDEN, _STEPS, _BATCH = 24, 1500, 256
TURN_SHAPES = {"turn_hidden": (2 * len(_PLACES) + 6, _HIDDEN), "turn_output": (1, _HIDDEN)}


class Assignment(NamedTuple):
    """How groups of traffic lie on a layout's lanes."""

    fits: Doubles
    """(from, to, group): the chance of being on that lane rather than on none."""
    shares: Doubles
    """The same, against the other lanes too."""
    out: Doubles
    """(arm, group, point): the distance from the centre along the arm."""


def assign(row: Doubles, groups: Groups, odds: NDArray[np.float32]) -> Assignment:
    arms = np.exp(1j * row[3 : 3 + 2 * int(row[0]) : 2])
    out = ((groups.points - complex(*row[1:3])) / arms[:, None, None]).real
    wide = odds.astype(np.float64)
    return Assignment(wide / (1 + wide), wide / (1 + wide.sum(axis=(0, 1))), out)


def driven_by_tracks(row: Doubles, tracks: Assignment) -> Doubles:
    """(from, to): the chance that one track is seen on both arms, clear of the crossing."""
    widths = row[4 : 4 + 2 * int(row[0]) : 2]
    crossing = np.array([np.median(np.delete(widths, arm)) for arm in range(len(widths))]) / 2
    clear = (1 + np.tanh((tracks.out - np.minimum(crossing, 9)[:, None, None]) / 3)) / 2
    seen = tracks.shares * clear[:, None, :, 0] * clear[None, :, :, -1]
    return np.asarray(1 - (1 - seen**2).prod(axis=2))


def turn_inputs(row: Doubles, flow: Assignment, counts: Doubles) -> Doubles:
    """(from, to, inputs): how much flow fits each stretch of a lane, and how much fits only it."""
    headings = row[3 : 3 + 2 * int(row[0]) : 2]
    before, after = flow.out[:, None, :, 0], flow.out[None, :, :, 0]
    place = np.maximum(np.maximum(before, after), 0) * np.sign(after - before)
    place = np.interp(place, _PLACES, np.arange(len(_PLACES)))
    stretches = np.maximum(0, 1 - np.abs(place[..., None] - np.arange(len(_PLACES))))
    amounts = np.einsum(
        "kftg,ftgs->ftks", np.stack([flow.fits**2, flow.shares**2]) * (counts - 0.5), stretches
    )
    turn = np.angle(-np.exp(1j * (headings - headings[:, None])))
    ones = np.ones_like(turn)
    others = [
        np.cos(turn),
        np.sin(turn),
        np.abs(turn),
        ones * (len(turn) == 2),
        ones * (len(turn) == 3),
        ones,
    ]
    return np.dstack([np.log1p(amounts.reshape(*turn.shape, -1)), *others])


def driven_by_flow(inputs: Doubles, weights: Blocks) -> Doubles:
    """A network with one hidden layer."""
    scores = np.maximum(inputs @ weights["turn_hidden"], 0) @ weights["turn_output"][0]
    return np.asarray((1 + np.tanh(scores / 2)) / 2)


def fit_turns(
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
