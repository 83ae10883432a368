"""Tells scans in the sensor's frame from scans that the poses were already applied to."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from streetform.errors import InputError
from streetform.io.options import ReadOptions
from streetform.io.scans.cloud import Cloud
from streetform.io.scans.placing import PlacedScan, has_sweep, with_sweeps
from streetform.io.trajectory import Trajectory

_POINTS = 20_000  # of each sampled scan
_STEP = 0.5  # metres between the two scans of a pair
_LEVER = 5  # metres; makes a distance of a turn
_NEARBY = 30  # metres
_CLEARLY_NEARER = 3
_BETTER = 0.9
_SAME_PLACE = 0.01  # metres
_COARSEST = 0.02  # metres
_FARTHEST = 10_000  # metres, of a scan's median point

_Floats = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Sample:
    scan: PlacedScan
    cloud: Cloud
    points: _Floats
    """Some of the finite ones."""

    def ranges(self, in_world: bool) -> _Floats:
        with np.errstate(over="ignore"):
            offsets = self.points - in_world * self.scan.pose[:3, 3]
            return np.asarray(np.linalg.norm(offsets, axis=1), np.float64)

    def placed(self, in_world: bool) -> _Floats:
        pose = self.scan.pose
        return self.points if in_world else self.points @ pose[:3, :3].T + pose[:3, 3]


def settle(
    scans: list[PlacedScan],
    trajectory: Trajectory | None,
    mount: _Floats,
    options: ReadOptions,
    *,
    usually_in_world: bool = False,
) -> tuple[list[PlacedScan], list[Sample], list[str]]:
    """The scans, set to leave the world's frame or to be deskewed as a few samples show; and notes.

    `trajectory` is given if it is on the scans' clock.
    """
    samples = _sample(scans)
    if _are_in_world(samples, options.points_frame, usually_in_world):
        note = "the points are taken to be in the world's frame; the poses only place the sensor"
        return [replace(scan, in_world=True) for scan in scans], samples, [note]
    if not options.deskew or not any(has_sweep(sample.cloud) for sample in samples):
        return scans, samples, []
    if trajectory is None:
        return scans, samples, ["the scans are not deskewed: no poses are on their clock"]
    note = "the scans are deskewed by their points' times; add --no-deskew if they already were"
    return with_sweeps(scans, trajectory, mount, options.max_gap), samples, [note]


def _sample(scans: Sequence[PlacedScan]) -> list[Sample]:
    """The first scan and the one farthest from it, each with the next that is a step away."""
    posed = [scan for scan in scans if (np.abs(scan.pose) < 1e12).all()]
    if not posed:
        return []
    places = np.array([scan.pose[:3] for scan in posed]) * (_LEVER, _LEVER, _LEVER, 1)
    chosen = set()
    for anchor in (0, int(np.linalg.norm(places - places[0], axis=(1, 2)).argmax())):
        steps = np.linalg.norm(places - places[anchor], axis=(1, 2))
        moved = np.flatnonzero(steps >= min(_STEP, steps.max()))
        chosen |= {anchor, int(moved[np.abs(moved - anchor).argmin()])}
    samples = []
    for index in sorted(chosen):
        cloud = posed[index].read()
        points = cloud.points[:: len(cloud.points) // _POINTS + 1]
        if len(points := points[(np.abs(points) < 1e12).all(axis=1)]):
            samples.append(Sample(posed[index], cloud, points.astype(np.float64)))
    return samples


def _are_in_world(samples: Sequence[Sample], stated: str | None, usually: bool) -> bool:
    """A sensor is among its points. Near the world's origin both readings are, and overlap decides.

    The reading that is not `usually` right is taken only on the first kind of evidence, as wrong
    poses spoil the overlap too.
    """
    if not samples:
        return stated == "world"
    sensor, world = (max(np.median(s.ranges(way)) for s in samples) for way in (False, True))
    if stated is not None:
        in_world = stated == "world"
    elif max(sensor, world) > np.clip(_CLEARLY_NEARER * min(sensor, world), _NEARBY, _FARTHEST):
        in_world = bool(world < sensor)
    else:
        in_world = usually
        if _misfit(samples, not usually) + _SAME_PLACE < _BETTER * _misfit(samples, usually):
            raise InputError(
                f"{samples[0].scan.name}: the scans overlap better if their points are in the "
                f"{'sensor' if usually else 'world'}'s frame; say which by --points-frame world or "
                "--points-frame sensor, and check --pose-convention"
            )
    if (distance := world if in_world else sensor) > _FARTHEST:
        raise InputError(
            f"{samples[0].scan.name}: the points are {distance / 1000:,.0f} km from the sensor; "
            "points and poses must be in metres and in one reference system, or the points in the "
            "sensor's frame (--points-frame)"
        )
    coarse = max(np.spacing(s.cloud.points.dtype.type(np.median(s.ranges(False)))) for s in samples)
    if coarse > _COARSEST:
        raise InputError(
            f"{samples[0].scan.name}: its coordinates are rounded to {coarse:.2g} m this far "
            "from the origin; export float64, LAS, or points in the sensor's frame"
        )
    return in_world


def _misfit(samples: Sequence[Sample], in_world: bool) -> float:
    """How far the worst tenth of each scan's nearer half is from the other of its pair."""
    from scipy.spatial import KDTree

    misfits = [0.0]
    for before, after in list(pairwise(samples))[:: 2 if len(samples) == 4 else 1]:
        points = after.placed(in_world)
        between = (before.scan.pose[:3, 3] + after.scan.pose[:3, 3]) / 2
        ranges = np.linalg.norm(points - between, axis=1)
        near = points[ranges <= np.median(ranges)]
        distances = KDTree(before.placed(in_world)).query(near[:: len(near) // 2000 + 1])[0]
        misfits.append(float(np.mean(distances[distances >= np.quantile(distances, 0.9)])))
    return sum(misfits)
