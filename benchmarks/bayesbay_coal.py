"""The coal-mining example on our engine and on BayesBay: effective samples of k a CPU second.

Both get the example's prior and likelihood functions and the same proposals, on one core.
BayesBay runs twice: given the likelihood, which it evaluates at both states of every step, and
given a ratio that remembers the current state's, which is the fastest way to use it.
"""

import argparse
import math
import random
import runpy
import time
from bisect import bisect
from collections.abc import Callable
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import numpy as np
from arviz_stats.base import array_stats
from bayesbay import BaseBayesianInversion

from harness import print_table
from streetform import sampling
from streetform.sampling import State

coal = SimpleNamespace(**runpy.run_path(str(Path(__file__).parents[1] / "examples/coal_mining.py")))
CHAINS, THIN, WARMUP = 4, 10, 5000
ROUNDS = 4  # the engines take turns, so that a change in the machine's load falls on all of them


def generated_days() -> list[float]:
    """About as many events as there were disasters, at a rate that falls twice."""
    rng = np.random.default_rng(0)
    periods = [(0, 14_000, 125), (14_000, 35_000, 60), (35_000, coal.DAYS, 6)]
    return sorted(np.concatenate([rng.uniform(*period) for period in periods]).tolist())


def ours(model: sampling.Model, draws: int, seed: int) -> np.ndarray:
    schedule = {"chains": CHAINS, "warmup": WARMUP, "draws": draws, "thin": THIN, "seed": seed}
    return sampling.sample(model, coal.KERNEL, coal.draw_prior, **schedule).arrays["topology"]


class Point:
    """BayesBay's state: the example's, and its densities."""

    __slots__ = ("log_likelihood", "log_prior", "state")

    def __init__(self, state: State) -> None:
        self.state, self.log_prior = state, coal.log_prior(state)


def birth_chance(k: int) -> float:
    return 1.0 if k == 1 else 0.0 if k == coal.MOST_CHANGES else 0.5


def birth_or_death(old: Point) -> tuple[Point, float]:
    k, points = old.state.topology, old.state.values.tolist()
    if random.random() < birth_chance(k):
        day = coal.DAYS * random.random()
        points.insert(bisect(points, day), day)
        ratio = (1 - birth_chance(k + 1)) / (k + 1) * coal.DAYS / birth_chance(k)
    else:
        del points[int(random.random() * k)]
        ratio = birth_chance(k - 1) / coal.DAYS * k / (1 - birth_chance(k))
    new = Point(State(len(points), np.array(points)))
    return new, new.log_prior - old.log_prior + math.log(ratio)


def shift(old: Point) -> tuple[Point, float]:
    k, values = old.state.topology, old.state.values.copy()
    values[int(random.random() * k)] += random.gauss(0, coal.SHIFT_DAYS)
    new = Point(State(k, values))
    return new, new.log_prior - old.log_prior


def theirs(model: sampling.Model, draws: int, seed: int, remember: bool) -> np.ndarray:
    log_likelihood = model.log_likelihood

    def ratio(old: Point, new: Point) -> float:
        new.log_likelihood = log_likelihood(new.state)
        return new.log_likelihood - old.log_likelihood

    random.seed(seed)
    starts = [Point(coal.draw_prior(rng)) for rng in np.random.default_rng(seed).spawn(CHAINS)]
    for start in starts:
        start.log_likelihood = log_likelihood(start.state)
    inversion = BaseBayesianInversion(
        starts,
        [birth_or_death, shift],
        coal.KERNEL.weights,
        log_like_ratio_func=ratio if remember else None,
        log_like_func=lambda point: log_likelihood(point.state),
        n_chains=CHAINS,
        save_dpred=False,
        on_forward_error="raise",
    )
    inversion.run(
        n_iterations=WARMUP + draws * THIN,
        burnin_iterations=WARMUP,
        save_every=THIN,
        verbose=False,
        parallel_config={"n_jobs": 1},
    )
    return np.array([[p.state.topology for p in chain.saved_states] for chain in inversion.chains])


def compare(table: Path | None = None, draws: int = 8000) -> list[dict]:
    """A row for each engine, ours first. Without a `table` of dates, the events are generated."""
    model = coal.model(coal.read_days(table) if table else generated_days())
    engines: dict[str, Callable[..., np.ndarray]] = {
        "streetform": ours,
        "BayesBay, given the likelihood": partial(theirs, remember=False),
        "BayesBay, given a ratio that remembers": partial(theirs, remember=True),
    }
    seconds, chains = dict.fromkeys(engines, 0.0), {name: [] for name in engines}
    for seed in range(ROUNDS):
        for name, run in engines.items():
            start = time.process_time()
            chains[name].extend(run(model, draws, seed))
            seconds[name] += time.process_time() - start
    ks = {name: np.array(found) for name, found in chains.items()}
    sizes = {name: float(array_stats.ess(k, method="bulk")) for name, k in ks.items()}
    chances = {
        name: np.bincount(k.ravel(), minlength=coal.MOST_CHANGES + 1) / k.size
        for name, k in ks.items()
    }
    return [
        {
            "engine": name,
            "CPU s": seconds[name],
            "ESS of k": round(sizes[name]),
            "ESS a second": sizes[name] / seconds[name],
            "largest gap in P(k)": max(
                float(abs(chances[name] - other).max()) for other in chances.values()
            ),
        }
        for name in engines
    ]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", type=Path, nargs="?", help="the dates, as the example reads them")
    print_table(compare(parser.parse_args().table))
