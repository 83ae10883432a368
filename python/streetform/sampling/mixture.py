"""Density estimation with a Dirichlet-process mixture of Gaussians."""

from collections.abc import Iterable, Sequence
from typing import Annotated, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from pydantic import BaseModel, ConfigDict, Field, FiniteFloat, model_validator

from streetform._core import mixture as _core
from streetform.errors import InputError
from streetform.sampling.points import Doubles, as_finite, over_last_axis

_Positive = Annotated[FiniteFloat, Field(gt=0)]
_Vector = tuple[FiniteFloat, ...]

_AVERAGED_PARTITIONS = 30
_SPLITS_OR_MERGES = 2  # per sweep
# Noise of this share of a column's size keeps ties and constant columns from having no width.
_RESOLUTION = 1e-4
_SIZE_LIMIT = 1e140  # its square, and its inverse's, must fit in a double


class Component(NamedTuple):
    weight: float
    degrees_of_freedom: float
    mean: Doubles
    scale: Doubles


class StudentMixture(BaseModel):
    """A normalised mixture of multivariate Student-t densities."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    weights: tuple[_Positive, ...] = Field(min_length=1)
    degrees_of_freedom: tuple[_Positive, ...]
    means: tuple[_Vector, ...]
    scales: tuple[tuple[_Vector, ...], ...]
    """Symmetric and positive definite; the covariances, as the degrees of freedom grow."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if {len(self.degrees_of_freedom), len(self.means), len(self.scales)} != {len(self.weights)}:
            raise ValueError("each weight needs its degrees of freedom, a mean and a scale")
        rows = [row for scale in self.scales for row in (scale, *scale)]
        if self.dimension == 0 or {len(row) for row in (*self.means, *rows)} != {self.dimension}:
            raise ValueError("the means must have one length d > 0, and the scales be d x d")
        if abs(sum(self.weights) - 1) > 1e-6:
            raise ValueError(f"the weights must sum to 1, not {sum(self.weights):.9g}")
        scales = np.array(self.scales)
        if (abs(scales - scales.swapaxes(1, 2)) > 1e-9 * abs(scales).max(1, keepdims=True)).any():
            raise ValueError("the scales must be symmetric")
        _ = self.core  # refuses a scale that is not positive definite
        return self

    @classmethod
    def from_components(cls, components: Iterable[Component]) -> Self:
        """The weights are scaled to sum to 1."""
        weights, freedom, means, scales = map(np.array, zip(*components, strict=True))
        return cls(
            weights=(weights / weights.sum()).tolist(),
            degrees_of_freedom=freedom.tolist(),
            means=means.tolist(),
            scales=scales.tolist(),
        )

    def components(self) -> list[Component]:
        means, scales = np.array(self.means), np.array(self.scales)
        return list(map(Component, self.weights, self.degrees_of_freedom, means, scales))

    @property
    def dimension(self) -> int:
        return len(self.means[0])

    @property
    def core(self) -> _core.Mixture:
        """The same density, for the compiled core."""
        return _core.Mixture(self.weights, self.degrees_of_freedom, self.means, self.scales)

    def log_density(self, queries: ArrayLike) -> Doubles:
        """(..., d) to (...). In one dimension, a number or a flat array will do too."""
        points = as_finite(queries, "the queries")
        if self.dimension == 1 and points.ndim < 2:
            points = points[..., None]
        if points.shape[-1:] != (self.dimension,):
            raise InputError(
                f"the queries must have shape (..., {self.dimension}), not {points.shape}"
            )
        return over_last_axis(self.core.log_density, points)[..., 0]

    def sample(self, rng: np.random.Generator | int, count: int = 1) -> Doubles:
        """(count, d) independent draws, from a generator or a seed."""
        if count < 0:
            raise InputError(f"the count of samples cannot be negative, but is {count}")
        rng = np.random.default_rng(rng)
        chosen = rng.choice(len(self.weights), count, p=np.divide(self.weights, sum(self.weights)))
        freedom = np.array(self.degrees_of_freedom)[chosen]
        white = rng.standard_normal((count, self.dimension))
        white *= np.sqrt(freedom / rng.chisquare(freedom))[:, None]
        offsets = np.einsum("nij,nj->ni", np.linalg.cholesky(self.scales)[chosen], white)
        return np.asarray(np.array(self.means)[chosen] + offsets, np.float64)


class DirichletProcessMixture(BaseModel):
    """Learns a density by collapsed Gibbs sampling with split-merge moves."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    seed: int = Field(default=0, ge=0, lt=2**64)
    sweeps: int = Field(default=300, ge=1)
    """Passes over the points. The first half is discarded."""
    max_components: int | None = Field(default=None, ge=2)
    """For a density that is quick to evaluate: keep only the sampled partition that fits best when
    cut to this size, instead of the average of many."""

    def fit(self, points: ArrayLike) -> StudentMixture:
        """The posterior predictive density, given (N, d) points or N numbers."""
        standard, centre, unit = _standardise(_as_rows(points), np.random.default_rng(self.seed))
        partitions = self._sample_partitions(standard)
        if self.max_components is not None:
            cut = [_cut(partition, self.max_components) for partition in partitions]
            fits = [StudentMixture.from_components(c).log_density(standard).sum() for c in cut]
            partitions = [cut[np.argmax(fits)]]
        return StudentMixture.from_components(
            Component(weight, freedom, centre + unit * mean, np.outer(unit, unit) * scale)
            for partition in partitions
            for weight, freedom, mean, scale in partition
        )

    def _sample_partitions(self, standard: Doubles) -> list[list[Component]]:
        process = _core.DirichletProcess(standard, self.seed)
        kept = set(np.linspace(self.sweeps // 2, self.sweeps - 1, _AVERAGED_PARTITIONS, dtype=int))
        partitions = []
        for sweep in range(self.sweeps):
            process.advance(1, _SPLITS_OR_MERGES)
            if sweep in kept:
                partitions.append([Component(*fields) for fields in process.predictive()])
        return partitions


def _as_rows(points: ArrayLike) -> Doubles:
    array = as_finite(points, "the points")
    if array.ndim not in (1, 2) or array.size == 0:
        raise InputError(f"the points must have shape (N, d) or (N,), N > 0, not {array.shape}")
    return array.reshape(len(array), -1)


def _standardise(points: Doubles, rng: np.random.Generator) -> tuple[Doubles, Doubles, Doubles]:
    """The points with mean 0 and variance 1 in each column, in a random order; centre; unit."""
    largest = abs(points).max(0)
    if ((largest > _SIZE_LIMIT) | ((largest > 0) & (largest < 1 / _SIZE_LIMIT))).any():
        raise InputError(
            f"a column's values must be of a size between {1 / _SIZE_LIMIT:g} and {_SIZE_LIMIT:g}; "
            "rescale it"
        )
    centre, constant = points.mean(0), np.ptp(points, axis=0) == 0
    unit = np.where(constant, _RESOLUTION * np.where(largest > 0, largest, 1), points.std(0))
    noise = np.where(constant, 1, _RESOLUTION) * rng.standard_normal(points.shape)
    return rng.permutation((points - centre) / unit + noise), centre, unit


def _cut(partition: Sequence[Component], size: int) -> list[Component]:
    """The last component, which is the base's, takes the weight of the smallest clusters."""
    *clusters, base = partition
    clusters.sort(key=lambda cluster: -cluster.weight)
    dropped = sum(cluster.weight for cluster in clusters[size - 1 :])
    return [*clusters[: size - 1], base._replace(weight=base.weight + dropped)]
