"""R-hat and effective sample size, as Vehtari et al. (2021) define them.

Draws have the shape (chains, draws), with at least FEWEST_DRAWS a chain. They are computed here
because importing ArviZ takes longer than inferring several junctions; the tests compare the two.
"""

from functools import lru_cache
from statistics import NormalDist
from typing import Any

import numpy as np
from numpy.typing import NDArray

FEWEST_DRAWS = 8


def r_hat(draws: NDArray[Any]) -> float | None:
    """The larger of the rank-normalised and folded split R-hats; None for constant draws."""
    halves = _halves(draws)
    if halves.min() == halves.max():
        return None
    folded = np.abs(halves - np.median(halves))
    return max(_spread(_normal_scores(halves)), _spread(_normal_scores(folded)))


def bulk_ess(draws: NDArray[Any]) -> float | None:
    """The effective sample size of the ranks; None for constant draws."""
    return _ess(_normal_scores(_halves(draws)))


def mean_ess(draws: NDArray[Any]) -> float | None:
    """The number of independent draws with as good a mean; None for constant draws."""
    return _ess(_halves(draws))


def _halves(draws: NDArray[Any]) -> NDArray[np.float64]:
    half = draws.shape[1] // 2
    return np.concatenate([draws[:, :half], draws[:, -half:]], dtype=np.float64)


@lru_cache(maxsize=2)
def _score_table(count: int) -> NDArray[np.float64]:
    """Blom's normal scores of the ranks 1, 1.5, ..., count."""
    levels = (np.arange(2, 2 * count + 1) / 2 - 0.375) / (count + 0.25)
    return np.fromiter(map(NormalDist().inv_cdf, levels.tolist()), np.float64)


def _normal_scores(values: NDArray[np.float64]) -> NDArray[np.float64]:
    _, which, ties = np.unique(values.ravel(), return_inverse=True, return_counts=True)
    scores: NDArray[np.float64] = _score_table(values.size)[2 * ties.cumsum() - ties - 1]
    return scores[which].reshape(values.shape)


def _spread(scores: NDArray[np.float64]) -> float:
    length = scores.shape[1]
    within = max(scores.var(axis=1, ddof=1).mean(), 1e-12)  # finite for chains that never move
    return float(np.sqrt(1 - 1 / length + scores.mean(axis=1).var(ddof=1) / within))


def _ess(values: NDArray[np.float64]) -> float | None:
    if values.min() == values.max():
        return None
    length = values.shape[1]
    means = values.mean(axis=1, keepdims=True)
    size = 1 << (2 * length - 1).bit_length()
    power = np.abs(np.fft.rfft(values - means, size)) ** 2
    covariance = np.fft.irfft(power.mean(axis=0), size)[:length] / length
    within = covariance[0] * length / (length - 1)
    correlation = 1 - (within - covariance) / (covariance[0] + means.var(ddof=1))
    correlation[0] = 1
    # Geyer's estimate: sum neighbouring pairs while they are positive, and let none rise.
    pairs = correlation[: (length - 1) // 2 * 2].reshape(-1, 2).sum(axis=1)
    end = int(np.argmax(np.append(pairs[:-1] <= 0, True)))
    time = 2 * np.minimum.accumulate(pairs[:end]).sum() - 1 + max(correlation[2 * end], 0)
    return float(values.size / max(time, 1 / np.log10(values.size)))
