"""Junctions with exact traffic, and the core's moves as the public sampler's."""

import functools
import json
import math

import numpy as np

import streetform as sf
from streetform import sampling
from streetform._core import junction as core

SPREAD = 18.0


def layout(headings, width=8.0, center=(0, 0)):
    return sf.Layout(
        np.array(center, float), np.array(headings, float), np.full(len(headings), width)
    )


def drive(truth, start, end, side=1):
    """A track in the middle of its half of the road, with a parabolic turn. `side` -1 is left."""
    a, b = np.exp(1j * np.radians(truth.headings_deg[[start, end]]))
    offset_in, offset_out = side * 1j * truth.widths[[start, end]] / 4 * [a, -b]
    before, after = a * np.arange(40, 10, -1) + offset_in, b * np.arange(11, 41) + offset_out
    t = np.linspace(0, 1, 15)[1:-1]
    corner = (offset_in + offset_out) / (1 + max(-(a / b).real, -0.5))
    path = np.concatenate(
        [before, (1 - t) ** 2 * before[-1] + 2 * t * (1 - t) * corner + t**2 * after[0], after]
    )
    return truth.center + np.column_stack([path.real, path.imag])


def as_flow(tracks):
    return np.vstack([np.hstack([track, 8 * np.gradient(track, axis=0)]) for track in tracks * 2])


def heading_error(found, truth):
    turns = np.exp(1j * np.radians(found.headings_deg[:, None] - truth.headings_deg))
    return np.abs(np.angle(turns, deg=True)).min(axis=0).max()


def to_row(state):
    return np.concatenate(
        [[state.topology], state.values, np.full(12 - 2 * state.topology, np.nan)]
    )


def to_state(row):
    return sampling.State(int(row[0]), row[1 : 3 + 2 * int(row[0])])


def posterior_without_data():
    empty = np.empty((0, 1, 4)), np.empty(0)
    scene = core.Scene(np.empty((0, 0), np.int8), np.zeros((2, 3)), *empty, *empty, False, SPREAD)
    return core.Posterior(scene, *sf.JunctionPrior.built_in().core_parts())


def draw_prior(rng, prior=None):
    """Directly, from the Python side's description of the prior."""
    prior = prior or sf.JunctionPrior.built_in()
    chances = prior.angles.arm_count_probability
    k = int(rng.choice(list(chances), p=list(chances.values())))
    w = prior.widths
    widths = np.exp(rng.normal(w.log_width, w.shared_deviation) + rng.normal(0, w.own_deviation, k))
    arms = np.column_stack([rng.permutation(prior.angles.sample(rng, k)), widths])
    return sampling.State(k, np.concatenate([rng.normal(0, SPREAD, 2), arms.ravel()]))


def wrap(move, *, jacobian=True, log_bias=lambda state: 0):
    def draw(state, rng):
        choice, values = move.draw(to_row(state), int(rng.integers(2**62)))
        return sampling.Aux(values, choice)

    def log_density(state, aux):
        return move.log_density(to_row(state), aux.choice, aux.values) + log_bias(state)

    def apply(state, aux):
        row, choice, values, log_jacobian = move.apply(to_row(state), aux.choice, aux.values)
        return to_state(row), sampling.Aux(values, choice), log_jacobian * jacobian

    return sampling.Move(
        move.name, draw, log_density, apply, lambda state: move.weight(to_row(state))
    )


@functools.cache
def atlas_samples():
    """Draws of the prior, for the leaps' atlas to be fitted to."""
    rng = np.random.default_rng(1)
    return np.array([to_row(draw_prior(rng)) for _ in range(400)])


def moves(*, jacobian=True, selection=True):
    """By name. Without `selection`, the densities cancel the chance of choosing each move."""
    table = core.moves(atlas_samples())

    def cancel(move):
        def log_bias(state):
            row = to_row(state)
            return -math.log(move.weight(row) / sum(other.weight(row) for other, _ in table))

        return {} if selection else {"log_bias": log_bias}

    wrapped = [wrap(move, jacobian=jacobian, **cancel(move)) for move, _ in table]
    return {
        move.name: wrapped[i] if i == reverse else sampling.Pair(wrapped[i], wrapped[reverse])
        for i, (move, reverse) in enumerate(table)
        if i <= reverse
    }


TEE, TEE_TURNS = layout([0, 90, 180]), [(0, 2), (1, 0), (2, 1)]


def write_case(folder, true_headings):
    """Tracks through a T junction, and a truth that need not be theirs."""
    folder.mkdir(parents=True)
    rows = [
        (id_, t, *point)
        for id_, turn in enumerate(TEE_TURNS)
        for t, point in enumerate(drive(TEE, *turn))
    ]
    np.savetxt(folder / "tracks.csv", rows, "%g", ",", header="track_id,t,x,y", comments="")
    arms = [{"heading_deg": heading, "width": 8} for heading in true_headings]
    (folder / "truth.json").write_text(json.dumps({"center": [0, 0], "arms": arms}))
