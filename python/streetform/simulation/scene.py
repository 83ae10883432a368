"""Analytic solids on sloping ground: the distance to them, rays against them, points on them.

In the street's own frame z is up and the drive starts along x. That frame is turned and shifted in
the world, so that no surface lines up with a voxel grid.
"""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from streetform.simulation.roadside import GRADE, GROUND
from streetform.simulation.solids import Floats, Solid

_STRIP = 8.0  # Points are sorted into strips of so many metres of x, and by y within each.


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
    """Everything that stands still."""

    def __init__(self, solids: Iterable[Solid], world_from_street: Floats) -> None:
        self.world_from_street = world_from_street
        self.solids = list(solids)
        self._centres = np.array([solid.centre[:2] for solid in self.solids])
        self._extents = np.array([solid.half_size @ np.abs(solid.axes) for solid in self.solids])
        self._largest = np.linalg.norm(self._extents[:, :2], axis=1).max()
        self._tree = KDTree(self._centres)

    def to_street(self, points: NDArray[np.floating]) -> Floats:
        """World points (N, 3) in the street's frame."""
        return transform(np.linalg.inv(self.world_from_street), points)

    def nearest(self, points: NDArray[np.floating]) -> tuple[Floats, NDArray[np.int32]]:
        """The signed distance from world points (N, 3) to the surface, and its class id.

        It is exact in free space. Inside, it is minus the depth in the solid that holds the point
        most deeply.
        """
        street = self.to_street(points)
        span = 2 * np.abs(street[:, 1]).max(initial=0) + 1
        keys = np.floor(street[:, 0] / _STRIP) * span + street[:, 1]
        order = np.argsort(keys)
        keys = keys[order]
        columns = np.ascontiguousarray(street[order].T)
        distance = (columns[2] - GRADE * columns[0]) / np.hypot(1, GRADE)
        labels = np.full(len(distance), GROUND, np.int32)
        reach = distance.max(initial=0)  # A solid further than the ground cannot be the nearest.
        margins = self._extents[:, :2] + reach
        boxes = zip(self.solids, self._centres - margins, self._centres + margins, strict=True)
        for solid, low, high in boxes:
            strips = np.arange(low[0] // _STRIP, high[0] // _STRIP + 1)[:, None]
            bounds = keys.searchsorted(
                strips * span + np.clip([low[1], high[1]], -span / 2, span / 2)
            )
            for near in (slice(first, end) for first, end in bounds if first < end):
                to_solid = solid.distance(columns[:, near])
                labels[near][to_solid < distance[near]] = solid.label
                np.minimum(distance[near], to_solid, out=distance[near])
        restore = np.empty_like(order)
        restore[order] = np.arange(len(order))
        return distance[restore], labels[restore]

    def cast(
        self, origin: Floats, directions: Floats, max_range: float, traffic: Iterable[Solid]
    ) -> tuple[Floats, NDArray[np.int32]]:
        """Range (inf past `max_range`) and class id for unit rays (3, N) in the street's frame."""
        descent = GRADE * directions[0] - directions[2]
        ranges = (origin[2] - GRADE * origin[0]) / np.maximum(descent, 1e-12)
        labels = np.full(len(ranges), GROUND, np.int32)
        for solid in (*self._around(origin[None, :2], max_range), *traffic):
            if solid.distance(origin[:, None])[0] > max_range:
                continue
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
        self, places: Floats, reach: float, density: float, rng: np.random.Generator
    ) -> tuple[Floats, NDArray[np.int32]]:
        """World points and class ids on the surface that borders free space, `density` per m².

        They cover at least all within `reach` of `places` (N, 2) in the street's frame.
        """
        around = np.indices((3, 3)).reshape(2, -1).T - 1
        cells = np.unique((places[:, None] // reach + around).reshape(-1, 2), axis=0)
        within = rng.random((len(cells), round(reach**2 * density), 2))
        x, y = ((cells[:, None] + within) * reach).reshape(-1, 2).T
        parts = [solid.sample(density, rng) for solid in self._around(places, reach)]
        points = transform(self.world_from_street, np.hstack([[x, y, GRADE * x], *parts]).T)
        distance, labels = self.nearest(points)
        exposed = distance > -1e-6
        return points[exposed], labels[exposed]

    def _around(self, places: Floats, reach: float) -> list[Solid]:
        found = self._tree.query_ball_point(places, reach + self._largest)
        return [self.solids[index] for index in sorted(set().union(*found))]
