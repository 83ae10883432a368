from collections.abc import Callable, Sequence
from typing import Any, Literal, TypeAlias, final

import numpy as np
from numpy.typing import NDArray

_Watch: TypeAlias = Callable[[float], None] | None
_Bytes: TypeAlias = NDArray[np.uint8]
_Floats: TypeAlias = NDArray[np.float32]
_Ints: TypeAlias = NDArray[np.int32]
_Cost: TypeAlias = tuple[Sequence[float], _Floats, _Floats]
_Prior: TypeAlias = tuple[Sequence[_Cost], _Ints]

BRICK_SIDE: int
LONGEST_RAY: float
MAX_LABELS: int
MEASUREMENT_FLOATS: int
MOVING: int
SKY: int

def instruction_set() -> str: ...
def threads() -> int: ...
def set_threads(count: int, /) -> None: ...
def trim_memory() -> None: ...
def keep_memory(more_bytes: int, /) -> None: ...
def support(cost: _Cost, normals: _Floats, /) -> _Floats: ...
def project(cost: _Cost, point: Sequence[float], /) -> list[float]: ...
def solve_plain(
    unary: NDArray[Any], table: _Prior, target: float, most_steps: int = ..., /
) -> tuple[float, int]: ...
def solve(
    unary: NDArray[Any], table: _Prior, gap: float | None, memory: float, watch: _Watch, /
) -> Solution: ...

@final
class Solution:
    energy: float
    lower_bound: float
    floor: float
    steps: int
    convergence: list[list[float]]
    bytes_to_certify: float
    stop: Literal["settled", "unsettled", "certified", "stalled", "memory"]
    def indicator(self) -> _Floats: ...
    def labels(self) -> _Bytes: ...

@final
class Region:
    def voxels(self, within: Sequence[int], /) -> int: ...

@final
class Evidence:
    bytes: int
    def __init__(self, voxel_size: float, /) -> None: ...
    def add(
        self,
        ends: _Floats,
        intrinsics: NDArray[np.float64] | None,
        labels: _Bytes,
        support: _Floats | None,
        colors: _Bytes | None,
        confidence: _Floats | None,
        grid_from_sensor: NDArray[np.float64],
        /,
    ) -> dict[str, int]: ...
    def merge(
        self, voxels: _Ints, values: _Floats, bricks: _Ints, passes: NDArray[np.uint16], /
    ) -> None: ...
    def arrays(self) -> tuple[_Ints, _Floats, _Ints, NDArray[np.uint16]]: ...
    def region(self, window: Sequence[int], /) -> Region: ...
    def energy(self, region: Region, table: _Prior, labels: _Bytes, /) -> float: ...
    def label(
        self, region: Region, table: _Prior, bricks: _Ints, labels: _Bytes, watch: _Watch, /
    ) -> tuple[_Ints, _Bytes, _Bytes, _Bytes, NDArray[np.float64]]: ...

@final
class Grid:
    def __init__(self, bricks: _Ints, /) -> None: ...
    def locate(self, voxels: _Ints, /) -> NDArray[np.int64]: ...

def surface(
    parts: Sequence[tuple[_Ints, _Bytes, _Bytes]],
    measured_voxels: _Ints,
    measurements: _Floats,
    world_from_voxels: NDArray[np.float64],
    ids: _Ints,
    palette: _Bytes,
    image_colors: bool,
    only: int | None,
    tile: Sequence[int],
    window: Sequence[int],
    watch: _Watch,
    /,
) -> tuple[Any, ...]: ...

@final
class Clusters:
    side: float
    size: int
    areas: list[float]
    def __init__(
        self, rotation: Sequence[Sequence[float]], side: float, slender: Sequence[bool], /
    ) -> None: ...
    def add(
        self, vertices: NDArray[np.float64], groups: _Bytes, colors: _Bytes | None, faces: _Ints, /
    ) -> None: ...
    def coarsen(self, doublings: int, /) -> None: ...
    def result(self) -> tuple[NDArray[np.float64], _Bytes, _Ints, _Bytes]: ...
