"""Lays a junction's arms between the kerbs that the road labels show."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import least_squares

from streetform.junction.frame import Points, as_pairs
from streetform.junction.layout import Layout

# Lengths are in metres.
_REACH = 28.0  # Further out, a real arm bends away.
_TOLERANCES = (2.0, 0.5)  # A kerb further off is a rounded corner, a bay or a mistake.
_USUAL_WIDTH, _WIDTHS = 7.0, (2.5, 40.0)
# How far the fit strays from its start for the cost of one kerb point that is 1 m off.
_CENTER, _HEADING, _WIDTH = 3.0, np.radians(10), 3.0
_GUIDES = 3  # pairs of tracks for each arm


def fit_to_kerbs(start: Layout, kerbs: Points) -> Layout:
    """The layout near `start` whose outline follows the kerbs; an arm without any stays put."""
    origin, count = complex(*start.center), len(start.widths)
    kerbs = kerbs[np.abs(kerbs - origin) < _REACH] - origin
    widths = np.nan_to_num(start.widths, nan=_USUAL_WIDTH).clip(*_WIDTHS)
    first = np.r_[0, 0, np.radians(start.headings_deg), widths]
    scales = np.repeat([_CENTER, _HEADING, _WIDTH], [2, count, count])

    def misses(steps: NDArray[np.float64], tolerance: float) -> NDArray[np.float64]:
        values = first + steps * scales
        local = (kerbs - complex(*values[:2])) * np.exp(-1j * values[2:-count, None])
        outside = np.hypot(local.imag, np.minimum(local.real, 0)) - values[-count:, None] / 2
        return np.concatenate([np.arctan(outside.min(axis=0) / tolerance) * tolerance, steps])

    steps = np.zeros_like(first)
    for tolerance in _TOLERANCES:
        steps = least_squares(misses, steps, args=(tolerance,), ftol=1e-4, max_nfev=40).x
    values = first + steps * scales
    headings = np.degrees(values[2:-count]) % 360
    return Layout(start.center + values[:2], headings, values[-count:].clip(*_WIDTHS))


def guides(layout: Layout, left_hand: bool) -> NDArray[np.float64]:
    """Tracks in and out along each arm, with negative ids. They tell the likelihood of a road."""
    along, right = np.linspace(8, _REACH, 6), 1j * (-1 if left_hand else 1) * layout.widths / 4
    arms = np.exp(1j * np.radians(layout.headings_deg))[:, None]
    lanes: Points = np.vstack(
        [(along[::-1] + right[:, None]) * arms, (along - right[:, None]) * arms]
    )
    points = np.tile(layout.center + as_pairs(lanes), (_GUIDES, 1, 1))
    ids, times = np.indices(points.shape[:2]).reshape(2, -1)
    return np.column_stack([-1 - ids, times, points.reshape(-1, 2)])
