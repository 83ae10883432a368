"""Tells scans in the sensor's frame from scans that the poses were already applied to."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from streetform.errors import InputError
from streetform.io.options import ReadOptions
from streetform.io.poses.conventions import rolled_quaternions
from streetform.io.poses.trajectory import Trajectory
from streetform.io.scans.placing import PlacedScan, has_sweep, with_sweeps
from streetform.io.scans.samples import (
    Sample,
    distance,
    drift,
    fits_better,
    hidden_share,
    misfit,
    moved,
    ring_share,
    sample_scans,
)

_NEARBY = 30  # metres
_CLEARLY_NEARER = 3
_MORE_RINGS = 0.25  # of the points
_EXACT, _ROUGH = 0.002, 0.1  # metres
_COARSEST = 0.02  # metres
_PRINTED_DIGITS = 6  # as C and C++ print a number unless told otherwise
_FARTHEST = 10_000  # metres, of a scan's median point

_Floats = NDArray[np.float64]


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
    samples = sample_scans(scans)
    in_world = options.points_frame == "world"
    if samples:
        in_world = _are_in_world(samples, mount, options.points_frame, usually_in_world)
        _refuse_rounded(samples)
    if in_world:
        note = "the points are taken to be in the world's frame; the poses only place the sensor"
        if options.points_frame is None:
            note += " (--points-frame)"
        return [replace(scan, in_world=True) for scan in scans], samples, [note]
    if not options.deskew or not any(has_sweep(sample.cloud) for sample in samples):
        return scans, samples, []
    if trajectory is None:
        return scans, samples, ["the scans are not deskewed: no poses are on their clock"]
    note = "the scans are deskewed by their points' times; add --no-deskew if they already were"
    return with_sweeps(scans, trajectory, mount, options.max_gap), samples, [note]


def _are_in_world(
    samples: Sequence[Sample], mount: _Floats, stated: str | None, usually: bool
) -> bool:
    """A sensor is among its points. Near the world's origin it is under both readings."""
    name, written = samples[0].scan.name, [sample.points for sample in samples]
    poses = np.array([sample.scan.pose for sample in samples])
    local = moved(written, np.linalg.inv(poses))
    sensor, world = distance(written), distance(local)
    if stated is not None:
        in_world = stated == "world"
    elif max(sensor, world) > np.clip(_CLEARLY_NEARER * min(sensor, world), _NEARBY, _FARTHEST):
        in_world = world < sensor
    else:
        inverted = mount @ np.linalg.inv(poses) @ mount
        shown = _shown_by_shape(written, local, poses, inverted)
        in_world = usually if shown is None else shown
        if shown is not False and _are_inverted(written, local, inverted, shown):
            raise InputError(
                f"{name}: the points seem to be in the world's frame, and the poses inverted; "
                "change --pose-convention (sensor-from-world), or else give --points-frame"
            )
    if (far := world if in_world else sensor) > _FARTHEST:
        raise InputError(
            f"{name}: the points are {far / 1000:,.0f} km from the sensor; points and poses must "
            "be in metres and in one reference system (--pose-convention), or the points in the "
            "sensor's frame (--points-frame)"
        )
    return in_world


def _shown_by_shape(
    written: Sequence[_Floats], local: Sequence[_Floats], poses: _Floats, inverted: _Floats
) -> bool | None:
    """Whether the points are in the world's frame; `local` is how the sensor then saw them."""
    if abs(gain := ring_share(local) - ring_share(written)) > _MORE_RINGS:
        return gain > 0
    as_written = misfit(written)
    ways = poses, inverted, rolled_quaternions(poses, -1)
    placed = min(misfit(moved(written, way)) for way in ways)
    if fits_better(placed, as_written):
        return False
    carried = fits_better(2 * drift(written), drift(local))
    if fits_better(as_written, placed):
        # Wrong poses spoil the overlap too, but the points then keep to the sensor.
        return as_written < _EXACT or not carried
    if carried and as_written > _ROUGH:  # One patch of the world, scanned again, would fit.
        return False
    if fits_better(2 * drift(local), drift(written)):
        return True
    hidden = hidden_share(local), hidden_share(written)
    return hidden[0] < hidden[1] if fits_better(min(hidden), max(hidden)) else None


def _are_inverted(
    written: Sequence[_Floats], local: Sequence[_Floats], inverted: _Floats, shown: bool | None
) -> bool:
    """Whether points in the world's frame look more like scans from the inverse poses."""
    other = moved(written, np.linalg.inv(inverted))
    if ring_share(other) > max(ring_share(local), ring_share(written)) + _MORE_RINGS:
        return True
    return bool(shown) and fits_better(2 * drift(other), min(drift(local), drift(written)))


def _refuse_rounded(samples: Sequence[Sample]) -> None:
    """Far from the origin, float32 and text with few digits lose the scene's detail."""
    for sample in samples:
        size = distance([sample.points])
        step = float(np.spacing(sample.cloud.points.dtype.type(size)))
        if size > _FARTHEST:
            digits = np.floor(np.log10(np.abs(sample.points).clip(1))) + 1
            steps = 10 ** (digits - _PRINTED_DIGITS)
            counts = (sample.points / steps)[steps > _COARSEST]
            whole = np.allclose(counts, np.rint(counts), rtol=0, atol=1e-6)
            if whole and len(np.unique(sample.points, axis=0)) < len(steps):
                step = max(step, steps.max())
        if step > _COARSEST:
            raise InputError(
                f"{sample.scan.name}: its coordinates are rounded to {step:.2g} m this far from "
                "the origin; export binary float64, LAS, or points in the sensor's frame"
            )
