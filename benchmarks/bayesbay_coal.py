"""The coal-mining example on our engine and on BayesBay: effective samples of k a CPU second.

Both get the example's prior and likelihood functions and the same proposals, on one core.
Ours runs twice: with the example's ready-made moves, and with the same moves written in Python.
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
from streetform.sampling import Aux, Move, State

coal = SimpleNamespace(**runpy.run_path(str(Path(__file__).parents[1] / "examples/coal_mining.py")))
CHAINS, THIN, WARMUP = 4, 10, 5000
ROUNDS = 4  # the engines take turns, so that a change in the machine's load falls on all of them


def generated_days() -> list[float]:
    """About as many events as there were disasters, at a rate that falls twice."""
    rng = np.random.default_rng(0)
    periods = [(0, 14_000, 125), (14_000, 35_000, 60), (35_000, coal.DAYS, 6)]
    return sorted(np.concatenate([rng.uniform(*period) for period in periods]).tolist())


def insert(state: State, aux: Aux) -> tuple[State, Aux, float]:
    points, day = state.values.tolist(), aux.values.item()
    place = bisect(points, day)
    points.insert(place, day)
    return State(state.topology + 1, np.array(points)), Aux(choice=place), 0.0


def remove(state: State, aux: Aux) -> tuple[State, Aux, float]:
    points = state.values.tolist()
    day = points.pop(aux.choice)
    return State(state.topology - 1, np.array(points)), Aux(np.array([day])), 0.0


def add_step(state: State, aux: Aux) -> tuple[State, Aux, float]:
    values = state.values.copy()
    values[aux.choice] += aux.values.item()
    return State(state.topology, values), Aux(-aux.values, aux.choice), 0.0


LOG_BIRTH, PEAK = -math.log(coal.DAYS), 1 / (coal.SHIFT_DAYS * math.sqrt(math.tau))
BIRTH = Move(
    "birth",
    draw=lambda x, rng: Aux(np.array([coal.DAYS * rng.random()])),
    log_density=lambda x, u: LOG_BIRTH if 0 <= u.values.item() < coal.DAYS else -math.inf,
    apply=insert,
    weight=lambda x: x.topology < coal.MOST_CHANGES,
)
DEATH = Move(
    "death",
    draw=lambda x, rng: Aux(choice=int(rng.random() * x.topology)),
    log_density=lambda x, u: -math.log(x.topology),
    apply=remove,
    weight=lambda x: x.topology > 1,
)
SHIFT = Move(
    "shift",
    draw=lambda x, rng: Aux(
        np.array([coal.SHIFT_DAYS * rng.standard_normal()]), int(rng.random() * x.topology)
    ),
    log_density=lambda x, u: (
        math.log(PEAK / x.topology) - (u.values.item() / coal.SHIFT_DAYS) ** 2 / 2
    ),
    apply=add_step,
)
IN_PYTHON = sampling.AtRandom(sampling.Pair(BIRTH, DEATH), SHIFT, weights=coal.KERNEL.weights)


def ours(model: sampling.Model, draws: int, seed: int, kernel: sampling.Kernel) -> np.ndarray:
    schedule = {"chains": CHAINS, "warmup": WARMUP, "draws": draws, "thin": THIN, "seed": seed}
    return sampling.sample(model, kernel, coal.draw_prior, **schedule).arrays["topology"]


class Point:
    """BayesBay's state: the example's, and its densities."""

    __slots__ = ("log_likelihood", "log_prior", "state")

    def __init__(self, state: State) -> None:
        self.state, self.log_prior = state, coal.log_prior(state)


BIRTH_CHANCE = [1.0, 1.0, *[0.5] * (coal.MOST_CHANGES - 2), 0.0]  # by k


def birth_or_death(old: Point) -> tuple[Point, float]:
    k, points = old.state.topology, old.state.values.tolist()
    if random.random() < BIRTH_CHANCE[k]:
        day = coal.DAYS * random.random()
        points.insert(bisect(points, day), day)
        ratio = (1 - BIRTH_CHANCE[k + 1]) / (k + 1) * coal.DAYS / BIRTH_CHANCE[k]
    else:
        del points[int(random.random() * k)]
        ratio = BIRTH_CHANCE[k - 1] / coal.DAYS * k / (1 - BIRTH_CHANCE[k])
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
    """Our two rows, then BayesBay's. Without a `table` of dates, the events are generated."""
    model = coal.model(coal.read_days(table) if table else generated_days())
    engines: dict[str, Callable[..., np.ndarray]] = {
        "streetform, ready-made moves": partial(ours, kernel=coal.KERNEL),
        "streetform, moves in Python": partial(ours, kernel=IN_PYTHON),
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
