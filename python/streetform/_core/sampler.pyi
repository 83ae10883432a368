from collections.abc import Callable, Sequence
from typing import Any, TypeVar

_State = TypeVar("_State")

def run(
    densities: Callable[[_State], tuple[float, float]],
    plan: tuple[Any, ...],
    start: Callable[[int], _State],
    record: Callable[[int, _State, float, float], None],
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
    densities: Callable[[_State], tuple[float, float]],
    group: Sequence[object],
    state: _State,
    aux: object,
    /,
) -> float: ...
