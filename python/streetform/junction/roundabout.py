"""Tells whether traffic circles an island. A small roundabout lies too near the lanes of a wide
crossing to show as traffic that follows none."""

import numpy as np

from streetform.junction.evidence import JunctionEvidence
from streetform.junction.frame import Points
from streetform.junction.groups import moving_flow

# Lengths are in metres.
_REACH, _MOST_POINTS = 30.0, 1000
_OFFSETS = np.arange(-6, 6.1, 1.5)  # of the island from the junction's centre
_LEAST_RADIUS, _RING_WIDTH = 4.5, 2.5
_STRAYS = 0.02  # the share of traffic that may be on the island
_SECTORS, _CIRCLING_SECTORS = 12, 10
_ALONG, _MOSTLY = np.radians(20), 0.5
_CHORD = 3.0


def circles_an_island(evidence: JunctionEvidence, center: complex, left_hand: bool) -> bool:
    """Whether, nearly all the way round an empty disc, most traffic runs along its edge."""
    points, directions = _traffic(evidence, center)
    if len(points) < 2 * _SECTORS:
        return False
    offsets = points - (center + _OFFSETS + 1j * _OFFSETS[:, None]).reshape(-1, 1)
    radii = np.quantile(np.abs(offsets), _STRAYS, axis=1, keepdims=True)
    island, point = np.nonzero((radii > _LEAST_RADIUS) & (np.abs(offsets) < radii + _RING_WIDTH))
    ring = offsets[island, point]
    along = (
        np.abs(np.angle(directions[point] * (ring * (-1j if left_hand else 1j)).conj())) < _ALONG
    )
    sectors = np.floor(np.angle(ring) / (2 * np.pi) * _SECTORS).astype(int) % _SECTORS
    votes = np.bincount(island * _SECTORS + sectors, along - _MOSTLY, len(offsets) * _SECTORS)
    return bool((votes.reshape(-1, _SECTORS) > 0).sum(axis=1).max() >= _CIRCLING_SECTORS)


def _traffic(evidence: JunctionEvidence, center: complex) -> tuple[Points, Points]:
    """An even choice of the moving points near the centre, and their directions."""
    positions, velocities = moving_flow(evidence.flow)
    tracks = np.empty((0, 4)) if evidence.tracks is None else evidence.tracks
    ids, path = tracks[:, 0], tracks[:, 2] + 1j * tracks[:, 3]
    rows = np.flatnonzero(np.abs(path - center) < _REACH)
    rows = rows[:: 1 + len(rows) // (20 * _MOST_POINTS)]
    chords = np.zeros(len(rows), complex)
    for step in (32, 16, 8, 4, 2, 1):  # The shortest chord that is long beside the noise.
        before, after = np.maximum(rows - step, 0), np.minimum(rows + step, len(path) - 1)
        chord = path[after] - path[before]
        chords = np.where((ids[before] == ids[after]) & (np.abs(chord) > _CHORD), chord, chords)
    points = np.r_[positions, path[rows]]
    directions = np.r_[velocities, chords]
    kept = np.flatnonzero((np.abs(points - center) < _REACH) & (directions != 0))
    kept = kept[:: 1 + len(kept) // _MOST_POINTS]
    return points[kept], directions[kept]
