"""A small trans-dimensional model whose posterior is known, with right and broken moves.

k is uniform on 2..5, the k values are standard normal, and their sum is measured once.
"""

import math
from dataclasses import replace

import numpy as np

from streetform.sampling import Aux, Model, Move, Pair, State

SIZES = range(2, 6)
MEASURED, NOISE = 4.0, 0.7


def log_normal(x, variance=1.0):
    return -(x * x / variance + math.log(math.tau * variance)) / 2


MODEL = Model(
    lambda x: sum(map(log_normal, x.values.tolist())) if x.topology in SIZES else -math.inf,
    lambda x: log_normal(MEASURED - sum(x.values.tolist()), NOISE**2),
)


def draw_prior(rng):
    k = int(rng.integers(2, 6))
    return State(k, rng.normal(size=k))


def split(state, aux):
    values = state.values.tolist()
    whole, u = values[aux.choice], aux.values[0]
    values[aux.choice] = whole - u
    return State(state.topology + 1, [*values, whole + u]), Aux(choice=aux.choice), math.log(2)


def merge(state, aux):
    *values, b = state.values.tolist()
    a = values[aux.choice]
    values[aux.choice] = (a + b) / 2
    return State(state.topology - 1, values), Aux([(b - a) / 2], aux.choice), -math.log(2)


SPLIT = Move(
    "split",
    lambda x, rng: Aux([rng.normal()], int(rng.random() * x.topology)),
    lambda x, aux: log_normal(aux.values[0]) - math.log(x.topology),
    split,
    weight=lambda x: x.topology < 5,
)
MERGE = Move(
    "merge",
    lambda x, rng: Aux(choice=int(rng.random() * (x.topology - 1))),
    lambda x, aux: -math.log(x.topology - 1),
    merge,
    weight=lambda x: x.topology > 2,
)
PAIR = Pair(SPLIT, MERGE)
NO_JACOBIAN = Pair(
    *(replace(move, apply=lambda x, u, move=move: (*move.apply(x, u)[:2], 0.0)) for move in PAIR)
)
# A move is chosen for sure at either end, and half the time elsewhere. This cancels that term.
NO_SELECTION_RATIO = Pair(
    *(
        replace(
            move,
            log_density=lambda x, u, move=move: (
                move.log_density(x, u) + (x.topology in (3, 4)) * math.log(2)
            ),
        )
        for move in PAIR
    )
)


def exact_posterior():
    evidence = np.exp([log_normal(MEASURED, k + NOISE**2) for k in SIZES])
    return dict(zip(SIZES, evidence / evidence.sum(), strict=True))
