"""A spinning LiDAR, and a segmenter that errs, driven along a simulated street."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from streetform.classes import ClassSet, load_classes
from streetform.errors import InputError
from streetform.frames import LidarScan
from streetform.simulation.scene import CLUTTER, GRADE, MOVING_CAR, Scene, car, transform, turned
from streetform.simulation.solids import Floats

# Lengths are in metres.
CORRIDOR_HALF_WIDTH = 11.0
CORRIDOR_HEIGHT = 5.0
MAX_RANGE = 25.0

_SCAN_SPACING = 2.8
_SENSOR_HEIGHT = 1.9
_LANE = 1.7  # From the middle of the road to the middle of a lane.
_ELEVATIONS = (-25.0, 30.0)  # degrees
_AZIMUTH_STEPS = 900
_PATCHES = (4, 36)  # Labels go wrong together within a cell of this grid of beams by azimuths.


@dataclass(frozen=True, eq=False)
class Drive:
    """Scans that are simulated one at a time, the same on every pass."""

    scene: Scene
    classes: ClassSet
    length: float
    seed: int
    beams: int
    range_noise: float
    wrong_labels: float

    def __len__(self) -> int:
        return math.floor(self.length / _SCAN_SPACING) + 1

    def __iter__(self) -> Iterator[LidarScan]:
        return (self._simulate(index)[0] for index in range(len(self)))

    def labelled_points(self) -> tuple[Floats, NDArray[np.int32], NDArray[np.int32]]:
        """Every measured point in the world, its id as the scans give it, and its true id."""
        scans, truth = zip(*map(self._simulate, range(len(self))), strict=True)
        return (
            np.concatenate([transform(scan.pose, scan.points) for scan in scans]),
            np.concatenate([scan.labels for scan in scans]),
            np.concatenate(truth),
        )

    def in_corridor(
        self, points: NDArray[np.floating], height: float = CORRIDOR_HEIGHT
    ) -> NDArray[np.bool_]:
        """Which world points (N, 3) are in the region that is scored.

        It runs along the drive, 11 m to each side of the road's middle, up to `height` above it.
        """
        x, y, z = self.scene.to_street(points).T
        inside = (x >= 0) & (x <= self.length) & (np.abs(y) <= CORRIDOR_HALF_WIDTH)
        return np.asarray(inside & (z - GRADE * x <= height))

    def _simulate(self, index: int) -> tuple[LidarScan, NDArray[np.int32]]:
        rng = np.random.default_rng([self.seed, 1, index])
        x = self.length / 2 + (index - (len(self) - 1) / 2) * _SCAN_SPACING
        position = [x, -_LANE + 0.3 * np.sin(x / 7), GRADE * x + _SENSOR_HEIGHT]
        street_from_sensor = turned(0.04 * np.cos(x / 7), position)

        elevation = np.radians(np.linspace(*_ELEVATIONS, self.beams))[:, None]
        azimuth = (np.arange(_AZIMUTH_STEPS) + rng.random()) * (2 * np.pi / _AZIMUTH_STEPS)
        flat = np.cos(elevation)
        axes = np.broadcast_arrays(
            flat * np.cos(azimuth), flat * np.sin(azimuth), np.sin(elevation)
        )
        directions = np.reshape(axes, (3, -1))
        ranges, truth = self.scene.cast(
            street_from_sensor[:3, 3],
            np.einsum("ij,jn->in", street_from_sensor[:3, :3], directions),
            MAX_RANGE,
            traffic=car(MOVING_CAR, self.length - x, _LANE),
        )

        hit = np.isfinite(ranges)
        measured = ranges[hit] + rng.normal(0, self.range_noise, hit.sum())
        scan = LidarScan(
            (directions[:, hit] * measured).T,
            self.scene.world_from_street @ street_from_sensor,
            labels=self._mislabel(truth, rng)[hit],
            name=f"simulated scan {index}",
        )
        return scan, truth[hit]

    def _mislabel(self, truth: NDArray[np.int32], rng: np.random.Generator) -> NDArray[np.int32]:
        """Turns the static ids, 1 to CLUTTER, into other static ids in random patches."""
        shifts = rng.integers(1, CLUTTER, _PATCHES) * (rng.random(_PATCHES) < self.wrong_labels)
        rows = np.arange(self.beams) * _PATCHES[0] // self.beams
        columns = np.arange(_AZIMUTH_STEPS) * _PATCHES[1] // _AZIMUTH_STEPS
        shifted = (truth - 1 + shifts[np.ix_(rows, columns)].ravel()) % CLUTTER + 1
        return np.where(truth == MOVING_CAR, truth, shifted).astype(np.int32)


def simulate_drive(
    length: float = 40.0,
    seed: int = 0,
    *,
    beams: int = 32,
    range_noise: float = 0.02,
    wrong_labels: float = 0.25,
) -> Drive:
    """A drive of `length` metres past buildings, trees, poles, parked cars and one oncoming car.

    There is a scan every 2.8 m. `range_noise` is a standard deviation in metres. `wrong_labels`
    is the share of static points that get another class; they come in patches.
    """
    for name, value, valid, rule in (
        ("length", length, 0 < length < math.inf, "positive"),
        ("seed", seed, seed >= 0, "zero or more"),
        ("beams", beams, beams >= 2, "at least 2"),
        ("range_noise", range_noise, 0 <= range_noise < math.inf, "zero or more"),
        ("wrong_labels", wrong_labels, 0 <= wrong_labels <= 1, "from 0 to 1"),
    ):
        if not valid:
            raise InputError(f"{name} must be {rule}, but is {value}")
    scene = Scene(-MAX_RANGE, length + MAX_RANGE, np.random.default_rng([seed, 0]))
    return Drive(scene, load_classes("urban"), length, seed, beams, range_noise, wrong_labels)
