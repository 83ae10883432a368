"""How often did the rate of British coal-mining disasters change between 1851 and 1962?

The model is Green's (1995): a Poisson process whose rate is constant between k change points.
The rates are integrated out, so a state holds only the change points, in days and in order.
"""

import argparse
import math
from bisect import bisect
from pathlib import Path

import numpy as np
from numpy.random import Generator

from streetform import sampling
from streetform.sampling import State

DAYS = 40907.0
MOST_CHANGES = 6
MEAN_CHANGES = 3.0  # of the Poisson prior on k, before it is cut to 1..MOST_CHANGES
PRIOR_DAYS = 200.0  # each rate is Gamma(shape 1, rate PRIOR_DAYS)
SHIFT_DAYS = 1000.0  # the standard deviation of a step that moves one change point

# The prior's terms that depend on k alone: the Poisson chance, and the points' normaliser.
LOG_CONSTANTS = [
    math.log(MEAN_CHANGES**k / math.factorial(k) * math.factorial(2 * k + 1) / DAYS ** (2 * k + 1))
    for k in range(MOST_CHANGES + 1)
]


def log_prior(state: State) -> float:
    """The change points are the even order statistics of 2k + 1 uniform draws."""
    spans, last = 1.0, 0.0
    for edge in (*state.values.tolist(), DAYS):
        if edge <= last:
            return -math.inf
        spans, last = spans * (edge - last), edge
    return LOG_CONSTANTS[state.topology] + math.log(spans)


def draw_prior(rng: Generator) -> State:
    while not 1 <= (k := int(rng.poisson(MEAN_CHANGES))) <= MOST_CHANGES:
        pass
    return State(k, np.sort(rng.uniform(0, DAYS, 2 * k + 1))[1::2])


def model(days: list[float]) -> sampling.Model:
    """`days` are those of the disasters, in order."""
    numerators = [math.lgamma(count + 1) + math.log(PRIOR_DAYS) for count in range(len(days) + 1)]

    def log_likelihood(state: State) -> float:
        total, last, before = 0.0, 0.0, 0
        for edge in (*state.values.tolist(), DAYS):
            count = bisect(days, edge) - before
            total += numerators[count] - (count + 1) * math.log(PRIOR_DAYS + edge - last)
            last, before = edge, before + count
        return total

    return sampling.Model(log_prior, log_likelihood)


KERNEL = sampling.AtRandom(
    sampling.birth_and_death(0, DAYS, fewest=1, most=MOST_CHANGES, ordered=True),
    sampling.random_walk(SHIFT_DAYS, "shift"),
    weights=[3, 1],
)


def read_days(table: Path) -> list[float]:
    return sorted(np.round((np.loadtxt(table, skiprows=1) - 1851) * 365.25).tolist())


def posterior(table: Path, draws: int = 25_000) -> sampling.Samples:
    return sampling.sample(
        model(read_days(table)), KERNEL, draw_prior, warmup=draws // 5, draws=draws, thin=30
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "table", type=Path, help="a CSV file: a header, then one decimal year a line"
    )
    print(posterior(parser.parse_args().table).diagnostics)
