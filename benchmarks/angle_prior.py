"""The learned angle prior beside one Gaussian and one Dirichlet, on a town left out of training.

A figure is the mean log density of a junction's unordered headings, in radians, given the arm
count. Every model is averaged over the cyclic shifts of the gaps. The rivals are fitted by maximum
likelihood to the same shift as ours, the one with the widest gap last; "EM" then maximises the
likelihood of the average itself.
"""

from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from scipy import optimize, special, stats

from harness import print_table, shared_folder
from streetform.io.osm import read_osm_junctions
from streetform.junction import angles
from streetform.sampling import simplex
from streetform.sampling.points import Doubles

OVERLAPPING = "nyc-west-village"  # with manhattan, which stands for New York
SCORED = (2, 3, 4, 5)  # too few junctions have six arms to fit the rivals
EM_STEPS = 100

LogDensity = Callable[[Doubles], Doubles]  # of real coordinates
Fit = Callable[[Doubles, Doubles], LogDensity]  # to gaps (N, k) with weights (N,)


def gaussian(gaps: Doubles, weights: Doubles) -> LogDensity:
    real = simplex.to_real(gaps)
    covariance = np.cov(real.T, aweights=weights, bias=True)
    normal = stats.multivariate_normal(np.average(real, 0, weights), covariance)
    return lambda v: normal.logpdf(v).reshape(v.shape[:-1])


def dirichlet(gaps: Doubles, weights: Doubles) -> LogDensity:
    def log_density(alpha: Doubles, logs: Doubles) -> Doubles:
        return special.gammaln(alpha.sum()) - special.gammaln(alpha).sum() + logs @ (alpha - 1)

    def loss(log_alpha: Doubles) -> tuple[Doubles, Doubles]:
        alpha = np.exp(log_alpha)
        slope = special.digamma(alpha.sum()) - special.digamma(alpha) + mean_logs
        return -log_density(alpha, mean_logs), -alpha * slope

    mean_logs = np.average(np.log(gaps), 0, weights)
    alpha = np.exp(optimize.minimize(loss, mean_logs + 3, jac=True).x)
    return lambda v: simplex.log_density_on_real(lambda o: log_density(alpha, np.log(o)), v)


def fitted(fit: Fit, headings: Doubles, steps: int) -> LogDensity:
    gaps = angles.widest_last(angles.gaps_between(headings))
    model, shifts = fit(gaps, np.ones(len(gaps))), angles.cyclic_shifts(gaps)
    for _ in range(steps):
        weights = special.softmax(model(simplex.to_real(shifts)), axis=1)
        model = fit(shifts.reshape(-1, gaps.shape[1]), weights.ravel())
    return model


def held_out(train: list[Doubles], test: list[Doubles]) -> dict[str, Doubles]:
    """Per model, the log density of each test junction. The key "arms" holds their arm counts."""
    prior = angles.learn_angle_prior(train)
    known, unknown = angles.group_by_arm_count(train), angles.group_by_arm_count(test)
    models = {"streetform": {k: prior.mixtures[k].log_density for k in SCORED}}
    for name, fit in (("Gaussian", gaussian), ("Dirichlet", dirichlet)):
        for suffix, steps in (("", 0), (", EM", EM_STEPS)):
            models[name + suffix] = {k: fitted(fit, known[k], steps) for k in SCORED}
    gaps = {k: angles.gaps_between(unknown[k]) for k in SCORED if len(unknown[k])}
    return {"arms": np.concatenate([np.full(len(gaps[k]), k) for k in gaps])} | {
        name: np.concatenate([angles.log_heading_density(model[k], gaps[k]) for k in gaps])
        for name, model in models.items()
    }


def rows(folder: Path) -> Iterator[dict[str, object]]:
    def row(name: str, scores: dict[str, Doubles]) -> dict[str, object]:
        means = {model: f"{logs.mean():.2f}" for model, logs in scores.items() if model != "arms"}
        return {"left out": name, "junctions": len(scores["arms"]), **means}

    files = {path.name.split(".")[0]: path for path in sorted(folder.glob("*.osm.pbf"))}
    towns = {name: read_osm_junctions(path) for name, path in files.items() if name != OVERLAPPING}
    results = []
    for town, test in towns.items():
        train = [junction for other in towns if other != town for junction in towns[other]]
        results.append(held_out(train, test))
        yield row(town, results[-1])
    pooled = {key: np.concatenate([result[key] for result in results]) for key in results[0]}
    yield row("all", pooled)
    for k in SCORED:
        yield row(f"all, {k} arms", {key: x[pooled["arms"] == k] for key, x in pooled.items()})


if __name__ == "__main__":
    print_table(rows(shared_folder(__doc__) / "data" / "osm"))
