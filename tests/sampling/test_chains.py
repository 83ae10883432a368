import math
import signal
from dataclasses import replace

import arviz_base
import numpy as np
import pytest
from arviz_stats.base import array_stats

from nested_normals import (
    MEASURED,
    MERGE,
    MODEL,
    NOISE,
    PAIR,
    SPLIT,
    draw_prior,
    exact_posterior,
    log_normal,
)
from streetform import InputError
from streetform.sampling import (
    AtRandom,
    Aux,
    Gibbs,
    InTurn,
    Jumps,
    Model,
    Pair,
    State,
    metropolis_hastings,
    random_walk,
    sample,
)

WALK = random_walk(1.5)
FIRST = {"first": lambda x: x.values[0]}


def redraw_first(state, beta, rng):
    rest = state.values[1:]
    certainty = 1 + beta / NOISE**2
    mean = beta * (MEASURED - rest.sum()) / NOISE**2 / certainty
    return State(state.topology, [rng.normal(mean, certainty**-0.5), *rest])


GIBBS = Gibbs("first", redraw_first)


@pytest.mark.parametrize(
    ("kernel", "betas"),
    [
        (Jumps(PAIR, WALK), [1]),
        (InTurn(PAIR, WALK), [1]),
        (AtRandom(InTurn(GIBBS, WALK), PAIR, weights=[1, 2]), [1, 0.2]),
    ],
)
def test_the_posterior_is_the_exact_one(kernel, betas):
    total = {"sum": lambda x: x.values.sum()}
    found = sample(MODEL, kernel, draw_prior, warmup=200, thin=4, betas=betas, quantities=total)
    assert found.diagnostics.converged
    for k, exact in exact_posterior().items():
        assert abs(found.diagnostics.probability[k] - exact) < 4 * found.diagnostics.error[k] < 0.12
    mean = sum(p * MEASURED * k / (k + NOISE**2) for k, p in exact_posterior().items())
    assert found.arrays["sum"].mean() == pytest.approx(mean, abs=0.07)


def test_tempering_crosses_between_modes_and_weighs_them():
    def two_peaks(x):
        left, right = (log_normal(x.values[0] - peak, 0.04) for peak in (-4, 4))
        return np.logaddexp(math.log(0.25) + left, math.log(0.75) + right)

    model = Model(lambda x: log_normal(x.values[0], 25), two_peaks, single_topology=True)
    start = State(0, [-4.0])
    alone = sample(model, WALK, start, warmup=0, draws=300, quantities=FIRST)
    assert (alone.arrays["first"] < 0).all()
    kernel = AtRandom(random_walk(0.5, "short"), random_walk(3, "long"))
    found = sample(model, kernel, start, draws=3000, betas=[1, 0.07, 0.005], quantities=FIRST)
    assert (found.arrays["first"] > 0).mean() == pytest.approx(0.75, abs=0.05)
    assert np.abs(found.arrays["first"]).std() == pytest.approx(0.2, rel=0.1)
    assert 0 < found.diagnostics.acceptance["tempering swap"].rate < 1
    assert found.diagnostics.converged


def test_an_asymmetric_proposal_is_corrected():
    model = Model(lambda x: 2 * math.log(x.values[0]) - x.values[0], lambda x: 0)
    move = metropolis_hastings(
        lambda x, rng: [rng.exponential(5)], lambda x, values: -values[0] / 5 - math.log(5)
    )
    drawn = sample(model, move, State(0, [1]), warmup=50, draws=2000, quantities=FIRST).arrays
    assert (drawn["first"].mean(), drawn["first"].var()) == pytest.approx((3, 3), rel=0.08)


def test_kernels_run_in_order_or_by_their_weights():
    calls = []
    a, b = (Gibbs(name, lambda x, beta, rng, name=name: calls.append(name) or x) for name in "ab")
    found = sample(MODEL, InTurn(a, b, a), draw_prior, chains=1, warmup=3, draws=8, thin=2)
    assert "".join(calls) == "aba" * 19
    assert found.diagnostics.acceptance["a"].proposed == 32
    found = sample(MODEL, AtRandom(a, b, weights=[1, 3]), draw_prior, warmup=0)
    assert found.diagnostics.acceptance["a"].proposed == pytest.approx(1000, abs=110)


def test_a_seed_fixes_each_chain():
    def run(seed, chains):
        found = sample(MODEL, PAIR, draw_prior, chains=chains, warmup=9, draws=50, seed=seed)
        return found.arrays["log_prior"].tolist()

    assert run(7, 2) == run(7, 3)[:2] != run(8, 2)
    assert run(7, 2)[0] != run(7, 2)[1]


def test_chains_that_never_left_their_start_are_not_converged():
    model = replace(MODEL, log_likelihood=lambda x: -20.0 * abs(x.topology - 4))
    kernel = InTurn(PAIR, WALK, WALK)
    stuck = sample(model, kernel, State(4, np.zeros(4)), warmup=200).diagnostics
    assert not stuck.converged
    assert "may be stuck" in stuck.verdict
    agreed = sample(model, kernel, draw_prior, warmup=200).diagnostics
    assert agreed.converged
    assert agreed.probability == {4: 1}
    assert agreed.error[4] > 0


def test_arviz_reads_the_arrays():
    found = sample(MODEL, Jumps(PAIR, WALK), draw_prior, warmup=100, draws=300, quantities=FIRST)
    tree = arviz_base.from_dict({"posterior": found.arrays})
    assert dict(tree.posterior.sizes) == {"chain": 4, "draw": 300}
    for name, value in found.diagnostics.r_hat.items():
        assert array_stats.rhat(tree.posterior[name].values) == pytest.approx(value)
    assert found.arrays["first"][2, 17] == found.states[2][17].values[0]
    assert found.arrays["log_likelihood"][1, 5] == MODEL.log_likelihood(found.states[1][5])


def test_exceptions_and_ctrl_c_come_through():
    with pytest.raises(ZeroDivisionError):
        sample(MODEL, replace(WALK, draw=lambda x, rng: 1 / 0), draw_prior)
    with pytest.raises(KeyboardInterrupt):
        sample(
            MODEL,
            WALK,
            draw_prior,
            warmup=10**8,
            progress=lambda _: signal.raise_signal(signal.SIGINT),
        )


def test_a_move_cannot_change_the_state_in_place():
    start = State(2, np.zeros(2))
    with pytest.raises(ValueError, match="read-only"):
        sample(MODEL, Gibbs("in place", lambda x, beta, rng: x.values.fill(1)), start)
    assert start.values.flags.writeable


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"chains": 0}, "chains"),
        ({"draws": 2}, "draws"),
        ({"thin": 1.5}, "thin"),
        ({"warmup": -1}, "warmup"),
        ({"seed": -1}, "seed"),
        ({"betas": []}, "betas"),
        ({"betas": [0.5, 1]}, "betas"),
        ({"betas": [1, math.nan, 0]}, "betas"),
        ({"quantities": {"log_prior": len}}, "named"),
        ({"start": State(9, np.zeros(9))}, "outside the support"),
        ({"start": State(2, np.zeros((2, 1)))}, "vector"),
        ({"start": np.zeros(2)}, "must give a State"),
        ({"model": replace(MODEL, log_prior=lambda x: math.nan)}, "log_prior is nan"),
        ({"model": replace(MODEL, log_likelihood=lambda x: None)}, "log_likelihood is None"),
        ({"kernel": [WALK]}, "expected a Move"),
        ({"kernel": replace(WALK, weight=-1)}, "weight"),
        ({"kernel": replace(WALK, draw=lambda x, rng: 0.5)}, "must give an Aux"),
        ({"kernel": replace(WALK, apply=lambda x, u: (x, Aux()))}, "must give"),
        ({"kernel": Pair(replace(SPLIT, log_density=lambda x, u: math.nan), MERGE)}, "'split'"),
        ({"kernel": Gibbs("out", lambda x, beta, rng: State(9, x.values))}, "'out' left"),
    ],
)
def test_bad_input_is_named(change, words):
    with pytest.raises(InputError, match=words):
        sample(**{"model": MODEL, "kernel": WALK, "start": draw_prior} | change)


@pytest.mark.parametrize(
    "build",
    [Jumps, InTurn, AtRandom, lambda: AtRandom(WALK, weights=[1, 2]), lambda: random_walk(0)],
)
def test_bad_kernels_are_refused(build):
    with pytest.raises(InputError):
        build()
