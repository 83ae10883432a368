"""What a surface between two labels costs, by its direction. z is up."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from itertools import combinations

from streetform.errors import InputError

MAX_LABELS = 64

# The solver squares costs in single precision, which ends at 3e38.
_LARGEST_COST = 1e18


@dataclass(frozen=True)
class Shape:
    """A unit of area with normal n costs `cost` plus the Wulff shape's support function at n."""

    cost: float

    def __post_init__(self) -> None:
        for field in fields(self):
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


class SurfacePrior:
    """A shape for each pair of labels. The first label is free space.

    A key of `pairs` is (below, above); the order matters only to a `Cap`. Pairs that are not
    listed get `default`, with the earlier label below. The costs need not obey the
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
            if not isinstance(shape, Isotropic | Segment | Cap):
                raise InputError(f"{shape!r} is not an Isotropic, a Segment or a Cap")

    def all_pairs(self) -> dict[tuple[str, str], Shape]:
        """`pairs`, with `default` written out for the pairs that it stands for."""
        rest = (pair for pair in combinations(self.labels, 2) if pair[::-1] not in self.pairs)
        return dict.fromkeys(rest, self.default) | self.pairs

    def __eq__(self, other: object) -> bool:
        return isinstance(other, SurfacePrior) and vars(self) == vars(other)

    def __repr__(self) -> str:
        return f"SurfacePrior({list(self.labels)}, pairs={self.pairs}, default={self.default})"
