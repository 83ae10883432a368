"""Stands between a user's functions and the engine, and checks all that they return."""

import math
from collections import Counter
from typing import Any

import numpy as np
from numpy.random import Generator

from streetform.errors import InputError
from streetform.sampling.model import Model, State, Vector
from streetform.sampling.moves import AtRandom, Aux, Gibbs, InTurn, Jumps, Kernel, Move, Pair

_INTEGERS = (int, np.integer)


def require_count(name: str, value: int, least: int, bits: int = 31) -> None:
    if not isinstance(value, _INTEGERS) or not least <= value < 2**bits:
        raise InputError(f"{name} must be an integer from {least} to 2**{bits} - 1, not {value!r}")


def _vector(values: Vector, source: str) -> Vector:
    vector = np.asarray(values, np.float64)
    if vector.ndim != 1:
        raise InputError(f"{source} gave values of shape {vector.shape}; they must be a vector")
    vector.setflags(write=False)
    return vector


def _state(state: State, source: str) -> State:
    if not isinstance(state, State) or not isinstance(state.topology, _INTEGERS):
        raise InputError(f"{source} must give a State with an integer topology, not {state!r}")
    values = _vector(state.values, source)
    return state if values is state.values else State(state.topology, values)


def _aux(aux: Aux, source: str) -> Aux:
    if not isinstance(aux, Aux) or not isinstance(aux.choice, _INTEGERS):
        raise InputError(f"{source} must give an Aux with an integer choice, not {aux!r}")
    values = _vector(aux.values, source)
    return aux if values is aux.values else Aux(values, aux.choice)


def _logarithm(value: float, source: str, state: State) -> float:
    try:
        number = float(value)
    except (TypeError, ValueError):
        number = math.nan
    if not number < math.inf:
        raise InputError(f"{source} is {value} at {state}; it must be one finite number, or -inf")
    return number


class Callbacks:
    """One run's model, the generator of the chain that is running, and its counts of proposals."""

    def __init__(self, model: Model, rng: Generator) -> None:
        self.model = model
        self.rng = rng
        self.proposals: Counter[tuple[str, bool]] = Counter()  # by move, and whether it jumped
        self._updated_by: str | None = None  # the Gibbs update whose state is evaluated next

    def densities(self, state: State) -> tuple[float, float]:
        updated_by, self._updated_by = self._updated_by, None
        log_prior = _logarithm(self.model.log_prior(state), "log_prior", state)
        if log_prior > -math.inf:
            return log_prior, _logarithm(self.model.log_likelihood(state), "log_likelihood", state)
        if updated_by is not None:
            raise InputError(f"the Gibbs update {updated_by!r} left the prior's support: {state}")
        return log_prior, -math.inf

    def admit(self, state: State, source: str) -> State:
        """A read-only copy of a state, which must be in the support."""
        if isinstance(state, State):
            state = State(state.topology, np.array(state.values, np.float64))
        state = _state(state, source)
        if sum(self.densities(state)) == -math.inf:
            raise InputError(f"{source} is outside the support: the density is 0 at {state}")
        return state

    def plan(self, kernel: Kernel) -> tuple[Any, ...]:
        """The kernel as the engine reads it."""
        if isinstance(kernel, Move | Pair):
            kernel = Jumps(kernel)
        if isinstance(kernel, Jumps):
            return "jumps", [[CheckedMove(move, self) for move in group] for group in kernel.groups]
        if isinstance(kernel, Gibbs):
            return "gibbs", kernel.name, lambda state, beta: self._update(kernel, state, beta)
        if isinstance(kernel, InTurn | AtRandom):
            weights = kernel.weights if isinstance(kernel, AtRandom) else []
            return "composite", [self.plan(part) for part in kernel.kernels], weights
        raise InputError(f"expected a Move, Pair, Jumps, Gibbs, InTurn or AtRandom, not {kernel!r}")

    def jumping_share(self, name: str) -> float:
        """The share of a move's proposals that had another topology."""
        jumped = self.proposals[name, True]
        return jumped / max(jumped + self.proposals[name, False], 1)

    def _update(self, gibbs: Gibbs, state: State, beta: float) -> State:
        after = _state(gibbs.update(state, beta, self.rng), gibbs.name)
        self.proposals[gibbs.name, after.topology != state.topology] += 1
        self._updated_by = gibbs.name
        return after


class CheckedMove:
    """A move as the engine calls it."""

    def __init__(self, move: Move, run: Callbacks) -> None:
        self.name = move.name
        self._move, self._run = move, run
        self._draw, self._density, self._apply, self._jacobian = (
            f"the {part} of {move.name!r}"
            for part in ("draw", "log_density", "apply", "log Jacobian")
        )

    def weight(self, state: State) -> float:
        given = self._move.weight
        weight = float(given(state) if callable(given) else given)
        if not 0 <= weight < math.inf:
            raise InputError(f"the weight of {self.name!r} is {weight} at {state}")
        return weight

    def draw(self, state: State) -> Aux:
        return _aux(self._move.draw(state, self._run.rng), self._draw)

    def log_density(self, state: State, aux: Aux) -> float:
        return _logarithm(self._move.log_density(state, aux), self._density, state)

    def apply(self, state: State, aux: Aux) -> tuple[State, Aux, float]:
        image = self._move.apply(state, aux)
        if not isinstance(image, tuple) or len(image) != 3:
            raise InputError(f"{self._apply} must give (State, Aux, log Jacobian), not {image!r}")
        after = _state(image[0], self._apply)
        self._run.proposals[self.name, after.topology != state.topology] += 1
        return after, _aux(image[1], self._apply), _logarithm(image[2], self._jacobian, state)
