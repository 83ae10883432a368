"""Checks arrays of points, and applies the core's row-wise functions over their last axis."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from streetform.errors import InputError
from streetform.validation import as_numbers

Doubles: TypeAlias = NDArray[np.float64]


def as_finite(values: ArrayLike, what: str) -> Doubles:
    array = as_numbers(values, what).astype(np.float64)
    if not np.isfinite(array).all():
        raise InputError(f"{what} must be finite, but there is a NaN or an infinity")
    return array


def as_vectors(values: ArrayLike, what: str, least: int) -> Doubles:
    """Finite, with at least `least` numbers along the last axis."""
    array = as_finite(values, what)
    if array.ndim == 0 or array.shape[-1] < least:
        raise InputError(
            f"{what} need a last axis of length {least} or more, but have shape {array.shape}"
        )
    return array


def over_last_axis(function: Callable[[Doubles], Doubles], points: Doubles) -> Doubles:
    """Applies a function from (N, A) to (N, B) to an array of shape (..., A)."""
    rows = function(points.reshape(-1, points.shape[-1]))
    return rows.reshape(*points.shape[:-1], rows.shape[1])
