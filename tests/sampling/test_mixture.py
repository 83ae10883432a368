from functools import cache

import numpy as np
import pytest
from pydantic import ValidationError
from scipy import integrate, special, stats

from streetform._core.mixture import DirichletProcess
from streetform.errors import InputError
from streetform.sampling.mixture import DirichletProcessMixture, StudentMixture

EIGHT = np.array(
    [[-1.2, -1.0, -1.1, 0.1, 0.3, 1.1, 1.4, 0.5], [-0.9, -1.1, -0.4, 1.3, 1.0, -0.2, 0.1, 0.2]]
).T
TWO = {
    "weights": [0.3, 0.7],
    "degrees_of_freedom": [3, 20],
    "means": [[0, 1], [4, -2]],
    "scales": [[[1, 0.6], [0.6, 2]], [[0.5, -0.2], [-0.2, 0.3]]],
}


def partitions(count):
    """Labels that are numbered in the order in which they first appear."""
    if count == 1:
        return [(0,)]
    return [(*start, last) for start in partitions(count - 1) for last in range(max(start) + 2)]


@cache
def exact_posterior(rate=1):
    """Over the partitions of EIGHT, with the spread and the concentration integrated out."""
    spread = ((np.arange(200) + 0.5) / 200) ** 2

    @cache
    def log_cluster(members):
        x, n = EIGHT[list(members)], len(members)
        mean = x.mean(0)
        shrunk = np.multiply.outer(spread * n / (spread + n), np.outer(mean, mean))
        scale = np.multiply.outer(3 * spread, np.eye(2)) + (x - mean).T @ (x - mean) + shrunk
        determinants = 4 * np.log(3 * spread) - (4 + n) / 2 * np.linalg.slogdet(scale)[1]
        gammas = special.multigammaln((4 + n) / 2, 2) - special.multigammaln(2, 2)
        return determinants + gammas + np.log(spread / (spread + n)) + special.gammaln(n)

    @cache
    def chance_of(k):
        return integrate.quad(lambda a: a**k * np.exp(-rate * a) / special.poch(a, 8), 0, 80)[0]

    def chance(labels):
        clusters = [tuple(i for i in range(8) if labels[i] == c) for c in set(labels)]
        return chance_of(len(clusters)) * np.exp(sum(map(log_cluster, clusters))).sum()

    chances = np.array([chance(labels) for labels in partitions(8)])
    return chances / chances.sum()


@cache
def sampled_posterior(gibbs_sweeps, splits_or_merges):
    process, counts = DirichletProcess(EIGHT, 0), dict.fromkeys(partitions(8), 0)
    for _ in range(60_000):
        process.advance(gibbs_sweeps, splits_or_merges)
        names = {}
        counts[tuple(names.setdefault(label, len(names)) for label in process.labels())] += 1
    return np.array(list(counts.values())) / 60_000


def matches(sampled, exact):
    """In total variation, over the partitions and over their sizes."""
    sizes = [max(labels) for labels in partitions(8)]
    error = sampled - exact
    return abs(error).sum() / 2 < 0.07 and abs(np.bincount(sizes, error)).sum() / 2 < 0.02


@pytest.mark.parametrize("moves", [(1, 0), (0, 6), (1, 2)], ids=["gibbs", "split-merge", "both"])
def test_matches_the_exact_posterior_over_all_partitions(moves):
    assert len(exact_posterior()) == 4140
    assert matches(sampled_posterior(*moves), exact_posterior())


def test_does_not_match_the_posterior_of_a_slightly_different_prior():
    assert not matches(sampled_posterior(1, 2), exact_posterior(rate=1.3))


@pytest.mark.parametrize("max_components", [None, 2])
@pytest.mark.parametrize("count", [2, 20])
def test_density_integrates_to_one(count, max_components):
    points = np.random.default_rng(0).normal(np.arange(count) % 3 * 10, 1)
    density = DirichletProcessMixture(max_components=max_components).fit(points)
    grid = 10 + np.sinh(np.linspace(-10, 10, 40_001))
    assert integrate.trapezoid(np.exp(density.log_density(grid)), grid) == pytest.approx(1, 1e-4)
    assert len(density.weights) <= (max_components or np.inf)


def test_learns_a_known_density():
    truth = StudentMixture(**TWO)
    fitted, fresh = DirichletProcessMixture().fit(truth.sample(0, 500)), truth.sample(1, 3000)
    assert 0 < np.mean(truth.log_density(fresh) - fitted.log_density(fresh)) < 0.06


def test_resolves_narrow_clusters_that_are_far_apart():
    points = np.random.default_rng(0).normal(np.arange(300) % 3 * 500, 1)
    peaks = DirichletProcessMixture().fit(points).log_density([0, 500, 1000])
    np.testing.assert_allclose(peaks, stats.norm.logpdf(0) - np.log(3), atol=0.3)


@pytest.mark.parametrize("scale", [1e-100, 1e100])
def test_units_do_not_matter(scale):
    plain, scaled = (DirichletProcessMixture().fit(EIGHT * [s, 1]) for s in (1, scale))
    np.testing.assert_allclose(
        scaled.log_density(EIGHT * [scale, 1]) + np.log(scale), plain.log_density(EIGHT), atol=1e-6
    )


@pytest.mark.parametrize(
    "points",
    [
        [3],
        [0.1] * 30,
        [1, 2] * 20,
        np.c_[EIGHT, np.zeros(8)],
        np.c_[EIGHT, 2 * EIGHT],
        EIGHT.T,
        EIGHT + 1e9,
    ],
    ids=["one", "constant", "ties", "constant column", "collinear", "wide", "offset"],
)
def test_awkward_data(points):
    density = DirichletProcessMixture().fit(points)
    assert (density.log_density(points) > density.log_density(np.add(points, 100))).all()


def test_the_seed_decides():
    first, again, other = (DirichletProcessMixture(seed=s).fit(EIGHT) for s in (0, 0, 1))
    assert first == again != other


def test_student_mixture_matches_scipy():
    mixture = StudentMixture(**TWO)
    points = mixture.sample(0, 20_000)
    parts = list(zip(*TWO.values(), strict=True))
    expected = sum(w * stats.multivariate_t(m, s, nu).pdf(points) for w, nu, m, s in parts)
    np.testing.assert_allclose(mixture.log_density(points), np.log(expected))

    def cdf_of_sum(x):
        return sum(w * stats.t.cdf(x, nu, sum(m), np.sum(s) ** 0.5) for w, nu, m, s in parts)

    assert stats.kstest(points.sum(1), cdf_of_sum).pvalue > 0.001
    assert StudentMixture.model_validate_json(mixture.model_dump_json()) == mixture


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"weights": [0.3, 0.3]}, "sum to 1"),
        ({"weights": [1]}, "each weight"),
        ({"degrees_of_freedom": [0, 1]}, "greater than 0"),
        ({"means": [[0, 1], [2]]}, "one length"),
        ({"scales": [[[1, 2], [2, 1]]] * 2}, "positive definite"),
        ({"scales": [[[1, 0.5], [0, 1]]] * 2}, "symmetric"),
    ],
)
def test_invalid_mixtures(change, message):
    with pytest.raises(ValidationError, match=message):
        StudentMixture(**TWO | change)


@pytest.mark.parametrize("points", [[], [1, np.nan], np.zeros((2, 2, 2)), ["a"], [0, 1e200]])
def test_bad_points(points):
    with pytest.raises(InputError):
        DirichletProcessMixture().fit(points)


@pytest.mark.parametrize("queries", [[1, 2, 3], [np.nan, 0], 1])
def test_bad_queries(queries):
    with pytest.raises(InputError, match="queries"):
        StudentMixture(**TWO).log_density(queries)
