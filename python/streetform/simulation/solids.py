"""The analytic solids that a simulated street is made of. Points are the columns of (3, N)."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Solid(ABC):
    """A convex solid that fills the box `centre` ± `half_size` along `axes`, as far as it can."""

    label: int
    centre: tuple[float, float, float]
    half_size: tuple[float, float, float]
    axes: Floats = field(default_factory=lambda: np.eye(3))
    """The rows are its own x, y and z."""

    def distance(self, points: Floats) -> Floats:
        """To the surface; negative inside."""
        return self._distance(self.axes @ (points - _column(self.centre)))

    def hit(self, origin: Floats, directions: Floats) -> Floats:
        """How far each unit ray from `origin`, outside, goes before it enters; inf for a miss."""
        with np.errstate(divide="ignore", invalid="ignore"):
            start = self.axes @ (origin - _column(self.centre))
            enter, leave = self._span(start, self.axes @ directions)
        return np.where((enter > 0) & (enter <= leave), enter, np.inf)

    def sample(self, density: float, rng: np.random.Generator) -> Floats:
        """Uniform random points on the surface, `density` to the square metre."""
        return self.axes.T @ self._sample(density, rng) + _column(self.centre)

    @abstractmethod
    def _distance(self, points: Floats) -> Floats: ...

    @abstractmethod
    def _span(self, origin: Floats, directions: Floats) -> tuple[Floats, Floats]: ...

    @abstractmethod
    def _sample(self, density: float, rng: np.random.Generator) -> Floats: ...


class Box(Solid):
    def _distance(self, points: Floats) -> Floats:
        return _corner_distance(np.abs(points) - _column(self.half_size))

    def _span(self, origin: Floats, directions: Floats) -> tuple[Floats, Floats]:
        enter, leave = _slab_span(origin, directions, _column(self.half_size))
        return enter.max(axis=0), leave.min(axis=0)

    def _sample(self, density: float, rng: np.random.Generator) -> Floats:
        half, sides = _column(self.half_size), []
        for axis in range(3):
            count = round(8 * half.prod() / self.half_size[axis] * density)
            points = rng.uniform(-1, 1, (3, count))
            points[axis] = np.sign(points[axis])
            sides.append(points * half)
        return np.hstack(sides)


class Ball(Solid):
    """Its radius is `half_size[0]`."""

    def _distance(self, points: Floats) -> Floats:
        return _length(points) - self.half_size[0]

    def _span(self, origin: Floats, directions: Floats) -> tuple[Floats, Floats]:
        return _round_span(origin, directions, self.half_size[0])

    def _sample(self, density: float, rng: np.random.Generator) -> Floats:
        radius = self.half_size[0]
        points = rng.normal(size=(3, round(4 * np.pi * radius**2 * density)))
        return points * (radius / _length(points))


class Post(Solid):
    """An upright cylinder of radius `half_size[0]`."""

    def _distance(self, points: Floats) -> Floats:
        radius, _, half_height = self.half_size
        return _corner_distance(
            np.stack([_length(points[:2]) - radius, np.abs(points[2]) - half_height])
        )

    def _span(self, origin: Floats, directions: Floats) -> tuple[Floats, Floats]:
        radius, _, half_height = self.half_size
        side = _round_span(origin[:2], directions[:2], radius)
        ends = _slab_span(origin[2], directions[2], half_height)
        return np.maximum(side[0], ends[0]), np.minimum(side[1], ends[1])

    def _sample(self, density: float, rng: np.random.Generator) -> Floats:
        radius, _, half_height = self.half_size
        # Each end has the area of a piece of the side that is half a radius long.
        reach = half_height + radius / 2
        count = round(4 * np.pi * radius * reach * density)
        angle, z = rng.uniform(0, 2 * np.pi, count), rng.uniform(-reach, reach, count)
        out = radius * np.sqrt(np.minimum((reach - np.abs(z)) * 2 / radius, 1))
        return np.stack(
            [out * np.cos(angle), out * np.sin(angle), z.clip(-half_height, half_height)]
        )


def _column(values: tuple[float, float, float]) -> Floats:
    return np.array(values, np.float64)[:, None]


def _length(vectors: Floats) -> Floats:
    return np.asarray(np.sqrt((vectors * vectors).sum(axis=0)))


def _corner_distance(excess: Floats) -> Floats:
    """The signed distance to the set where every row of `excess` is at most zero."""
    return np.asarray(_length(np.maximum(excess, 0)) + np.minimum(excess.max(axis=0), 0))


def _slab_span(origin: Floats, directions: Floats, half: Floats | float) -> tuple[Floats, Floats]:
    first, second = (-half - origin) / directions, (half - origin) / directions
    return np.minimum(first, second), np.maximum(first, second)


def _round_span(origin: Floats, directions: Floats, radius: float) -> tuple[Floats, Floats]:
    """The roots t of |origin + t directions| = radius; NaN if there are none."""
    a, b = (directions * directions).sum(axis=0), (origin * directions).sum(axis=0)
    root = np.sqrt(b * b - a * ((origin * origin).sum() - radius**2))
    return (-b - root) / a, (-b + root) / a
