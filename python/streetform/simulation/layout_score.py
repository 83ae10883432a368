"""Scores an inferred junction against a true one."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import linear_sum_assignment

from streetform.junction.layout import Layout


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
