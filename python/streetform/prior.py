"""What a surface between two labels costs, by its direction. z is up."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from streetform import _core
from streetform.errors import InputError

MAX_LABELS = _core.MAX_LABELS
MAX_VERTICES = 256

# The solver squares costs in single precision, which ends at 3e38.
_LARGEST_COST = 1e18


@dataclass(frozen=True)
class Shape:
    """A unit of area with normal n costs `cost` plus the Wulff shape's support function at n."""

    cost: float

    def __post_init__(self) -> None:
        for field in (field for field in fields(self) if field.type == "float"):
            value = getattr(self, field.name)
            what = f"{type(self).__name__}: {field.name}"
            try:
                finite = math.isfinite(value)
            except (TypeError, OverflowError):
                finite = False
            if not (finite and value >= 0):
                raise InputError(f"{what} must be finite and not negative, but is {value!r}")
            if float(value) > _LARGEST_COST:
                raise InputError(f"{what} must be at most {_LARGEST_COST:g}, but is {value:g}")
            # A NumPy scalar could not be saved as JSON.
            object.__setattr__(self, field.name, float(value))

    def support(self, normals: ArrayLike) -> NDArray[np.float64]:
        """The Wulff shape's support function at each of `normals`, (..., 3), without `cost`."""
        from streetform.volume.costs import pair_cost

        points = np.asarray(normals, np.float32)
        numbers, faces, edges = pair_cost(self)
        values = _core.support(((0, *numbers[1:]), faces, edges), points.reshape(-1, 3))
        return values.astype(np.float64).reshape(points.shape[:-1])


@dataclass(frozen=True)
class Isotropic(Shape):
    """The same cost in every direction."""


@dataclass(frozen=True)
class Segment(Shape):
    """Favours walls: adds `half_length` * |n_z|."""

    half_length: float


@dataclass(frozen=True)
class Cap(Shape):
    """Favours the pair's second label lying on top of its first.

    Adds `height` for that surface, and up to `radius` for a steep or overhanging one.
    """

    radius: float
    height: float

    def __post_init__(self) -> None:
        super().__post_init__()
        if not 0 < self.height <= self.radius:
            raise InputError(
                f"Cap: needs 0 < height <= radius, but height is {self.height} "
                f"and radius is {self.radius}"
            )
        if self.height * _LARGEST_COST**2 < max(self.radius**2, 1):
            raise InputError(f"Cap: a height of {self.height:g} is too small for single precision")


@dataclass(frozen=True)
class Polytope(Shape):
    """Any convex shape: adds the largest v . n over `vertices`, whose hull must hold the origin.

    n points from the pair's first label into its second. A face of the hull favours surfaces
    parallel to it, and the more the nearer it is to the origin.
    """

    vertices: Sequence[Sequence[float]]

    def __post_init__(self) -> None:
        super().__post_init__()
        try:
            points = np.array(self.vertices, np.float64)
        except (TypeError, ValueError):
            points = np.empty(0)
        if points.ndim != 2 or points.shape[1] != 3 or not 2 <= len(points) <= MAX_VERTICES:
            raise InputError(f"Polytope: vertices must be 2 to {MAX_VERTICES} points [x, y, z]")
        size = np.abs(points).max()
        if not 1e-6 <= size <= 1e6:
            raise InputError(f"Polytope: its size must be from 1e-6 to 1e6, but is {size:g}")
        if self.hull(points).equations[:, 3].max() > 1e-6 * size:
            raise InputError(
                "Polytope: the origin must lie within the vertices' hull, or some surfaces would "
                "cost less than nothing"
            )
        object.__setattr__(self, "vertices", tuple(map(tuple, points.tolist())))

    @staticmethod
    def hull(points: NDArray[np.float64]) -> Any:
        """SciPy's convex hull. A flat shape gets a thickness too small to matter."""
        from scipy.spatial import ConvexHull

        size = np.abs(points).max()
        for direction in np.linalg.svd(points - points.mean(axis=0))[2]:
            if np.ptp(points @ direction) < 1e-7 * size:
                points = np.vstack([points + side * size * direction for side in (-1e-7, 1e-7)])
        return ConvexHull(points)


class SurfacePrior:
    """A shape for each pair of labels. The first label is free space.

    A key of `pairs` is (below, above); the order matters only to a `Cap` or a `Polytope`. Pairs
    that are not listed get `default`, with the earlier label below. The costs need not obey the
    triangle inequality.
    """

    def __init__(
        self,
        labels: Sequence[str],
        pairs: Mapping[tuple[str, str], Shape] | None = None,
        default: Shape = Isotropic(cost=1.0),
    ) -> None:
        if not isinstance(labels, Iterable) or isinstance(labels, set | frozenset):
            raise InputError(f"a prior needs its labels in a list, not {type(labels).__name__}")
        self.labels = tuple(labels)
        try:
            self.pairs = dict(pairs or {})
        except (TypeError, ValueError) as error:
            raise InputError(
                f"pairs must map (below, above) to a shape, but is {pairs!r}; "
                "give a shape for all pairs as default="
            ) from error
        self.default = default
        if isinstance(labels, str) or not 2 <= len(self.labels) <= MAX_LABELS:
            raise InputError(f"a prior needs a list of 2 to {MAX_LABELS} labels")
        if repeated := sorted({name for name in self.labels if self.labels.count(name) > 1}):
            raise InputError(f"labels are listed twice: {repeated}")
        for pair in self.pairs:
            is_pair = isinstance(pair, tuple) and len(pair) == 2 and pair[0] != pair[1]
            if not is_pair or not set(pair) <= set(self.labels):
                raise InputError(f"{pair!r} is not a pair of two of the labels {list(self.labels)}")
            if pair[::-1] in self.pairs:
                raise InputError(f"the pair {pair} is given in both orders; keep one")
        for shape in (default, *self.pairs.values()):
            if not isinstance(shape, Isotropic | Segment | Cap | Polytope):
                raise InputError(f"{shape!r} is not an Isotropic, a Segment, a Cap or a Polytope")

    def all_pairs(self) -> dict[tuple[str, str], Shape]:
        """`pairs`, with `default` written out for the pairs that it stands for."""
        rest = (pair for pair in combinations(self.labels, 2) if pair[::-1] not in self.pairs)
        return dict.fromkeys(rest, self.default) | self.pairs

    def __eq__(self, other: object) -> bool:
        return isinstance(other, SurfacePrior) and vars(self) == vars(other)

    def __repr__(self) -> str:
        return f"SurfacePrior({list(self.labels)}, pairs={self.pairs}, default={self.default})"
