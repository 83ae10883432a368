"""One layout from many samples of it, all in the core's form."""

import math

import numpy as np

from streetform.junction.frame import MOST_ARMS, Rows

_CANDIDATES = 48
_LEAST_TRAFFIC = 0.5  # tracks
_HEADING, _CENTER = math.radians(14), 4.5  # within which two samples are much the same layout


def consensus(rows: Rows) -> Rows:
    """The median of the largest group of like samples. All have one arm count."""
    count = int(rows[0, 0])
    headings, widths = rows[:, 3::2][:, :count], rows[:, 4::2][:, :count]
    arms = np.exp(1j * headings)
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
    counts = np.maximum((traffic > _LEAST_TRAFFIC).sum(axis=1), 2)
    cut = np.flatnonzero(counts < rows[:, 0])
    arms, traffic = rows[cut, 3:].reshape(-1, MOST_ARMS, 2), traffic[cut]
    each = np.arange(len(cut))[:, None]
    headings = arms[..., 0].astype(np.float32)
    # Among arms without traffic, the one straight on from the busiest comes first.
    ahead = np.cos(headings - headings[each, traffic.argmax(axis=1, keepdims=True)])
    kept = arms[each, np.argsort(1e-3 * ahead - traffic, axis=1)]  # NaN sorts last
    kept[np.arange(MOST_ARMS) >= counts[cut, None]] = np.nan
    result = rows.copy()
    result[:, 0], result[cut, 3:] = counts, kept.reshape(-1, 2 * MOST_ARMS)
    return result
