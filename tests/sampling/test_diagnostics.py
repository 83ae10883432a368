import json

import numpy as np
import pytest
from arviz_stats.base import array_stats
from scipy.signal import lfilter

from streetform import InputError
from streetform.sampling.diagnostics import Exploration, diagnose

NOISE = {"x": np.random.default_rng(0).normal(size=(4, 250))}
SPREAD = Exploration([2, 3, 4, 5], 2000)


def correlated(rng, memory, shape):
    return lfilter([np.sqrt(1 - memory**2)], [1, -memory], rng.normal(size=shape))


@pytest.mark.parametrize("shape", [(4, 250), (2, 101), (3, 2000)])
@pytest.mark.parametrize("memory", [-0.5, 0, 0.8, 0.995])
def test_r_hat_and_ess_match_arviz(shape, memory):
    x = correlated(np.random.default_rng(1), memory, shape)
    topology = np.digitize(x, [-0.5, 0.1])
    found = diagnose(topology, {"x": np.exp(x)}, {}, SPREAD)
    for name, values in {"topology": topology, "x": np.exp(x)}.items():
        assert found.r_hat[name] == pytest.approx(array_stats.rhat(values))
        assert found.ess[name] == pytest.approx(array_stats.ess(values), rel=0.01)


def test_the_error_is_the_scatter_of_repeated_runs():
    runs = correlated(np.random.default_rng(2), 0.8, (300, 4, 250)) > 0.5
    found = [diagnose(run.astype(int), {}, {}, SPREAD) for run in runs]
    scatter = np.std([one.probability[1] for one in found])
    assert np.mean([one.error[1] for one in found]) == pytest.approx(scatter, rel=0.15)


@pytest.mark.parametrize(
    ("ends", "exploration", "quantities", "words"),
    [
        ([4, 4, 4, 4], SPREAD, NOISE, "Converged"),
        ([4, 4, 4, 4], None, NOISE, "Converged"),
        ([4, 4, 4, 4], Exploration([4, 4, 4, 4], 2000), NOISE, "may be stuck"),
        ([4, 4, 4, 4], Exploration([2, 3, 4, 5], 30), NOISE, "only 30 jumps"),
        ([4, 4, 4, 3], SPREAD, NOISE, "different topologies"),
        ([4, 4, 4, 4], SPREAD, {"x": np.ones((4, 250))}, "ever changed"),
        ([4, 4, 4, 4], SPREAD, {"x": NOISE["x"] + [[0], [0], [0], [3]]}, "disagree on x"),
        ([4], None, {"x": NOISE["x"][:1]}, "one chain"),
    ],
)
def test_the_verdict_on_chains_that_keep_their_topology(ends, exploration, quantities, words):
    topology = np.repeat(np.array(ends)[:, None], 250, axis=1)
    found = diagnose(topology, quantities, {"birth": (10, 1), "idle": (0, 0)}, exploration)
    assert words in found.verdict
    assert found.converged == (words == "Converged")
    assert min(found.error.values()) > 0
    assert json.loads(json.dumps(found.as_dict(), allow_nan=False)) == found.as_dict()


def test_one_lucky_jump_does_not_vouch_for_a_stuck_chain():
    topology = np.full((4, 250), 4)
    topology[0, 100] = 3
    assert not diagnose(topology, NOISE, {}, Exploration([4, 4, 4, 4], 2000)).converged


@pytest.mark.parametrize(
    ("topology", "quantities"),
    [
        (np.zeros(250, int), {}),
        (np.zeros((4, 3), int), {}),
        (np.zeros((4, 250)), {}),
        (np.zeros((4, 250), int), {"x": np.full((4, 250), np.nan)}),
        (np.zeros((4, 100), int), NOISE),
    ],
)
def test_bad_draws_are_refused(topology, quantities):
    with pytest.raises(InputError):
        diagnose(topology, quantities, {}, None)
