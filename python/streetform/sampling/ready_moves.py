"""The moves that most models need."""

import math
from collections.abc import Callable

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from streetform._core import sampler
from streetform.errors import InputError
from streetform.sampling.callbacks import require_count
from streetform.sampling.model import State, Vector
from streetform.sampling.moves import Aux, Move, Pair
from streetform.sampling.points import as_finite


def birth_and_death(
    low: ArrayLike, high: ArrayLike, *, most: int, fewest: int = 0, ordered: bool = False
) -> Pair:
    """Adds a component that is uniform between `low` and `high`, or removes one at random.

    The bounds are numbers, or vectors for components of several values. The topology counts the
    components, from `fewest` to `most`, and they are the last of the state's values. A new one
    takes a random place or, if they are `ordered` by their first values, its place in that order.
    """
    lows, highs = np.atleast_1d(as_finite(low, "low"), as_finite(high, "high"))
    if lows.shape != highs.shape or lows.ndim != 1 or not lows.size or (lows >= highs).any():
        raise InputError(
            "low and high must be numbers or vectors of one length, with low below high, "
            f"not {low!r} and {high!r}"
        )
    require_count("fewest", fewest, 0)
    require_count("most", most, fewest + 1)
    birth, death = sampler.birth_and_death(lows.tolist(), highs.tolist(), fewest, most, ordered)
    return Pair(Move("birth", *birth), Move("death", *death))


def random_walk(scale: float, name: str = "random walk") -> Move:
    """Adds a normal step with the standard deviation `scale` to one value, chosen at random."""
    if not 0 < scale < math.inf:
        raise InputError(f"a random walk's scale must be positive and finite, not {scale}")
    return Move(name, *sampler.random_walk(scale))


def metropolis_hastings(
    propose: Callable[[State, Generator], Vector],
    log_density: Callable[[State, Vector], float],
    name: str = "Metropolis-Hastings",
) -> Move:
    """Proposes new values for the topology; `log_density(state, values)` is the proposal's."""
    return Move(
        name,
        draw=lambda state, rng: Aux(propose(state, rng)),
        log_density=lambda state, aux: log_density(state, aux.values),
        apply=lambda state, aux: (State(state.topology, aux.values), Aux(state.values), 0.0),
    )
