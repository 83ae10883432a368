"""The prior over a junction's arm count and the angles between its arms."""

from collections.abc import Callable, Iterable
from typing import Annotated, Self

import numpy as np
from numpy.typing import ArrayLike
from pydantic import BaseModel, ConfigDict, Field, model_validator

from streetform.errors import InputError
from streetform.sampling import simplex
from streetform.sampling.mixture import Component, DirichletProcessMixture, StudentMixture
from streetform.sampling.points import Doubles, as_vectors

ARM_COUNTS = range(2, 7)

_MAX_COMPONENTS = 10  # more do no better on towns left out, and slow the junction sampler
_PSEUDO_JUNCTIONS = 2  # of each arm count
_HEADING_NOISE = np.radians(0.7)  # maps draw many roads exactly straight, which no road is
# The broad component: its weight in junctions, and a scale near that of a Dirichlet(4, ..., 4).
_BROAD_JUNCTIONS, _BROAD_SCALE, _BROAD_FREEDOM = 10, 0.2, 4
_FEWEST_TO_FIT = 10


class AnglePrior(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    arm_count_probability: dict[int, Annotated[float, Field(gt=0, le=1)]]
    mixtures: dict[int, StudentMixture]
    """Per arm count, over `simplex.to_real` of the gaps. Only its average over the cyclic shifts
    of the gaps has a meaning."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not set(self.arm_count_probability) == set(self.mixtures) == set(ARM_COUNTS):
            raise ValueError(f"each arm count in {[*ARM_COUNTS]} needs a probability and a mixture")
        if abs(sum(self.arm_count_probability.values()) - 1) > 1e-6:
            raise ValueError("the arm counts' probabilities must sum to 1")
        for k, mixture in self.mixtures.items():
            if mixture.dimension != k - 1:
                raise ValueError(f"the mixture for {k} arms must have dimension {k - 1}")
        return self

    def log_density(self, headings: ArrayLike) -> Doubles:
        """Of the unordered headings (..., k) in radians, given k. It is -inf if two coincide."""
        gaps = gaps_between(headings)
        k = _as_arm_count(gaps.shape[-1])
        return log_heading_density(self.mixtures[k].log_density, gaps)

    def sample(self, rng: np.random.Generator, k: int) -> Doubles:
        """The k headings of one junction, in radians, ascending in [0, 2 pi)."""
        gaps = simplex.from_real(self.mixtures[_as_arm_count(k)].sample(rng)[0])
        turns: Doubles = (rng.uniform() + np.cumsum(gaps)) % 1
        return 2 * np.pi * np.sort(turns)


def gaps_between(headings: ArrayLike) -> Doubles:
    """From headings (..., k) in radians, the shares of a turn between neighbours, going left."""
    turns = np.sort(as_vectors(headings, "headings", 1) / (2 * np.pi) % 1, axis=-1)
    return np.diff(turns, axis=-1, append=turns[..., :1] + 1)


def cyclic_shifts(gaps: Doubles) -> Doubles:
    """(..., k) to (..., k, k): the same junction, described from each of its arms."""
    return np.stack([np.roll(gaps, -first, axis=-1) for first in range(gaps.shape[-1])], axis=-2)


def widest_last(gaps: Doubles) -> Doubles:
    """(N, k): of each junction's descriptions, the one that ends with its widest gap."""
    first = (gaps.argmax(1) + 1) % gaps.shape[1]
    return np.asarray(cyclic_shifts(gaps)[np.arange(len(gaps)), first], np.float64)


def log_heading_density(on_real: Callable[[Doubles], ArrayLike], gaps: Doubles) -> Doubles:
    """The log of k g / (2 pi)^k, the density of unordered headings with a uniform rotation.

    g is the density of the gaps, averaged over their cyclic shifts, and `on_real` gives the log
    density of their real coordinates.
    """
    k, distinct = gaps.shape[-1], np.asarray((gaps > 0).all(-1))
    shifts = cyclic_shifts(np.where(distinct[..., None], gaps, 1 / k))
    total = np.logaddexp.reduce(simplex.log_density_on_simplex(on_real, shifts), axis=-1)
    return np.where(distinct, total - k * np.log(2 * np.pi), -np.inf)


def group_by_arm_count(junctions: Iterable[ArrayLike]) -> dict[int, Doubles]:
    """From each junction's headings in degrees, an (N, k) array in radians for every k."""
    groups: dict[int, list[Doubles]] = {k: [] for k in ARM_COUNTS}
    for junction in junctions:
        headings = as_vectors(junction, "a junction's headings", 1)
        if headings.ndim != 1:
            raise InputError(f"a junction is a flat list of headings, not shape {headings.shape}")
        groups[_as_arm_count(len(headings))].append(headings)
    return {k: np.radians(group).reshape(-1, k) for k, group in groups.items()}


def learn_angle_prior(junctions: Iterable[ArrayLike], seed: int = 0) -> AnglePrior:
    """Learns from each junction's headings, in degrees and in any order."""
    groups = group_by_arm_count(junctions)
    if not any(map(len, groups.values())):
        raise InputError("there are no junctions to learn from")
    counts = {k: len(group) + _PSEUDO_JUNCTIONS for k, group in groups.items()}
    return AnglePrior(
        arm_count_probability={k: count / sum(counts.values()) for k, count in counts.items()},
        mixtures={k: _learn_mixture(group, seed) for k, group in groups.items()},
    )


def _learn_mixture(headings: Doubles, seed: int) -> StudentMixture:
    count, k = headings.shape
    # Logarithms of ratios to the last gap share its variance; this scale favours no gap.
    scale = _BROAD_SCALE * (np.eye(k - 1) + 1)
    components = [Component(_BROAD_JUNCTIONS, _BROAD_FREEDOM, np.zeros(k - 1), scale)]
    if count >= _FEWEST_TO_FIT:
        learner = DirichletProcessMixture(seed=seed, max_components=_MAX_COMPONENTS - 1)
        noisy = np.random.default_rng([seed, k]).normal(headings, _HEADING_NOISE)
        learned = learner.fit(simplex.to_real(widest_last(gaps_between(noisy))))
        components += [part._replace(weight=count * part.weight) for part in learned.components()]
    return StudentMixture.from_components(components)


def _as_arm_count(k: int) -> int:
    if k not in ARM_COUNTS:
        raise InputError(f"a junction has {ARM_COUNTS[0]} to {ARM_COUNTS[-1]} arms, not {k}")
    return k
