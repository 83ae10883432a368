"""Scores an inferred junction against a true one, and tells what lies along its arms."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

from streetform.junction.layout import Layout

_ARM_LENGTH, _VERGE = 23.0, 8.0  # In metres; the verge reaches past the fronts of the houses.


@dataclass(frozen=True)
class LayoutScore:
    arms: int
    true_arms: int
    center_error: float
    """In metres."""
    heading_error: float
    """In degrees: the mean over the paired arms."""
    width_error: float
    """In metres: the mean over the paired arms."""
    turns_found: int
    true_turns: int
    false_turns: int


def score_layout(layout: Layout, truth: Layout) -> LayoutScore:
    """Arms are paired so that their headings differ least. A turn at an unpaired arm is false."""
    apart = np.abs((np.subtract.outer(layout.headings_deg, truth.headings_deg) + 180) % 360 - 180)
    ours, theirs = linear_sum_assignment(apart**2)
    paired = dict(zip(ours.tolist(), theirs.tolist(), strict=True))
    driven, true_driven = layout.driven or frozenset(), truth.driven or frozenset()
    found = sum((paired.get(a), paired.get(b)) in true_driven for a, b in driven)
    return LayoutScore(
        arms=len(layout.widths),
        true_arms=len(truth.widths),
        center_error=float(np.linalg.norm(layout.center - truth.center)),
        heading_error=float(apart[ours, theirs].mean()),
        width_error=float(np.abs(layout.widths[ours] - truth.widths[theirs]).mean()),
        turns_found=found,
        true_turns=len(true_driven),
        false_turns=len(driven) - found,
    )


def along_arms(layout: Layout, points: NDArray[np.floating]) -> NDArray[np.bool_]:
    """Which world points (N, 3) are on or beside the first 23 m of an arm."""
    places = (points[:, :2] - layout.center) @ [1, 1j]
    inside = np.zeros(len(points), bool)
    for heading, width in zip(np.radians(layout.headings_deg), layout.widths, strict=True):
        local, half = places * np.exp(-1j * heading), width / 2 + _VERGE
        inside |= (local.real > -_VERGE) & (local.real < _ARM_LENGTH) & (np.abs(local.imag) < half)
    return inside
