"""Moves, and the kernels that are composed of them."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.random import Generator

from streetform._core import sampler
from streetform.errors import InputError
from streetform.sampling.model import State, Vector


class Aux(NamedTuple):
    """A move's random input u: real numbers, and a discrete choice such as which part to change."""

    values: Vector = np.empty(0)
    choice: int = 0


# A step of a user's move makes three of these, and their own constructors are slow.
sampler.construct_natively(State)
sampler.construct_natively(Aux)


@dataclass(frozen=True)
class Move:
    """Draws u at the state x, and maps (x, u) one-to-one to (x', u').

    `log_density` is that of `draw`, the chance of the choice included. It is normalised, and -inf
    for values that cannot be drawn. `apply` returns x', the u' with which the reverse move comes
    back, and log |det d(x', u') / d(x, u)|. `weight` depends on the state alone, and is 0
    where the move cannot be made. A move that is not in a `Pair` is its own reverse.
    """

    name: str
    draw: Callable[[State, Generator], Aux]
    log_density: Callable[[State, Aux], float]
    apply: Callable[[State, Aux], tuple[State, Aux, float]]
    weight: float | Callable[[State], float] = 1.0


class Pair(NamedTuple):
    """Two moves that undo each other, such as a birth and a death."""

    forward: Move
    reverse: Move


class Jumps:
    """Proposes one of the moves, with chances in proportion to their weights at the state."""

    def __init__(self, *moves: Move | Pair) -> None:
        if not moves:
            raise InputError("Jumps needs at least one move")
        self.groups = [directions(move) for move in moves]


@dataclass(frozen=True)
class Gibbs:
    """`update(state, beta, rng)` redraws part of the state from prior * likelihood ** beta."""

    name: str
    update: Callable[[State, float, Generator], State]


class InTurn:
    """Runs each kernel once, in order."""

    def __init__(self, *kernels: "Kernel") -> None:
        if not kernels:
            raise InputError("InTurn needs at least one kernel")
        self.kernels = kernels


class AtRandom:
    """Runs one of the kernels, with fixed chances in proportion to `weights` (equal by default)."""

    def __init__(self, *kernels: "Kernel", weights: Sequence[float] | None = None) -> None:
        self.kernels = kernels
        self.weights = [1.0] * len(kernels) if weights is None else [float(w) for w in weights]
        positive = all(0 < weight < math.inf for weight in self.weights)
        if not kernels or len(self.weights) != len(kernels) or not positive:
            raise InputError("AtRandom needs at least one kernel, and a positive weight for each")


Kernel: TypeAlias = Move | Pair | Jumps | Gibbs | InTurn | AtRandom


def directions(move: Move | Pair) -> tuple[Move, ...]:
    """Both moves of a pair, or the one that is its own reverse."""
    group = tuple(move) if isinstance(move, Pair) else (move,)
    if not all(isinstance(one, Move) for one in group):
        raise InputError(f"expected a Move or a Pair of them, not {move!r}")
    return group
