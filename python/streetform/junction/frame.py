"""The core's frame, and its forms of a layout and of weights. Points are complex numbers."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from streetform.junction.layout import Layout

Points = NDArray[np.complex128]
Rows = NDArray[np.float64]
"""Layouts in the core's form: the arm count, x, y, then a heading and a width for each arm."""
Blocks = dict[str, NDArray[np.float32]]
"""Learned weights, by name."""

MOST_ARMS = 6


@dataclass(frozen=True)
class Frame:
    """Takes the world to the core's frame and back."""

    origin: complex
    axis: complex
    mirrored: bool

    def turn(self, vectors: Points) -> Points:
        turned = vectors * self.axis.conjugate()
        return turned.conj() if self.mirrored else turned

    def turn_back(self, vectors: Points) -> Points:
        return (vectors.conj() if self.mirrored else vectors) * self.axis

    def to_row(self, layout: Layout) -> Rows:
        center = self.turn(np.asarray(complex(*layout.center) - self.origin))
        headings = np.angle(self.turn(np.exp(1j * np.radians(layout.headings_deg))))
        arms = np.column_stack([headings, layout.widths]).ravel()
        rest = np.full(2 * MOST_ARMS - len(arms), np.nan)
        return np.concatenate([[len(headings), center.real, center.imag], arms, rest])

    def to_layouts(self, rows: Rows) -> list[Layout]:
        centers = as_pairs(self.origin + self.turn_back(rows[:, 1] + 1j * rows[:, 2]))
        arms = np.exp(1j * np.nan_to_num(rows[:, 3::2]))
        degrees, widths = np.angle(self.turn_back(arms), deg=True) % 360, rows[:, 4::2].copy()
        return [
            Layout(centers[i], degrees[i, :count], widths[i, :count])
            for i, count in enumerate(rows[:, 0].astype(int))
        ]


def headings_and_widths(row: Rows) -> NDArray[np.float64]:
    """(2, arms), of a layout in the core's form."""
    return row[3 : 3 + 2 * int(row[0])].reshape(-1, 2).T


def as_pairs(points: Points) -> NDArray[np.float64]:
    return np.stack([points.real, points.imag], axis=-1)
