"""Fits P(n) = exp(-psi(n)) / Z to one pair's normals, over the kinds of shape and their sizes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy.optimize import minimize
from scipy.special import entr

from streetform.prior import Cap, Isotropic, Polytope, Segment, Shape
from streetform.surfaces.tilts import SOLID_ANGLES, TILTS, Floats, directions, jittered

# psi is in nats here.
LARGEST = 15.0
"""The bound on a shape's lengths. Without it, a pair with no steep surface has no best fit."""
_HIGHEST_CAP = 3.0  # A higher one is mostly a ball, and would raise every other pair's cost.
_PSEUDO_AREA = 0.002  # The share of the area that is spread evenly over all directions.
# What a shape must add to the mean log-likelihood. Neighbouring normals are far from independent,
# so these do not shrink with the amount of data. A polytope also has to pay for a slower solver.
_PER_PARAMETER = 0.01
_FOR_POLYTOPE = 0.4

_SIDES = 8
# Every shape here repeats, mirrored, after half a side.
_NORMALS = directions((np.arange(3) + 0.5) / 3 * np.pi / _SIDES)
_AROUND = (np.arange(_SIDES) + 0.5) * 2 * np.pi / _SIDES
_RING = np.column_stack([np.cos(_AROUND), np.sin(_AROUND)]) / np.cos(np.pi / _SIDES)


@dataclass(frozen=True)
class Fit:
    """`shape(1)` is psi in nats. If `flipped`, it is for the pair in the other order."""

    shape: Callable[[float], Shape]
    flipped: bool
    log_z: float
    mean_psi: float
    """Over the pair's normals."""
    penalty: float

    @property
    def loss(self) -> float:
        return self.mean_psi + self.log_z + self.penalty


@dataclass(frozen=True)
class _Family:
    shape: Callable[[Floats, float], Shape]
    """From the parameters, and a factor on its size."""
    bounds: Sequence[tuple[float, float]]
    penalty: float
    support: Callable[[Floats], Floats] | None = None
    """psi at `_NORMALS`, where making the shape would be slow."""


def tower(radius: float, top: float, slope: float, depth: float) -> Floats:
    """The vertices of an eight-sided tower with a pointed roof, whose faces are the cheap normals.

    `slope` is the roof's, in radians. The walls reach `depth` below both the eaves and the origin.
    """
    eaves = top - radius * np.tan(slope)
    heights = np.repeat([eaves, min(eaves, 0) - depth], _SIDES)
    return np.vstack([(0, 0, top), np.column_stack([np.tile(radius * _RING, (2, 1)), heights])])


_SEGMENT = _Family(lambda p, size: Segment(0, size * p[0]), [(0, LARGEST)], _PER_PARAMETER)
_CAP = _Family(
    lambda p, size: Cap(0, size * p[0], size * min(p[0], _HIGHEST_CAP) * p[1]),
    [(0.1, LARGEST), (0.01, 1)],
    2 * _PER_PARAMETER,
)
_TOWER = _Family(
    lambda p, size: Polytope(0, (size * tower(*p)).tolist()),
    [(0.2, LARGEST), (0.1, LARGEST), (np.radians(20), np.radians(70)), (0.2, LARGEST)],
    _FOR_POLYTOPE,
    lambda p: (_NORMALS.reshape(-1, 3) @ tower(*p).T).max(axis=1).reshape(_NORMALS.shape[:2]),
)


def fit_shape(areas: Floats) -> Fit:
    """The isotropic shape, segment or cap of the highest penalised likelihood."""
    shares = _smoothed(areas)
    fits = (
        Fit(lambda size: Isotropic(0), False, float(np.log(4 * np.pi)), 0, 0),
        _fit(_SEGMENT, shares),
        _fit(_CAP, shares),
    )
    return min(fits, key=lambda fit: fit.loss)


def with_polytope(areas: Floats, plain: Fit) -> Fit:
    """A polytope if its penalised likelihood is higher than that of `plain`, or else `plain`."""
    shares = _smoothed(areas)
    entropy = (SOLID_ANGLES * entr(shares / SOLID_ANGLES)).sum()  # No shape's loss is lower.
    if entropy + _TOWER.penalty >= plain.loss:
        return plain
    return min(plain, _fit(_TOWER, shares), key=lambda fit: fit.loss)


def _smoothed(areas: Floats) -> Floats:
    even = SOLID_ANGLES / (4 * np.pi)
    return np.asarray((1 - _PSEUDO_AREA) * jittered(areas) / areas.sum() + _PSEUDO_AREA * even)


def _fit(family: _Family, shares: Floats) -> Fit:
    # Caps and roofs are for normals that point up on the whole.
    flipped = family is not _SEGMENT and bool(shares @ np.cos(TILTS) < 0)
    shares = shares[::-1] if flipped else shares
    low, high = np.array(family.bounds, np.float64).T

    def parameters(unit: Floats) -> Floats:
        return np.asarray(low + (unit - 1).clip(0, 1) * (high - low))

    def terms(unit: Floats) -> tuple[float, float]:
        p = parameters(unit)
        psi = family.support(p) if family.support else family.shape(p, 1).support(_NORMALS)
        log_z = np.log(SOLID_ANGLES @ np.exp(-psi).mean(axis=1))
        return float(log_z), float(shares @ psi.mean(axis=1))

    def loss(unit: Floats) -> float:
        return sum(terms(unit))

    start = min(map(np.array, product((1.05, 1.4, 1.8), repeat=len(low))), key=loss)
    # Wide central differences, because shapes are evaluated in single precision.
    found = minimize(
        loss,
        start,
        method="SLSQP",
        jac="3-point",
        bounds=[(1, 2)] * len(low),
        tol=1e-8,
        options={"finite_diff_rel_step": 3e-4},
    )
    p = parameters(found.x)
    return Fit(lambda size: family.shape(p, size), flipped, *terms(found.x), family.penalty)
