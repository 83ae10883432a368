from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias, final

import numpy as np
from numpy.typing import NDArray

from streetform._core.mixture import Mixture

_Doubles: TypeAlias = NDArray[np.float64]
_Floats: TypeAlias = NDArray[np.float32]

MEMBERS: int
WINDOW: float

def zero_weights(members: int, /) -> dict[str, _Floats]: ...
def moves(samples: _Doubles, /) -> list[tuple[Move, int]]: ...

@final
class Move:
    name: str
    def weight(self, layout: _Doubles, /) -> float: ...
    def draw(self, layout: _Doubles, seed: int, /) -> tuple[int, _Doubles]: ...
    def log_density(self, layout: _Doubles, choice: int, values: _Doubles, /) -> float: ...
    def apply(
        self, layout: _Doubles, choice: int, values: _Doubles, /
    ) -> tuple[_Doubles, int, _Doubles, float]: ...

@final
class Scene:
    def __init__(
        self,
        cells: NDArray[np.int8],
        cell_positions: _Doubles,
        flow: _Doubles,
        flow_counts: _Doubles,
        tracks: _Doubles,
        track_counts: _Doubles,
        has_observer: bool,
        spread: float,
        /,
    ) -> None: ...

@final
class Weights:
    def __init__(self, blocks: Mapping[str, NDArray[Any]], /) -> None: ...
    def flow_odds(self, layout: _Doubles, points: _Doubles, counts: _Doubles, /) -> _Floats: ...
    def track_odds(self, layout: _Doubles, points: _Doubles, counts: _Doubles, /) -> _Floats: ...
    def lane_curves(self, layout: _Doubles, length: float, points: int, /) -> _Floats: ...

@final
class Prior:
    def __init__(
        self,
        count_probability: Sequence[float],
        angles: Sequence[Mixture],
        log_width: float,
        shared_deviation: float,
        own_deviation: float,
        /,
    ) -> None: ...

@final
class Posterior:
    def __init__(self, scene: Scene, prior: Prior, weights: Weights, /) -> None: ...
    def density(self, layout: _Doubles, /) -> tuple[float, float]: ...
    def contrast(self, truth: _Doubles, samples: _Doubles, /) -> dict[str, _Floats]: ...

@final
class Chains:
    def __init__(
        self, posterior: Posterior, count: int, seed: int, start: _Doubles | None, /
    ) -> None: ...
    def run(self, warmup: int, draws: int, thin: int, annealed_from: float, /) -> None: ...
    def adapt(self) -> None: ...
    def samples(self, draws: int, /) -> tuple[_Doubles, _Doubles, _Doubles]: ...
    @property
    def acceptance(self) -> dict[str, tuple[int, int]]: ...
    @property
    def arms_at_start(self) -> list[int]: ...
