"""The bijection between the open simplex of k shares o and v in R^(k-1), over the last axis.

    o = softmax(v, 0)      v_i = log(o_i / o_k)      |det do / dv| = o_1 ... o_k

A density on the simplex is one of the first k - 1 shares, as a Dirichlet density is.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from streetform._core import mixture as _core
from streetform.errors import InputError
from streetform.sampling.points import Doubles, as_vectors, over_last_axis

__all__ = ["from_real", "log_density_on_real", "log_density_on_simplex", "log_jacobian", "to_real"]

_SUM_TOLERANCE = 1e-6  # shares in single precision pass


def from_real(v: ArrayLike) -> Doubles:
    """(..., k - 1) to (..., k). A share that would underflow is the least normal double."""
    logs = over_last_axis(_core.log_shares_from_real, _as_real(v))
    return np.maximum(np.exp(logs), np.finfo(np.float64).tiny)


def to_real(o: ArrayLike) -> Doubles:
    """(..., k) to (..., k - 1). The shares are positive and sum to 1."""
    shares = as_vectors(o, "shares", 2)
    if (shares <= 0).any():
        raise InputError(f"shares on the open simplex are positive, but one is {shares.min():g}")
    sums = shares.sum(-1).ravel()
    if (wrong := sums[abs(sums - 1) > _SUM_TOLERANCE]).size:
        raise InputError(f"shares on the simplex sum to 1 over the last axis, not {wrong[0]:.9g}")
    return over_last_axis(_core.real_from_log_shares, np.log(shares))


def log_jacobian(v: ArrayLike) -> Doubles:
    """log |det do / dv|, of shape (...). It stays accurate where shares underflow."""
    return over_last_axis(_core.log_jacobian, _as_real(v))[..., 0]


def log_density_on_simplex(on_real: Callable[[Doubles], ArrayLike], o: ArrayLike) -> Doubles:
    """The log density of the shares at `o`, given that of their real coordinates."""
    v = to_real(o)
    return np.asarray(on_real(v), np.float64) - log_jacobian(v)


def log_density_on_real(on_simplex: Callable[[Doubles], ArrayLike], v: ArrayLike) -> Doubles:
    """The log density of the real coordinates at `v`, given that of the shares."""
    return np.asarray(on_simplex(from_real(v)), np.float64) + log_jacobian(v)


def _as_real(v: ArrayLike) -> Doubles:
    return as_vectors(v, "real coordinates", 1)
