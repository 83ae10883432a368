import math
from dataclasses import replace

import numpy as np
import pytest

from nested_normals import (
    MERGE,
    MODEL,
    NO_JACOBIAN,
    NO_SELECTION_RATIO,
    PAIR,
    SPLIT,
    draw_prior,
    merge,
    split,
)
from streetform.sampling import (
    Aux,
    Gibbs,
    InTurn,
    Model,
    Move,
    Pair,
    State,
    check_move,
    check_prior,
    random_walk,
)

WALK = random_walk(2)
STATE = State(3, np.array([0.3, -1.2, 0.8]))
STRETCH = Move(
    "stretch",
    lambda x, rng: Aux(rng.uniform(-1, 1, 2)),
    lambda x, u: -math.log(4) if np.abs(u.values).max() < 1 else -math.inf,
    lambda x, u: (State(0, x.values * np.exp(u.values)), Aux(-u.values), u.values.sum()),
)


def with_split(**change):
    return Pair(replace(SPLIT, **change), MERGE)


def with_merge(**change):
    return Pair(SPLIT, replace(MERGE, **change))


@pytest.mark.parametrize("move", [PAIR, WALK])
def test_right_moves_pass(move):
    report = check_move(MODEL, move, [State(2, [0, 0]), STATE, State(5, np.arange(5))], draws=500)
    assert report, str(report)


def test_a_right_move_passes_on_values_of_very_different_sizes():
    model = Model(lambda x: -np.log(x.values).sum(), lambda x: 0)
    report = check_move(model, STRETCH, [State(0, [1e-9, 1e7])])
    assert report, str(report)


@pytest.mark.parametrize(
    ("move", "kinds"),
    [
        (NO_JACOBIAN, {"jacobian", "balance"}),
        (with_merge(apply=lambda x, u: (*merge(x, u)[:2], math.log(2))), {"jacobian", "balance"}),
        (with_split(apply=lambda x, u: (split(x, u)[0], Aux(), math.log(2))), {"reverse"}),
        (replace(WALK, apply=lambda x, u: (WALK.apply(x, u)[0], u, 0)), {"reverse"}),
        (replace(WALK, apply=lambda x, u: (x, Aux([u.values[0], 0]), 0)), {"dimension"}),
        (NO_SELECTION_RATIO, {"density"}),
        (
            with_split(draw=lambda x, rng: Aux([1.3 * rng.normal()], rng.integers(x.topology))),
            {"density"},
        ),
        (
            with_split(draw=lambda x, rng: Aux([abs(rng.normal())], rng.integers(x.topology))),
            {"density"},
        ),
        (with_split(log_density=lambda x, u: SPLIT.log_density(x, u) + 0.1), {"density"}),
        (with_split(log_density=lambda x, u: -math.inf), {"density"}),
        (with_merge(log_density=lambda x, u: -math.log(x.topology)), {"density"}),
        # It claims every choice, and draws only the first.
        (with_merge(draw=lambda x, rng: Aux(), log_density=lambda x, u: 0), {"density"}),
        (with_merge(weight=0), {"coverage"}),
    ],
)
def test_each_fault_is_named(move, kinds):
    report = check_move(MODEL, move, [STATE], trials=4, draws=1000)
    assert not report
    assert kinds <= set(report.failures) <= kinds | {"balance"}
    assert all(kind in str(report) for kind in kinds)


def test_the_right_kernel_returns_the_prior():
    report = check_prior(MODEL, InTurn(PAIR, WALK), draw_prior, draws=2500)
    assert report, str(report)


@pytest.mark.parametrize("pair", [NO_JACOBIAN, NO_SELECTION_RATIO])
def test_a_missing_term_changes_the_topologies(pair):
    report = check_prior(MODEL, InTurn(pair, WALK), draw_prior, draws=2500)
    assert "topology" in report.failures


def test_a_wrong_update_changes_a_quantity_only():
    wide = Gibbs(
        "wide", lambda x, beta, rng: State((k := rng.integers(2, 6)), rng.normal(0, 1.2, k))
    )
    square = {"square": lambda x: x.values @ x.values}
    assert set(check_prior(MODEL, wide, draw_prior, quantities=square, draws=500).failures) == {
        "square"
    }


def test_a_kernel_that_barely_moves_does_not_pass():
    assert "mixing" in check_prior(MODEL, random_walk(0.01), draw_prior, draws=300).failures
