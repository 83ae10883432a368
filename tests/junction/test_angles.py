from math import factorial

import numpy as np
import pytest
from pydantic import ValidationError
from scipy import stats

from streetform.errors import InputError
from streetform.junction.angles import ARM_COUNTS, AnglePrior, gaps_between, learn_angle_prior


@pytest.fixture(scope="module")
def prior():
    rng = np.random.default_rng(0)
    shapes = [[0, 180]] * 20 + [[0, 70, 180]] * 60 + [[0, 90, 180, 270]] * 30
    return learn_angle_prior(rng.normal(shape, 12) + rng.uniform(0, 360) for shape in shapes)


@pytest.mark.parametrize("k", ARM_COUNTS)
def test_the_density_of_unordered_headings_is_normalised(prior, k):
    free = 2 * np.pi * stats.qmc.Sobol(k - 1, seed=0).random_base2(17 if k == 4 else 15)
    density = np.exp(prior.log_density(np.c_[np.zeros(len(free)), free]))
    assert density.mean() * (2 * np.pi) ** k / factorial(k) == pytest.approx(1, abs=0.03)


@pytest.mark.parametrize("k", ARM_COUNTS)
def test_rotation_and_order_do_not_matter(prior, k):
    rng = np.random.default_rng(k)
    headings = rng.uniform(0, 2 * np.pi, (50, k))
    moved = rng.permuted(headings, axis=1) + rng.uniform(-20, 20, (50, 1))
    np.testing.assert_allclose(prior.log_density(moved), prior.log_density(headings), atol=1e-8)


def test_samples_follow_the_density(prior):
    rng = np.random.default_rng(0)
    drawn, flat = np.array([prior.sample(rng, 3) for _ in range(1000)]), rng.random((20_000, 3))
    flat *= 2 * np.pi
    expected = np.average(gaps_between(flat).min(1), weights=np.exp(prior.log_density(flat)))
    assert gaps_between(drawn).min(1).mean() == pytest.approx(expected, abs=0.006)
    assert stats.kstest(rng.permuted(drawn, axis=1)[:, 0] / (2 * np.pi), "uniform").pvalue > 0.001


def test_prefers_what_it_has_seen(prior):
    seen, mirrored, even = prior.log_density(
        np.radians([[0, 70, 180], [0, 110, 180], [0, 120, 240]])
    )
    assert seen > mirrored + 1 and seen > even + 1
    assert prior.arm_count_probability == pytest.approx(
        {2: 22 / 120, 3: 62 / 120, 4: 32 / 120, 5: 2 / 120, 6: 2 / 120}
    )
    assert all(len(mixture.weights) <= 10 for mixture in prior.mixtures.values())


def test_coinciding_arms_have_no_density(prior):
    assert prior.log_density([0, 1, 1]) == -np.inf


def test_identical_junctions_leave_room_for_others():
    prior = learn_angle_prior([[0, 90, 180, 270]] * 50)
    assert prior.log_density(np.radians([0, 40, 170, 250])) > -10


def test_json(prior):
    assert AnglePrior.model_validate_json(prior.model_dump_json()) == prior
    for mixtures in ({2: prior.mixtures[2]}, prior.mixtures | {3: prior.mixtures[4]}):
        with pytest.raises(ValidationError, match="mixture"):
            AnglePrior(arm_count_probability=prior.arm_count_probability, mixtures=mixtures)


@pytest.mark.parametrize("junctions", [[], [[0]], [range(7)], [[0, np.nan]], [0, 90], [[[0, 9]]]])
def test_bad_junctions(junctions):
    with pytest.raises(InputError):
        learn_angle_prior(junctions)
