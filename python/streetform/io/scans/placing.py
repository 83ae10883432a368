"""Turns a cloud as its file has it into a scan in the sensor's frame."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from streetform.errors import InputError
from streetform.frames import LidarScan
from streetform.io.poses.pairing import Pairing
from streetform.io.poses.trajectory import Trajectory, as_seconds
from streetform.io.scans.cloud import LONGEST_SCAN, Cloud, reading
from streetform.io.scans.deskewing import deskew

_Floats = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Sweep:
    """The poses around one scan's time."""

    poses: _Floats
    times: _Floats
    mount: _Floats
    max_gap: float


@dataclass(frozen=True, eq=False)
class PlacedScan:
    """Loads one scan when it is called."""

    read: Callable[[], Cloud]
    name: str
    pose: _Floats
    time: float | None
    in_world: bool = False
    sweep: Sweep | None = None

    def __call__(self) -> LidarScan:
        cloud = self.read()
        with reading(self.name):
            points = cloud.points
            if self.in_world and np.isfinite(self.pose).all():
                points = (points - self.pose[:3, 3]) @ np.linalg.inv(self.pose[:3, :3]).T
            elif (sweep := self.sweep) and self.time is not None and has_sweep(cloud):
                points = deskew(
                    points,
                    _offsets(cloud, self.time),
                    sweep.poses,
                    sweep.times - self.time,
                    0.0,
                    extrinsics=sweep.mount,
                    max_gap=sweep.max_gap,
                )
            points = points.astype(np.float32, copy=False)
        return LidarScan(
            points,
            self.pose,
            labels=cloud.labels,
            colors=cloud.colors,
            time=self.time,
            name=self.name,
        )


def placed_scans(
    clouds: Sequence[tuple[Callable[[], Cloud], str]], pairing: Pairing, mount: _Floats
) -> list[PlacedScan]:
    """From readers and names, without those that the poses' times do not cover."""
    with np.errstate(invalid="ignore"):
        poses = pairing.poses @ mount
    times = [None] * len(poses) if pairing.times is None else pairing.times.tolist()
    return [
        PlacedScan(read, name, pose, None if time is None or np.isnan(time) else time)
        for (read, name), pose, time in zip(clouds, poses, times, strict=True)
        if not (pairing.by_time and np.isnan(pose[0, 0]))
    ]


def with_sweeps(
    scans: Sequence[PlacedScan], trajectory: Trajectory, mount: _Floats, max_gap: float
) -> list[PlacedScan]:
    """Each scan gets only the poses near its time, so that it is small when pickled."""
    stamps, poses = trajectory.tracked
    times = np.array([scan.time for scan in scans], np.float64)
    starts = (np.searchsorted(stamps, times - 2 * LONGEST_SCAN) - 1).clip(min=0)
    stops = np.searchsorted(stamps, times + 2 * LONGEST_SCAN) + 1
    return [
        replace(scan, sweep=Sweep(poses[start:stop], stamps[start:stop], mount, max_gap))
        for scan, start, stop in zip(scans, starts, stops, strict=True)
    ]


def has_sweep(cloud: Cloud) -> bool:
    """Whether the points were measured at different times."""
    if cloud.times is None:
        return False
    times = cloud.times[np.isfinite(cloud.times) & np.isfinite(cloud.points[:, 0])]
    return bool(len(times) and times.min() < times.max())


def _offsets(cloud: Cloud, stamp: float) -> _Floats:
    """Seconds after the scan's stamp. Drivers differ in unit and zero, which the values show."""
    times = np.where(np.isfinite(cloud.points[:, 0]), np.asarray(cloud.times), np.nan)
    ends = np.array([np.nanmin(times), np.nanmax(times)])
    units = [unit for unit in (1, 1e3, 1e6, 1e9) if np.ptp(ends) / unit <= LONGEST_SCAN]
    for unit in units:
        zero = min((0.0, stamp), key=lambda zero: np.abs(ends / unit - zero).min())
        if np.abs(ends / unit - zero).max() <= 2 * LONGEST_SCAN:
            return np.asarray(times / unit - zero, np.float64)
    first, last = as_seconds(ends)
    raise InputError(
        f"its points' times, {first:.3f} to {last:.3f}, are not those of one sweep at "
        f"{stamp:.3f} s; add --no-deskew to ignore them"
    )
