"""A street of analytic solids on sloping ground, labelled with the ids of the urban class set.

In the street's own frame x runs along the road, y to its left and z up. That frame is turned and
shifted in the world, so that no surface lines up with a voxel grid.
"""

from bisect import bisect_left
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from streetform.simulation.solids import Ball, Box, Floats, Post, Solid

GROUND, BUILDING, VEGETATION, CLUTTER, MOVING_CAR = 1, 2, 3, 4, 5
GRADE = 0.015  # The ground is the plane z = GRADE * x.

_FOOTING = 0.3  # How far solids reach into the ground, in metres.


def turned(heading: float, position: Sequence[float]) -> Floats:
    """The 4x4 pose at `position` that is turned by `heading` radians about z."""
    pose = np.eye(4)
    pose[:2, :2] = [[np.cos(heading), -np.sin(heading)], [np.sin(heading), np.cos(heading)]]
    pose[:3, 3] = position
    return pose


def transform(pose: NDArray[np.floating], points: NDArray[np.floating]) -> Floats:
    """Applies a 4x4 pose to points (N, 3)."""
    return np.asarray(np.einsum("ij,nj->ni", pose[:3, :3], points) + pose[:3, 3], np.float64)


class Scene:
    """Everything that stands still, from `start` to `end` metres along the road."""

    def __init__(self, start: float, end: float, rng: np.random.Generator) -> None:
        self.world_from_street = turned(rng.uniform(0.2, 0.45), rng.uniform(0, 1, 3).tolist())
        rows = (_buildings, _trees_and_poles, _parked_cars)
        solids = [solid for side in (-1, 1) for row in rows for solid in row(start, end, side, rng)]
        self.solids = sorted(solids, key=_along)
        self._longest = max(solid.half_size[0] for solid in solids)

    def to_street(self, points: NDArray[np.floating]) -> Floats:
        """World points (N, 3) in the street's frame."""
        return transform(np.linalg.inv(self.world_from_street), points)

    def nearest(self, points: NDArray[np.floating]) -> tuple[Floats, NDArray[np.int32]]:
        """The signed distance from world points (N, 3) to the surface, and its class id.

        It is exact in free space. Inside, it is minus the depth in the solid that holds the point
        most deeply.
        """
        street = self.to_street(points)
        order = np.argsort(street[:, 0])
        columns = np.ascontiguousarray(street[order].T)
        distance = (columns[2] - GRADE * columns[0]) / np.hypot(1, GRADE)
        labels = np.full(len(distance), GROUND, np.int32)
        reach = distance.max(initial=0)  # A solid further than the ground cannot be the nearest.
        for solid in self.solids:
            margin = np.array([-1, 1]) * (solid.half_size[0] + reach)
            near = slice(*np.searchsorted(columns[0], _along(solid) + margin))
            to_solid = solid.distance(columns[:, near])
            labels[near][to_solid < distance[near]] = solid.label
            np.minimum(distance[near], to_solid, out=distance[near])
        restore = np.empty_like(order)
        restore[order] = np.arange(len(order))
        return distance[restore], labels[restore]

    def cast(
        self, origin: Floats, directions: Floats, max_range: float, traffic: Sequence[Solid]
    ) -> tuple[Floats, NDArray[np.int32]]:
        """Range (inf past `max_range`) and class id for unit rays (3, N) in the street's frame."""
        descent = GRADE * directions[0] - directions[2]
        ranges = (origin[2] - GRADE * origin[0]) / np.maximum(descent, 1e-12)
        labels = np.full(len(ranges), GROUND, np.int32)
        for solid in (*self._between(origin[0] - max_range, origin[0] + max_range), *traffic):
            # Only the rays that meet the solid's bounding sphere are worth an exact test.
            offset = np.subtract(solid.centre, origin)
            tangent_squared = offset @ offset - np.square(solid.half_size).sum()
            least = np.sqrt(tangent_squared) if tangent_squared > 0 else -np.inf
            rays = np.flatnonzero(np.einsum("i,in->n", offset, directions) >= least)
            hits = solid.hit(origin[:, None], directions.take(rays, axis=1))
            closer = hits < ranges[rays]
            ranges[rays[closer]], labels[rays[closer]] = hits[closer], solid.label
        return np.where(ranges <= max_range, ranges, np.inf), labels

    def sample(
        self, length: float, half_width: float, density: float, rng: np.random.Generator
    ) -> tuple[Floats, NDArray[np.int32]]:
        """World points and class ids on the surface that borders free space, `density` per m².

        They cover at least the first `length` metres of the road, to `half_width` on each side.
        """
        count = round(2 * half_width * length * density)
        x, y = rng.uniform(0, length, count), rng.uniform(-half_width, half_width, count)
        parts = [solid.sample(density, rng) for solid in self._between(0, length)]
        points = transform(self.world_from_street, np.hstack([[x, y, GRADE * x], *parts]).T)
        distance, labels = self.nearest(points)
        exposed = distance > -1e-6
        return points[exposed], labels[exposed]

    def _between(self, start: float, end: float) -> list[Solid]:
        first = bisect_left(self.solids, start - self._longest, key=_along)
        return self.solids[first : bisect_left(self.solids, end + self._longest, key=_along)]


def car(label: int, x: float, y: float) -> list[Solid]:
    """A body and a cabin."""
    return [
        _standing(Box, label, x, y, 4.3, 1.8, 0.9),
        _standing(Box, label, x - 0.2, y, 2.3, 1.6, 1.5),
    ]


def _along(solid: Solid) -> float:
    return solid.centre[0]


def _standing(
    kind: type[Solid], label: int, x: float, y: float, length: float, width: float, height: float
) -> Solid:
    centre = (x, y, GRADE * x + (height - _FOOTING) / 2)
    return kind(label, centre, (length / 2, width / 2, (height + _FOOTING) / 2))


def _buildings(x: float, end: float, side: int, rng: np.random.Generator) -> Iterator[Solid]:
    while x < end:
        length, depth, height = rng.uniform(8, 14), rng.uniform(7, 10), rng.uniform(5.5, 8.5)
        y = side * (rng.uniform(8.5, 10) + depth / 2)
        yield _standing(Box, BUILDING, x + length / 2, y, length, depth, height)
        x += length + rng.uniform(2.5, 5)


def _trees_and_poles(x: float, end: float, side: int, rng: np.random.Generator) -> Iterator[Solid]:
    while x < end:
        y, radius, height = side * rng.uniform(6.3, 6.7), rng.uniform(1.2, 1.7), rng.uniform(3.6, 4)
        yield _standing(Post, VEGETATION, x, y, 0.44, 0.44, height)
        yield Ball(VEGETATION, (x, y, GRADE * x + height), (radius, radius, radius))
        step = rng.uniform(10, 15)
        yield _standing(Post, CLUTTER, x + step / 2, side * 6.1, 0.24, 0.24, 4.5)
        x += step


def _parked_cars(x: float, end: float, side: int, rng: np.random.Generator) -> Iterator[Solid]:
    while x < end:
        yield from car(CLUTTER, x, side * rng.uniform(4.3, 4.7))
        x += rng.uniform(6, 14)
