"""The junction's moves and prior, against direct draws and numerical checks."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import streetform as sf
from junctions import draw_prior, moves, posterior_without_data, to_row, to_state
from streetform import sampling
from streetform._core import junction as core
from streetform.junction.chains import warm_up

POSTERIOR = posterior_without_data()
MOVES = moves()


def log_prior(state):
    return POSTERIOR.density(to_row(state))[0]


PRIOR_ONLY = sampling.Model(log_prior, lambda state: 0.0)


def gaps(state):
    turns = np.sort(state.values[2::2] / (2 * np.pi) % 1)
    return np.diff(turns, append=turns[0] + 1)


QUANTITIES = {
    "x": lambda state: state.values[0],
    "distance": lambda state: np.hypot(*state.values[:2]),
    "first heading": lambda state: np.cos(state.values[2]),
    "least gap": lambda state: gaps(state).min(),
    "widest gap": lambda state: gaps(state).max(),
    "first width": lambda state: np.log(state.values[3]),
    "width spread": lambda state: np.log(state.values[3::2]).std(),
}


@given(st.integers(0, 2**32))
def test_the_core_has_the_density_that_python_describes(seed):
    prior, state = sf.JunctionPrior.built_in(), draw_prior(np.random.default_rng(seed))
    k, w, logs = state.topology, prior.widths, np.log(state.values[3::2])
    covariance = w.shared_deviation**2 + w.own_deviation**2 * np.eye(k)
    expected = (
        np.log(prior.angles.arm_count_probability[k] / np.arange(1, k + 1).prod())
        + prior.angles.log_density(state.values[2::2])
        + stats.multivariate_normal(np.full(k, w.log_width), covariance).logpdf(logs)
        - logs.sum()
        + stats.norm(0, 18).logpdf(state.values[:2]).sum()
    )
    assert POSTERIOR.density(to_row(state)) == pytest.approx((expected, 0))


@pytest.mark.parametrize("name", MOVES)
@settings(max_examples=6)
@given(st.integers(0, 2**32))
def test_each_move_is_undone_by_its_reverse_and_keeps_balance(name, seed):
    rng = np.random.default_rng(seed)
    states = [draw_prior(rng) for _ in range(2)]
    report = sampling.check_move(PRIOR_ONLY, MOVES[name], states, trials=3, draws=400, seed=seed)
    assert report, str(report)


@pytest.mark.parametrize(
    "name", ["widen arm", "widen street", "snap width", "add arm", "add street", "leap", "glide"]
)
def test_a_missing_jacobian_is_caught(name):
    states = [draw_prior(np.random.default_rng(seed)) for seed in range(3)]
    report = sampling.check_move(
        PRIOR_ONLY, moves(jacobian=False)[name], states, trials=3, draws=100
    )
    assert "jacobian" in report.failures


def test_without_data_the_cores_chains_return_the_prior():
    """Given the atlas that they leap by, the chains are independent, so their means give errors."""
    chains, rng = 24, np.random.default_rng(0)
    running = core.Chains(POSTERIOR, chains, 1, None)
    warm_up(running, 3000, 1)
    running.run(0, 150, 300, 1)
    rows = np.concatenate(running.samples(150)[0])
    sampled, direct = list(map(to_state, rows)), [draw_prior(rng) for _ in range(4000)]
    counts = {f"{k} arms": lambda state, k=k: state.topology == k for k in range(2, 6)}
    for name, quantity in (QUANTITIES | counts).items():
        means = np.reshape([quantity(state) for state in sampled], (chains, -1)).mean(axis=1)
        expected = np.array([quantity(state) for state in direct], float)
        error = np.hypot(stats.sem(means), stats.sem(expected))
        assert abs(means.mean() - expected.mean()) < 4 * error < 0.35 * expected.std(), name


@pytest.mark.parametrize("broken", [None, "jacobian", "selection"])
def test_prior_recovery_fails_only_for_broken_moves(broken):
    kernel = sampling.Jumps(*moves(**({broken: False} if broken else {})).values())
    quantities = {name: QUANTITIES[name] for name in ("first width", "width spread")}
    report = sampling.check_prior(
        PRIOR_ONLY, kernel, draw_prior, quantities=quantities, draws=2000, thin=15
    )
    assert bool(report) == (broken is None), str(report)
    assert broken is None or set(report.failures) - {"mixing"}


def rank_p_value(weight):
    """Simulation-based calibration. The data are flow vectors, each on an arm chosen at random:
    normal across it, half-normal along it, and with a von Mises direction. That is normalised."""
    along, across, sharpness, count = 20.0, 0.6, 3.0, 3
    rng, ranks, kernel = np.random.default_rng(0), [], sampling.Jumps(*MOVES.values())
    for seed in range(120):
        truth = draw_prior(rng)
        heading, width = truth.values[2:].reshape(-1, 2)[rng.integers(truth.topology, size=count)].T
        local = rng.normal(0, along, count) + 1j * rng.normal(0, across * width)
        points = complex(*truth.values[:2]) + (np.abs(local.real) + 1j * local.imag) * np.exp(
            1j * heading
        )
        directions = rng.vonmises(heading, sharpness)

        def log_likelihood(state, points=points, directions=directions):
            heading, width = state.values[2::2, None], state.values[3::2, None]
            local = (points - complex(*state.values[:2])) * np.exp(-1j * heading)
            logs = sharpness * np.cos(directions - heading) - np.log(across * width)
            logs -= ((local.real / along) ** 2 + (local.imag / (across * width)) ** 2) / 2
            constant = 2 / (2 * np.pi * along) / (2 * np.pi * np.i0(sharpness))
            density = constant * ((local.real > 0) * np.exp(logs)).mean(axis=0)
            return weight * float(np.log(density + 1e-300).sum())

        # The truth is a draw from the posterior. Put it at a random place of a reversible chain,
        # and its rank is uniform however slowly the chain mixes (Besag and Clifford).
        model = sampling.Model(log_prior, log_likelihood)
        settings = {"chains": 2, "warmup": 0, "draws": 8, "thin": 40, "seed": seed}
        back, on = sampling.sample(model, kernel, lambda _, start=truth: start, **settings).states
        place = rng.integers(5)
        states = [truth, *back[1 : 2 * place : 2], *on[1 : 2 * (4 - place) : 2]]
        figures = np.array(
            [[log_likelihood(state), *state.values[:2], state.topology] for state in states]
        )
        figures += rng.uniform(0, 1e-9, figures.shape)
        ranks.append((figures[1:] < figures[0]).sum(axis=0))
    return min(
        stats.chisquare(np.bincount(column, minlength=5)).pvalue for column in np.transpose(ranks)
    )


def test_data_from_the_model_gives_uniform_ranks():
    assert rank_p_value(weight=1) > 0.01 / 4
    assert rank_p_value(weight=5) < 1e-4
