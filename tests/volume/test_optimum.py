"""The solver against an independent cone solver."""

import numpy as np
import pytest

import streetform as sf
from oracle import minimum
from problems import STREET_PRIOR, blobs, potts, random_problem
from streetform import _core
from streetform.volume.costs import cost_table


def scale(unary, energy):
    return energy - unary.min(axis=-1).sum(dtype=float)


def assert_optimal(unary, prior):
    best = minimum(unary, prior)
    slack = 2e-6 * scale(unary, best) + 1e-6
    tight, default = sf.solve(unary, prior, gap=1e-4), sf.solve(unary, prior)
    assert tight.certified
    assert tight.energy == pytest.approx(best, abs=1e-4 * scale(unary, best) + slack)
    assert default.energy <= best + 0.01 * scale(unary, best) + slack
    for solution in (tight, default):
        assert solution.lower_bound - slack <= best <= solution.energy + slack


@pytest.mark.parametrize("kind", ["isotropic", "segment", "cap", "polytope", "mixed"])
@pytest.mark.parametrize("count", [2, 3, 4, 6])
def test_optimum_for_every_shape_kind(kind, count):
    assert_optimal(*random_problem(count, (5, 3, 6), count, kind))


@pytest.mark.parametrize(
    "shape", [(1, 1, 1), (1, 1, 9), (9, 1, 1), (1, 7, 5), (4, 4, 4), (8, 5, 2)]
)
def test_optimum_for_any_grid_shape(shape):
    assert_optimal(*random_problem(1, shape, 3))


def test_costs_that_are_not_a_metric():
    """Going through b is cheaper than a to c, but takes a voxel of b, which the data forbids."""
    prior = sf.SurfacePrior(list("abc"), {("a", "c"): sf.Isotropic(3)}, sf.Isotropic(0.1))
    unary = np.full((2, 2, 6, 3), 10, np.float32)
    unary[:, :, :3, 0] = unary[:, :, 3:, 2] = 0
    assert sf.solve(unary, prior).energy == pytest.approx(4 * 3, rel=0.005)
    unary[:, :, 3, 1] = 1
    assert sf.solve(unary, prior).energy == pytest.approx(4 * 1.2, rel=0.005)
    assert_optimal(unary + np.random.default_rng(0).normal(size=unary.shape), prior)


def test_surfaces_that_cost_nothing():
    unary, _ = random_problem(0, (30, 30, 30), 3)
    solution = sf.solve(unary, potts(3, cost=0))
    assert (solution.labels() == unary.argmin(axis=-1)).mean() > 0.995


def test_the_oracle_tells_a_flipped_cap():
    unary, _ = random_problem(2, (4, 4, 4), 2)
    cap = sf.Cap(0.1, 1, 0.1)
    right, wrong = (sf.SurfacePrior(["a", "b"], {pair: cap}) for pair in [("a", "b"), ("b", "a")])
    assert abs(sf.solve(unary, wrong, gap=1e-4).energy - minimum(unary, right)) > 0.1


def test_pruned_energy_is_that_of_a_feasible_point():
    unary, _ = blobs(0, (450, 1, 3), 3)  # long enough to be solved coarse to fine
    unary = np.tile(unary, (3, 1, 1, 1))
    solution = sf.solve(unary, STREET_PRIOR)
    indicator = solution.indicator()
    assert indicator.min() >= 0
    assert indicator.sum(axis=-1) == pytest.approx(1, abs=1e-5)
    own, best = minimum(unary, STREET_PRIOR, indicator), minimum(unary, STREET_PRIOR)
    assert solution.lower_bound <= best <= own + 1e-3 <= solution.energy + 2e-3
    assert solution.energy <= best + 0.01 * scale(unary, best)


@pytest.mark.parametrize("cost", [30, 1e3, 1e5])
def test_surfaces_far_dearer_than_the_data_leave_one_label(cost):
    unary, _ = random_problem(0, (4, 5, 3), 3)
    best = unary.sum(axis=(0, 1, 2), dtype=float).min()
    assert sf.solve(unary, potts(3, cost)).energy == pytest.approx(
        best, abs=0.01 * scale(unary, best)
    )


def test_a_polytope_through_the_levels():
    """A grid that is solved coarse to fine, with a polytope on one pair only."""
    unary, _ = blobs(1, (40, 40, 30), 4)
    ends = [(0, 0, -0.6), (0, 0, 0.6)]
    priors = [
        sf.SurfacePrior(list("abcd"), {("c", "a"): shape}, sf.Isotropic(0.5))
        for shape in (sf.Polytope(0.2, ends), sf.Segment(0.2, 0.6))
    ]
    best = sf.solve(unary, priors[1], gap=1e-3).energy
    assert sf.solve(unary, priors[0]).energy == pytest.approx(best, abs=0.01 * scale(unary, best))


def test_the_benchmarks_baseline_reaches_its_target():
    unary, prior = random_problem(3, (6, 5, 4), 3)
    best = minimum(unary, prior)
    target = best + 0.01 * scale(unary, best)
    energy, steps = _core.solve_plain(unary, cost_table(prior), target)
    assert best - 1e-3 <= energy <= target
    assert steps < 2000
