import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import streetform as sf
from problems import STREET_PRIOR, blobs, potts, random_problem, two_houses


@settings(max_examples=15)
@given(st.integers(0, 1000), st.permutations(range(4)), st.sampled_from([(5, 4, 6), (30, 24, 21)]))
def test_permuting_labels_permutes_the_result(seed, order, shape):
    unary, prior = blobs(seed, shape, 4)[0] * 3, random_problem(seed, (1, 1, 1), 4)[1]
    permuted = sf.SurfacePrior([prior.labels[i] for i in order], prior.pairs)
    first, second = sf.solve(unary, prior), sf.solve(unary[..., order], permuted)
    assert np.abs(first.indicator()[..., order] - second.indicator()).mean() < 1e-3
    assert first.energy == pytest.approx(second.energy, rel=1e-3)


@pytest.mark.parametrize("count", [2, 20, 64])
def test_recovers_noisy_regions(count):
    unary, truth = blobs(count, (33, 30, 18), count)
    wrong = (sf.solve(unary, potts(count, 0.3)).labels() != truth).mean()
    assert wrong < (unary.argmin(axis=-1) != truth).mean() / 8


def test_default_is_near_a_certified_optimum():
    unary = two_houses() + 0.3 * blobs(0, (64, 40, 24), 3)[0]
    certified = sf.solve(unary, STREET_PRIOR, gap=1e-3)
    floor = unary.min(axis=-1).sum(dtype=float)
    assert certified.certified
    assert certified.gap <= 1e-3
    assert sf.solve(unary, STREET_PRIOR).energy - floor < 1.01 * (certified.lower_bound - floor)


@pytest.mark.parametrize("factor", [1e-4, 1e4])
def test_the_unit_of_cost_does_not_matter(factor):
    unary, _ = blobs(1, (32, 32, 24), 4)
    plain, scaled = sf.solve(unary, potts(4)), sf.solve(unary * factor, potts(4, 0.5 * factor))
    assert scaled.energy == pytest.approx(plain.energy * factor, rel=1e-3)


def test_huge_costs_forbid_labels():
    unary, _ = blobs(2, (32, 32, 24), 4)
    unary[:13, :, :, 1] = np.finfo(np.float32).max
    solution = sf.solve(unary, potts(4))
    assert np.isfinite(solution.energy)
    assert solution.indicator()[:13, :, :, 1].max() == 0


@pytest.mark.parametrize("place", [(16, 16), (21, 34), (47, 3)])
def test_a_thin_pole_survives_the_coarse_levels(place):
    unary = np.zeros((64, 64, 32, 3), np.float32)
    unary[..., 0] = -1.5  # outweighs the pole in every coarse voxel
    unary[*place, 5:27] = 0, 0, -4.5
    expected = np.zeros(unary.shape[:3])
    expected[*place, 5:27] = 2
    assert (sf.solve(unary, potts(3, 1)).labels() == expected).all()


def test_unseen_ground_is_completed_under_and_between_buildings():
    labels = sf.solve(two_houses(), STREET_PRIOR).labels()
    assert (labels[:, :, :4] == 1).all()
    assert (labels[21:24, :17, 5] == 1).all()
    assert (labels[22:24, :17, 6:18] == 2).all()
    assert (labels[:, 19:21, 9:] == 0).all()
    flat = sf.SurfacePrior(STREET_PRIOR.labels, default=sf.Isotropic(0.5))
    assert (sf.solve(two_houses(), flat).labels()[:, :, :4] == 1).mean() < 0.9


def test_a_wall_is_straighter_under_the_segment_prior():
    rng = np.random.default_rng(0)
    wall = 12 + 1.5 * np.sin(np.arange(32) / 2) + rng.normal(0, 0.7, (32, 32))
    unary = np.zeros((24, 32, 32, 2), np.float32)
    unary[..., 1] = 0.6 * np.clip(np.arange(24)[:, None, None] - wall, -1, 1)

    def waviness(shape):
        prior = sf.SurfacePrior(["free", "building"], default=shape)
        return sf.solve(unary, prior).indicator()[..., 1].sum(axis=0).std(axis=1).mean()

    assert waviness(sf.Segment(0.5, 1.5)) < 0.5 * waviness(sf.Isotropic(0.5))


def test_a_gap_below_rounding_is_explained():
    unary, prior = random_problem(0, (6, 6, 6), 4)
    with pytest.warns(sf.GapWarning, match="stopped closing"):
        solution = sf.solve(unary, prior, gap=1e-12)
    assert not solution.certified
    assert 0 < solution.gap < 1e-4


def test_a_certificate_too_large_for_memory_is_explained(monkeypatch):
    monkeypatch.setattr("streetform.volume.solver.available_bytes", lambda: 1000)
    unary, truth = blobs(0, (32, 32, 32), 4)
    with pytest.warns(sf.GapWarning, match="memory"):
        solution = sf.solve(unary, potts(4), gap=0.01)
    assert (solution.labels() == truth).mean() > 0.95


def test_any_array_layout_gives_the_same_result():
    unary, prior = random_problem(0, (6, 5, 4), 3)
    expected = sf.solve(unary, prior).indicator()
    for variant in (np.asfortranarray(unary), unary.astype(float), unary.tolist()):
        assert (sf.solve(variant, prior).indicator() == expected).all()


def with_value(value):
    unary = np.zeros((3, 4, 5, 3))
    unary[2, 1, 4, 1] = value
    return unary


@pytest.mark.parametrize(
    ("unary", "message"),
    [
        (np.zeros((4, 4, 3)), r"shape \(X, Y, Z, 3\)"),
        (np.zeros((4, 4, 4, 2)), "3 labels"),
        (np.zeros((4, 0, 4, 3)), "empty"),
        (np.zeros((4, 4, 4, 3), complex), "real numbers"),
        (with_value(np.nan), r"NaN at voxel \(2, 1, 4\)"),
        (with_value(np.inf), "infinite"),
    ],
)
def test_bad_costs_are_refused(unary, message):
    with pytest.raises(sf.InputError, match=message):
        sf.solve(unary, STREET_PRIOR)


@pytest.mark.parametrize("gap", [0, -1, np.nan])
def test_a_bad_gap_is_refused(gap):
    with pytest.raises(sf.InputError, match="gap"):
        sf.solve(with_value(0), STREET_PRIOR, gap=gap)


@pytest.mark.parametrize("name", ["street", "lidar"])
def test_the_public_problems_are_solved_to_one_percent(shared_data, name):
    facts = json.loads((shared_data / "solver" / f"{name}.json").read_text())
    unary = np.load(shared_data / "solver" / f"{name}.npz")["unary"].astype(np.float32)
    names, pairs = facts["labels"], {}
    for i, j, kind, cost, a, b in facts["pairs"]:
        pair = (names[j], names[i]) if b < 0 else (names[i], names[j])
        pairs[pair] = sf.Cap(cost, a, abs(b)) if kind == "cap" else sf.Segment(cost, a)
    energy = sf.solve(unary, sf.SurfacePrior(names, pairs)).energy
    low, high = facts["optimum_between"]
    assert low <= energy - unary.min(axis=-1).sum(dtype=float) <= 1.01 * high


def test_of_many_labels_that_tie_one_is_kept():
    unary = np.zeros((40, 40, 40, 30), np.float32)
    unary[..., 0] = np.where(np.arange(40) < 17, 1, -1)
    indicator = sf.solve(unary, potts(30)).indicator()
    assert (indicator[:, :, 17:, 0] > 0.99).all()
    assert (indicator[:, :, :17, 1] > 0.99).all()
