"""A few scans of a recording, and measures of how well one way of placing them fits."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from streetform.io.scans.cloud import Cloud
from streetform.io.scans.placing import PlacedScan

_POINTS = 20_000  # of each sampled scan
_PROBES = 500
_STEP = 0.5  # metres between the two scans of a pair
_LEVER = 5  # metres; makes a distance of a turn
_PATCH, _SPACING = 10, 0.2  # points of a local plane, and metres between them
_BEAM, _BESIDE_BEAM = 0.03, 0.3  # degrees
_CELL, _BEHIND = 0.7, 1.3  # degrees, and a ratio of ranges
_LEAST_RING = 24  # points

_Floats = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Sample:
    scan: PlacedScan
    cloud: Cloud
    points: _Floats
    """Some of the finite ones."""


def sample_scans(scans: Sequence[PlacedScan]) -> list[Sample]:
    """The first scan and the one farthest from it, each with the next that is a step away."""
    posed = [scan for scan in scans if (np.abs(scan.pose) < 1e12).all()]
    if not posed:
        return []
    places = np.array([scan.pose[:3] for scan in posed]) * (_LEVER, _LEVER, _LEVER, 1)
    chosen = set()
    for anchor in (0, int(np.linalg.norm(places - places[0], axis=(1, 2)).argmax())):
        steps = np.linalg.norm(places - places[anchor], axis=(1, 2))
        moved = np.flatnonzero(steps >= min(_STEP, steps.max()))
        chosen |= {anchor, int(moved[np.abs(moved - anchor).argmin()])}
    samples = []
    for index in sorted(chosen):
        cloud = posed[index].read()
        points = cloud.points
        if len(points) > _POINTS:  # At random, since a stride can fall in step with the beams.
            points = points[np.random.default_rng(0).choice(len(points), _POINTS, replace=False)]
        if len(points := points[(np.abs(points) < 1e12).all(axis=1)]):
            samples.append(Sample(posed[index], cloud, points.astype(np.float64)))
    return samples


def moved(clouds: Sequence[_Floats], poses: NDArray[np.floating[Any]]) -> list[_Floats]:
    return [
        points @ pose[:3, :3].T + pose[:3, 3] for points, pose in zip(clouds, poses, strict=True)
    ]


def distance(clouds: Sequence[_Floats]) -> float:
    """The largest median distance of a cloud's points from the origin."""
    return float(max(np.median(np.linalg.norm(points, axis=1)) for points in clouds))


def ring_share(clouds: Sequence[_Floats]) -> float:
    """The share of points on cones about z, as a spinning scanner's are in its own frame."""
    shares = []
    for x, y, z in (points.T for points in clouds):
        angles = np.sort(np.degrees(np.arctan2(z, np.hypot(x, y))))
        on, beside = (
            np.searchsorted(angles, angles + width) - np.searchsorted(angles, angles - width)
            for width in (_BEAM, _BESIDE_BEAM)
        )
        # Level ground looks like one beam from an origin that lies in it.
        shares.append(np.mean((on >= _LEAST_RING) & (on > 0.5 * beside) & (np.abs(angles) > 0.5)))
    return float(np.mean(shares))


def hidden_share(clouds: Sequence[_Floats]) -> float:
    """The share of points that lie far behind another. A sensor sees none from where it stands."""
    shares = []
    for points in clouds:
        ranges = np.linalg.norm(points, axis=1).clip(1e-9)
        cells = np.rint(points / ranges[:, None] / np.radians(_CELL)) @ (1, 2**12, 2**24)
        cell = np.unique(cells, return_inverse=True)[1]
        nearest = np.full(len(points), np.inf)
        np.minimum.at(nearest, cell, ranges)
        shares.append(np.mean(ranges > _BEHIND * nearest[cell]))
    return float(np.mean(shares))


def drift(clouds: Sequence[_Floats]) -> float:
    """How much the mean direction of the points varies. In a sensor's own frame it hardly does."""
    means = [(p / np.linalg.norm(p, axis=1, keepdims=True).clip(1e-9)).mean(axis=0) for p in clouds]
    return float(np.linalg.norm(np.ptp(means, axis=0)))


def misfit(clouds: Sequence[_Floats]) -> float:
    """The mean distance of a cloud's points from its neighbour's surfaces, each up to a metre."""
    from scipy.spatial import KDTree

    misfits = []
    for before, after in list(pairwise(clouds))[:: 2 if len(clouds) == 4 else 1]:
        cells = np.floor((before - before[0]) / _SPACING) @ (1, 2**17, 2**34)
        thinned = before[np.unique(cells, return_index=True)[1]]
        if len(thinned) < _PATCH:
            continue
        probes = after[np.random.default_rng(0).permutation(len(after))[:_PROBES]]
        patches = thinned[KDTree(thinned).query(probes, _PATCH)[1]]
        spread = patches - patches.mean(axis=1, keepdims=True)
        normals = np.linalg.eigh(spread.swapaxes(1, 2) @ spread).eigenvectors[..., 0]
        misfits.append(np.abs(((probes - patches[:, 0]) * normals).sum(axis=1)).clip(max=1).mean())
    return float(np.mean(misfits or [0]))


def fits_better(one: float, other: float) -> bool:
    """Whether the first `misfit`, `drift` or `hidden_share` is clearly the smaller."""
    return one + 0.01 < 0.6 * other
