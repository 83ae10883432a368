"""Gives each scan its pose: by time stamp, by the number in its name, or in order."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from streetform.errors import InputError
from streetform.io.poses.trajectory import Trajectory

_Floats = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Pairing:
    poses: _Floats
    """(N, 4, 4)."""
    times: _Floats | None
    by_time: bool = False
    """The scans are on the poses' clock. Those that it does not cover have NaN."""
    notes: tuple[str, ...] = ()


def pair(
    trajectory: Trajectory,
    count: int,
    numbers: Sequence[int] | None,
    times: _Floats | None,
    max_gap: float,
) -> Pairing:
    """`count` scans, with the `numbers` in their names and their `times` where they have them."""
    stamps, name = trajectory.times, trajectory.name
    if stamps is None:
        rows = rows_of(name, "poses", len(trajectory), count, numbers)
        note = f"{name} has more poses than there are scans, so scan 1 took its second row"
        return Pairing(trajectory.poses[rows], times, notes=(note,) if rows[0] == 1 else ())
    counted = bool((stamps == np.rint(stamps)).all())  # Such "stamps" are often the scans' numbers.
    if counted and numbers is not None:
        row_of = {int(stamp): row for row, stamp in enumerate(stamps)}
        if row_of.keys() >= set(numbers):
            return Pairing(trajectory.poses[[row_of[number] for number in numbers]], times)
    if count == len(stamps) and times is None:
        order = np.argsort(stamps, kind="stable")
        return Pairing(trajectory.poses[order], None if counted else stamps[order])
    if times is None:
        raise InputError(
            f"{name}: has {len(stamps)} poses with time stamps, but the {count} scans have no "
            "times; name them by their stamps, or list the stamps in times.txt"
        )
    if count == len(stamps) and np.array_equal(stamps, np.arange(count)):
        return Pairing(trajectory.poses, times)
    if count == len(stamps) and (
        np.nanmax(times) < stamps.min() or stamps.max() < np.nanmin(times)
    ):
        note = f"the {count} scans and poses are on different clocks, and were paired in order"
        return Pairing(trajectory.poses[np.argsort(stamps, kind="stable")], times, notes=(note,))
    return pair_by_time(trajectory, times, max_gap)


def pair_by_time(trajectory: Trajectory, times: _Floats, max_gap: float) -> Pairing:
    poses, stamps = trajectory.at(times, max_gap), trajectory.tracked[0]
    lost = int(np.isnan(poses[:, 0, 0]).sum())
    if not len(stamps):
        raise InputError(f"{trajectory.name}: has no finite pose")
    if lost == len(times):
        inside = ((stamps[0] < times) & (times < stamps[-1])).any()
        fix = f"they are over {max_gap:g} s apart; raise --max-gap" if inside else "use one clock"
        raise InputError(
            f"{trajectory.name}: its {len(stamps)} poses, from {stamps[0]:.3f} to {stamps[-1]:.3f} "
            f"s, cover none of the {lost} scans, from {np.nanmin(times):.3f} to "
            f"{np.nanmax(times):.3f} s: {fix}"
        )
    note = (
        f"{lost} of {len(times)} scans were dropped: they lie outside the poses' times, or between "
        f"poses over {max_gap:g} s apart (--max-gap)"
    )
    return Pairing(poses, times, True, (note,) if lost else ())


def rows_of(
    name: str,
    what: str,
    rows: int,
    count: int,
    numbers: Collection[int] | None,
    frames: str = "scans",
) -> list[int]:
    """Each scan's row in a file: in order if the counts agree, and otherwise row N for scan N."""
    if rows == count:
        return list(range(count))
    if numbers is not None and max(numbers) < rows:
        return list(numbers)
    last = "" if numbers is None else f", numbered up to {max(numbers)}"
    raise InputError(f"{name}: has {rows:,} {what}, but there are {count:,} {frames}{last}")
