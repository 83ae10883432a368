"""One layout from many samples of it, all in the core's form."""

import math

import numpy as np
from numpy.typing import NDArray

Rows = NDArray[np.float64]

_CANDIDATES = 48
_LEAST_TRAFFIC = 0.5  # tracks
_HEADING, _CENTER = math.radians(14), 4.5  # within which two samples are much the same layout


def arms_of(rows: Rows) -> tuple[NDArray[np.complex128], Rows]:
    """Directions and widths, (samples, 6), with NaN beyond each sample's arm count."""
    return np.exp(1j * rows[:, 3::2]), rows[:, 4::2]


def consensus(rows: Rows) -> Rows:
    """The median of the largest group of like samples. All have one arm count."""
    count = int(rows[0, 0])
    arms, widths = (part[:, :count] for part in arms_of(rows))
    centers = rows[:, 1] + 1j * rows[:, 2]
    candidates = np.linspace(0, len(rows) - 1, min(_CANDIDATES, len(rows))).astype(int)
    # (sample's arm, candidate's arm, candidate, sample), so that the short axes come first
    pairs = np.stack([arms.real.T, arms.imag.T], axis=1).astype(np.float32)
    cosines = pairs[:, :, candidates].transpose(0, 2, 1) @ pairs[:, None]
    # The square of a distance that is 1 at the edge of a group.
    unlike = (2 - 2 * cosines.max(axis=0).min(axis=0)) / _HEADING**2
    if count > 2:  # a plain road has no centre to speak of
        near = (centers / _CENTER).astype(np.complex64)
        unlike = np.maximum(unlike, np.abs(near[candidates, None] - near) ** 2)
    best = np.argmax((1 / (1 + unlike**2)).sum(axis=1))
    like = unlike[best] < 1.7**2
    match, model = cosines[:, :, best, like].argmax(axis=0).T, arms[candidates[best]]
    turns = np.angle(np.take_along_axis(arms[like], match, axis=1) / model)
    row = np.full(rows.shape[1], np.nan)
    # Medians along and across the first arm, which turn with the evidence.
    local = centers[like] / model[0]
    center = complex(np.median(local.real), np.median(local.imag)) * model[0]
    row[:3] = count, center.real, center.imag
    row[3 : 3 + 2 * count : 2] = np.angle(model) + np.median(turns, axis=0)
    row[4 : 4 + 2 * count : 2] = np.median(np.take_along_axis(widths[like], match, axis=1), axis=0)
    return row


def supported_arms(rows: Rows, traffic: Rows) -> Rows:
    """The samples without the arms that carry no `traffic`, (samples, 6); two arms always stay."""
    arms, _ = arms_of(rows)
    busiest = np.take_along_axis(arms, traffic.argmax(axis=1)[:, None], axis=1)
    # Among arms without traffic, the one straight on from the busiest comes first.
    order = np.argsort(-np.nan_to_num(traffic + 1e-3 * np.abs(arms - busiest), nan=-1), axis=1)
    counts = np.maximum((traffic > _LEAST_TRAFFIC).sum(axis=1), 2)
    kept = np.take_along_axis(rows[:, 3:].reshape(len(rows), -1, 2), order[..., None], axis=1)
    kept[np.arange(kept.shape[1]) >= counts[:, None]] = np.nan
    return np.column_stack([counts, rows[:, 1:3], kept.reshape(len(rows), -1)])
