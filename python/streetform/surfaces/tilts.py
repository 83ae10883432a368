"""Area by tilt: the angle of a normal from straight up. The compass direction is dropped."""

from functools import cache

import numpy as np
from numpy.typing import NDArray
from scipy.special import i0e

Floats = NDArray[np.float64]

TILTS = np.radians(np.arange(181.0))
_EDGES = np.radians(np.arange(-0.5, 181).clip(0, 180))
SOLID_ANGLES = -2 * np.pi * np.diff(np.cos(_EDGES))

JITTER = np.radians(5.0)


def area_by_tilt(vectors: Floats) -> Floats:
    """The summed lengths of area vectors (N, 3) at each of `TILTS`."""
    vectors = vectors[np.isfinite(vectors).all(axis=1)]
    level = np.hypot(vectors[:, 0], vectors[:, 1])
    bins = np.rint(np.degrees(np.arctan2(level, vectors[:, 2]))).astype(np.intp)
    return np.bincount(bins, np.hypot(level, vectors[:, 2]), len(TILTS)).astype(np.float64)


def jittered(areas: Floats) -> Floats:
    """The areas after each normal is spread by `JITTER`: drawn walls are exactly vertical."""
    return np.asarray((_spread() * areas).sum(axis=1))


def directions(azimuths: Floats) -> Floats:
    """Unit normals, (tilts, azimuths, 3)."""
    level, up = np.sin(TILTS)[:, None], np.cos(TILTS)[:, None]
    axes = np.broadcast_arrays(level * np.cos(azimuths), level * np.sin(azimuths), up)
    return np.stack(axes, axis=-1)


@cache
def _spread() -> Floats:
    """A von Mises-Fisher kernel, integrated over the azimuth: (to, from)."""
    to, concentration = TILTS[:, None], JITTER**-2
    kernel = np.exp(concentration * (np.cos(to - TILTS) - 1)) * SOLID_ANGLES[:, None]
    kernel *= i0e(concentration * np.sin(to) * np.sin(TILTS))
    return np.asarray(kernel / kernel.sum(axis=0))
