"""A spinning LiDAR, and a segmenter that errs, driven through a simulated town."""

import math
from dataclasses import dataclass, field
from functools import cached_property, lru_cache, partial
from typing import get_args

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from streetform.classes import ClassSet, load_classes
from streetform.errors import InputError
from streetform.frames import LidarScan
from streetform.io.source import FrameSource
from streetform.junction.layout import Layout
from streetform.simulation.roadside import CLUTTER, GRADE, MOVING_CAR, furnish
from streetform.simulation.scene import Scene, transform, turned
from streetform.simulation.solids import Floats
from streetform.simulation.town import SHORTEST_LOOP, Route, Town, plan_town
from streetform.simulation.traffic import LANE, SPEED, Traffic

# Lengths are in metres.
CORRIDOR_HALF_WIDTH = 11.0

_CORRIDOR_HEIGHT = 5.0
_MAX_RANGE = 25.0
_LONGEST = 100_000.0
_SCAN_SPACING = 2.8
_SENSOR_HEIGHT = 1.9
_ELEVATIONS = (-25.0, 30.0)  # degrees
_AZIMUTH_STEPS = 900
_PATCHES = (4, 36)  # Labels go wrong together within a cell of this grid of beams by azimuths.


@lru_cache(maxsize=2)
def _build(
    route: Route, length: float, seed: int, heading: float | None
) -> tuple[Town, Scene, Traffic]:
    """Each process builds the town once, so that a loader need not carry it."""
    rng = np.random.default_rng([seed, 0])
    angle, shift = rng.uniform(0.2, 0.45), rng.uniform(0, 1, 3).tolist()
    town = plan_town(route, length, rng)
    pose = turned(angle if heading is None else math.radians(heading), shift)
    return town, Scene(furnish(town, rng), pose), Traffic(town, length, rng)


@dataclass(frozen=True)
class _Recipe:
    """All that a scan depends on, apart from its index."""

    route: Route
    length: float
    seed: int
    heading: float | None
    beams: int
    range_noise: float
    wrong_labels: float

    def world(self) -> tuple[Town, Scene, Traffic]:
        return _build(self.route, self.length, self.seed, self.heading)

    def count(self) -> int:
        return math.floor(self.length / _SCAN_SPACING) + 1

    def scan(self, index: int) -> LidarScan:
        return self.simulate(index)[0]

    def simulate(self, index: int) -> tuple[LidarScan, NDArray[np.int32]]:
        """The scan, and its points' true ids."""
        town, scene, traffic = self.world()
        rng = np.random.default_rng([self.seed, 1, index])
        along = self.length / 2 + (index - (self.count() - 1) / 2) * _SCAN_SPACING
        place, direction = map(complex, town.way.at(along, LANE - 0.3 * np.sin(along / 7)))
        street_from_sensor = turned(
            float(np.angle(direction)) + 0.04 * np.cos(along / 7),
            [place.real, place.imag, GRADE * place.real + _SENSOR_HEIGHT],
        )

        elevation = np.radians(np.linspace(*_ELEVATIONS, self.beams))[:, None]
        azimuth = (np.arange(_AZIMUTH_STEPS) + rng.random()) * (2 * np.pi / _AZIMUTH_STEPS)
        flat = np.cos(elevation)
        axes = np.broadcast_arrays(
            flat * np.cos(azimuth), flat * np.sin(azimuth), np.sin(elevation)
        )
        directions = np.reshape(axes, (3, -1))
        ranges, truth = scene.cast(
            street_from_sensor[:3, 3],
            np.einsum("ij,jn->in", street_from_sensor[:3, :3], directions),
            _MAX_RANGE,
            traffic=traffic.solids(along / SPEED),
        )

        hit = np.isfinite(ranges)
        measured = ranges[hit] + rng.normal(0, self.range_noise, hit.sum())
        scan = LidarScan(
            (directions[:, hit] * measured).T,
            scene.world_from_street @ street_from_sensor,
            labels=self._mislabel(truth, rng)[hit],
            name=f"simulated scan {index}",
            time=along / SPEED,
        )
        return scan, truth[hit]

    def _mislabel(self, truth: NDArray[np.int32], rng: np.random.Generator) -> NDArray[np.int32]:
        """Turns the static ids, 1 to CLUTTER, into other static ids in random patches."""
        shifts = rng.integers(1, CLUTTER, _PATCHES) * (rng.random(_PATCHES) < self.wrong_labels)
        rows = np.arange(self.beams) * _PATCHES[0] // self.beams
        columns = np.arange(_AZIMUTH_STEPS) * _PATCHES[1] // _AZIMUTH_STEPS
        shifted = (truth - 1 + shifts[np.ix_(rows, columns)].ravel()) % CLUTTER + 1
        return np.where(truth == MOVING_CAR, truth, shifted).astype(np.int32)


@dataclass(frozen=True, eq=False)
class Drive(FrameSource):
    """Scans that are simulated one at a time, in any order or process, and the truth."""

    classes: ClassSet
    _recipe: _Recipe = field(kw_only=True)

    @property
    def length(self) -> float:
        return self._recipe.length

    @property
    def scene(self) -> Scene:
        return self._recipe.world()[1]

    @cached_property
    def junctions(self) -> list[Layout]:
        """In the world and in driving order; arms are numbered by their heading.

        The turns that are driven include the sensor's own.
        """
        town, scene, traffic = self._recipe.world()
        turn, shift = (complex(*scene.world_from_street[:2, column]) for column in (0, 3))
        layouts = []
        for arms, turns in zip(town.junctions, traffic.turns, strict=True):
            centre = arms[0].start * turn + shift
            headings = np.angle([arm.direction * turn for arm in arms], deg=True) % 360
            order = headings.argsort()
            number = order.argsort().tolist()
            layouts.append(
                Layout(
                    np.array([centre.real, centre.imag]),
                    headings[order],
                    np.array([arms[arm].width for arm in order]),
                    frozenset((number[a], number[b]) for a, b in turns),
                )
            )
        return layouts

    @cached_property
    def centre_line(self) -> Floats:
        """(N, 2) in the street's frame: the middle of each metre, and of one more at each end."""
        count = math.ceil(self.length)
        along = (np.arange(-1, count + 1) + 0.5) * (self.length / count)
        places, _ = self._recipe.world()[0].way.at(along)
        return np.column_stack([places.real, places.imag])

    def labelled_points(self) -> tuple[Floats, NDArray[np.int32], NDArray[np.int32]]:
        """Every measured point in the world, its id as the scans give it, and its true id."""
        scans, truth = zip(*map(self._recipe.simulate, range(len(self))), strict=True)
        return (
            np.concatenate([transform(scan.pose, scan.points) for scan in scans]),
            np.concatenate([scan.labels for scan in scans]),
            np.concatenate(truth),
        )

    def in_corridor(self, points: NDArray[np.floating]) -> NDArray[np.bool_]:
        """Which world points (N, 3) are in the region that is scored.

        It runs along the drive, 11 m to each side of the road's middle, up to 5 m above it.
        """
        street = self.scene.to_street(points)
        ends = int(self._recipe.route != "loop")
        line = self.centre_line if ends else self.centre_line[1:-1]
        _, nearest = KDTree(line).query(street[:, :2], distance_upper_bound=CORRIDOR_HALF_WIDTH)
        inside = (nearest >= ends) & (nearest < len(line) - ends)
        return np.asarray(inside & (street[:, 2] - GRADE * street[:, 0] <= _CORRIDOR_HEIGHT))


def simulate_drive(
    length: float = 40.0,
    seed: int = 0,
    *,
    route: Route = "street",
    heading: float | None = None,
    beams: int = 32,
    range_noise: float = 0.02,
    wrong_labels: float = 0.25,
) -> Drive:
    """A drive of `length` metres past buildings, trees, poles, parked cars and traffic.

    The `route` "street" has no junction. "straight" goes straight on at every junction, "turns"
    turns at most of them, and "loop" ends where it began. `heading` is the direction at the start,
    in degrees from x; by default the seed chooses it.

    There is a scan every 2.8 m. `range_noise` is a standard deviation in metres. `wrong_labels`
    is the share of static points that get another class; they come in patches.
    """
    for name, value, valid, rule in (
        ("length", length, 0 < length <= _LONGEST, f"positive and at most {_LONGEST:g}"),
        ("route", repr(route), route in get_args(Route), f"one of {', '.join(get_args(Route))}"),
        (
            "length",
            length,
            route != "loop" or length >= SHORTEST_LOOP,
            f"{SHORTEST_LOOP:g} or more for a loop",
        ),
        ("heading", heading, heading is None or math.isfinite(heading), "finite"),
        ("seed", seed, seed >= 0, "zero or more"),
        ("beams", beams, beams >= 2, "at least 2"),
        ("range_noise", range_noise, 0 <= range_noise < math.inf, "zero or more"),
        ("wrong_labels", wrong_labels, 0 <= wrong_labels <= 1, "from 0 to 1"),
    ):
        if not valid:
            raise InputError(f"{name} must be {rule}, but is {value}")
    recipe = _Recipe(route, length, seed, heading, beams, range_noise, wrong_labels)
    loaders = [partial(recipe.scan, index) for index in range(recipe.count())]
    return Drive(loaders, load_classes("urban"), _recipe=recipe)
