"""Stands between a user's functions and the engine, and checks all that they return."""

import math
from collections import defaultdict
from collections.abc import Iterable
from typing import Any, NoReturn

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from streetform._core import sampler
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


class Callbacks:
    """One run's model, the generator of the chain that is running, and its counts of proposals.

    The engine passes results that are plainly right, and brings the others to `as_*` or `refuse_*`.
    """

    state_type, aux_type = State, Aux

    def __init__(self, model: Model, rng: Generator) -> None:
        self.model = model
        self.rng = rng
        # By move: how many kept the topology, and how many changed it.
        self.proposals = defaultdict[str, NDArray[np.int64]](lambda: np.zeros(2, np.int64))
        self._updated: tuple[str, State] | None = None  # the last Gibbs update and its result

    @staticmethod
    def as_state(state: State, source: str) -> State:
        if not isinstance(state, State) or not isinstance(state.topology, _INTEGERS):
            raise InputError(f"{source} must give a State with an integer topology, not {state!r}")
        values = _vector(state.values, source)
        return state if values is state.values else State(state.topology, values)

    @staticmethod
    def as_aux(aux: Aux, source: str) -> Aux:
        if not isinstance(aux, Aux) or not isinstance(aux.choice, _INTEGERS):
            raise InputError(f"{source} must give an Aux with an integer choice, not {aux!r}")
        values = _vector(aux.values, source)
        return aux if values is aux.values else Aux(values, aux.choice)

    @staticmethod
    def as_logarithm(value: float, source: str, state: State) -> float:
        try:
            number = float(value)
        except (TypeError, ValueError):
            number = math.nan
        if not number < math.inf:
            raise InputError(
                f"{source} is {value} at {state}; it must be one finite number, or -inf"
            )
        return number

    @staticmethod
    def refuse_weight(weight: float, source: str, state: State) -> NoReturn:
        raise InputError(f"{source} is {weight} at {state}")

    @staticmethod
    def refuse_image(image: object, source: str) -> NoReturn:
        raise InputError(f"{source} must give (State, Aux, log Jacobian), not {image!r}")

    def outside_support(self, state: State) -> None:
        """A proposal may be there, but not the result of a Gibbs update."""
        if self._updated and self._updated[1] is state:
            name = self._updated[0]
            raise InputError(f"the Gibbs update {name!r} left the prior's support: {state}")

    def densities(self, state: State) -> tuple[float, float]:
        return sampler.densities(self, state)

    def admit(self, state: State, source: str) -> State:
        """A read-only copy of a state, which must be in the support."""
        if isinstance(state, State):
            state = State(state.topology, np.array(state.values, np.float64))
        state = self.as_state(state, source)
        if sum(self.densities(state)) == -math.inf:
            raise InputError(f"{source} is outside the support: the density is 0 at {state}")
        return state

    def checked(self, moves: Iterable[Move]) -> list[sampler.CheckedMove]:
        return [sampler.CheckedMove(move, self) for move in moves]

    def plan(self, kernel: Kernel) -> tuple[Any, ...]:
        """The kernel as the engine reads it."""
        if isinstance(kernel, Move | Pair):
            kernel = Jumps(kernel)
        if isinstance(kernel, Jumps):
            return "jumps", [self.checked(group) for group in kernel.groups]
        if isinstance(kernel, Gibbs):
            return "gibbs", kernel.name, lambda state, beta: self._update(kernel, state, beta)
        if isinstance(kernel, InTurn | AtRandom):
            weights = kernel.weights if isinstance(kernel, AtRandom) else []
            return "composite", [self.plan(part) for part in kernel.kernels], weights
        raise InputError(f"expected a Move, Pair, Jumps, Gibbs, InTurn or AtRandom, not {kernel!r}")

    def jumping_share(self, name: str) -> float:
        """The share of a move's proposals that had another topology."""
        kept, jumped = self.proposals[name].tolist()
        return float(jumped / max(kept + jumped, 1))

    def _update(self, gibbs: Gibbs, state: State, beta: float) -> State:
        after = self.as_state(gibbs.update(state, beta, self.rng), gibbs.name)
        self.proposals[gibbs.name][int(after.topology != state.topology)] += 1
        self._updated = gibbs.name, after
        return after
