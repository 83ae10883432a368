from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

from numpy.random import Generator

from streetform.sampling.callbacks import Callbacks
from streetform.sampling.model import State
from streetform.sampling.moves import Aux, Move

_Functions: TypeAlias = tuple[
    Callable[[State, Generator], Aux],
    Callable[[State, Aux], float],
    Callable[[State, Aux], tuple[State, Aux, float]],
    Callable[[State], float],
]

class CheckedMove:
    def __init__(self, move: Move, callbacks: Callbacks, /) -> None: ...
    @property
    def name(self) -> str: ...
    def weight(self, state: State, /) -> float: ...
    def draw(self, state: State, /) -> Aux: ...
    def log_density(self, state: State, aux: Aux, /) -> float: ...
    def apply(self, state: State, aux: Aux, /) -> tuple[State, Aux, float]: ...

def densities(callbacks: Callbacks, state: State, /) -> tuple[float, float]: ...
def construct_natively(named_pair: type[State | Aux], /) -> None: ...
def random_walk(scale: float, /) -> _Functions: ...
def birth_and_death(
    low: Sequence[float], high: Sequence[float], fewest: int, most: int, ordered: bool, /
) -> tuple[_Functions, _Functions]: ...
def run(
    callbacks: Callbacks,
    plan: tuple[Any, ...],
    start: Callable[[int], State],
    record: Callable[[int, State, float, float], None],
    chains: int,
    warmup: int,
    draws: int,
    thin: int,
    seed: int,
    betas: Sequence[float],
    progress: Callable[[float], None] | None,
    /,
) -> tuple[list[tuple[str, int, int]], tuple[int, int]]: ...
def log_ratio(
    callbacks: Callbacks, group: Sequence[CheckedMove], state: State, aux: Aux, /
) -> float: ...
