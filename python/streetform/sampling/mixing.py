"""R-hat and effective sample size, as Vehtari et al. (2021) define them.

Draws have the shape (chains, draws), with at least FEWEST_DRAWS a chain. They are computed here
because importing ArviZ takes longer than inferring several junctions; the tests compare the two.
"""

import math
from functools import lru_cache
from statistics import NormalDist
from typing import Any

import numpy as np
from numpy.typing import NDArray

FEWEST_DRAWS = 8


def r_hat_and_ess(draws: NDArray[Any]) -> tuple[float | None, float | None]:
    """The larger of the rank-normalised and folded split R-hats, and the effective sample size of
    the ranks. Both are None for constant draws."""
    halves = _halves(draws)
    if halves.min() == halves.max():
        return None, None
    scores, median = _normal_scores(halves)
    folded, _ = _normal_scores(np.abs(halves - median))
    return max(_spread(scores), _spread(folded)), _ess(scores)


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


def _normal_scores(values: NDArray[np.float64]) -> tuple[NDArray[np.float64], float]:
    """And the median of the values, whose count is even."""
    order = values.argsort(axis=None)
    ranked, scores, middle = values.take(order), np.empty(values.size), values.size // 2
    edges = np.concatenate([[True], ranked[1:] != ranked[:-1], [True]]).nonzero()[0]
    first, end = edges[:-1], edges[1:]  # of each run of ties
    scores[order] = _score_table(values.size)[first + end - 1].repeat(end - first)
    return scores.reshape(values.shape), float(ranked[middle - 1] + ranked[middle]) / 2


def _centred(values: NDArray[np.float64]) -> tuple[NDArray[np.float64], float]:
    """Each chain less its mean, and the variance of those means."""
    means = values.sum(axis=1) / values.shape[1]
    offsets = means - means.sum() / len(means)
    return values - means[:, None], float(offsets @ offsets) / (len(means) - 1)


def _spread(scores: NDArray[np.float64]) -> float:
    (chains, length), (offsets, between) = scores.shape, _centred(scores)
    within = float(np.square(offsets).sum()) / (chains * (length - 1))
    return math.sqrt(1 - 1 / length + between / max(within, 1e-12))  # finite if no chain moves


def _ess(values: NDArray[np.float64]) -> float | None:
    if values.min() == values.max():
        return None
    (chains, length), (offsets, between) = values.shape, _centred(values)
    size = 1 << (2 * length - 1).bit_length()
    spectra = np.fft.rfft(offsets, size)
    power = (spectra * spectra.conj()).sum(axis=0)
    covariance = np.fft.irfft(power, size)[:length] / (chains * length)
    within = covariance[0] * length / (length - 1)
    correlation = 1 - (within - covariance) / (covariance[0] + between)
    correlation[0] = 1
    # Geyer's estimate: sum neighbouring pairs while they are positive, and let none rise.
    pairs = correlation[: (length - 1) // 2 * 2].reshape(-1, 2).sum(axis=1)
    end = int(np.argmax(np.append(pairs[:-1] <= 0, True)))
    time = 2 * np.minimum.accumulate(pairs[:end]).sum() - 1 + max(correlation[2 * end], 0)
    return float(values.size / max(time, 1 / np.log10(values.size)))
