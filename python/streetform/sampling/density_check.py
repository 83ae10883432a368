"""Tests that a move's draws follow the density that it claims, normaliser included.

If draws follow p and the claim is q, then for any density g and function f

    E_p[f g / (q + g)] = E_g[f p / (q + g)],

so putting q for p on the right keeps the two sides equal for all f only if the claim is true.
Both averages are of bounded terms. Here g is fitted to the draws: a normal density per choice.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from itertools import compress

import numpy as np
from numpy.random import Generator

from streetform._core import sampler
from streetform.sampling.model import State, Vector
from streetform.sampling.moves import Aux
from streetform.sampling.report import allowed_errors


def _kind(aux: Aux) -> tuple[int, int]:
    return aux.choice, len(aux.values)


class _Normal:
    def __init__(self, points: Vector) -> None:
        count, size = points.shape
        self.mean = points.mean(axis=0)
        offsets = points - self.mean
        covariance = offsets.T @ offsets / count if count > 2 * size else np.eye(size)
        ridge = np.diag(1e-10 * covariance.diagonal() + 1e-30)
        self.factor = np.linalg.cholesky(covariance + ridge)
        self.whiten = np.linalg.inv(self.factor)
        self.log_peak = -np.log(self.factor.diagonal() * math.sqrt(math.tau)).sum()


class _Reference:
    """The density g, over the choices that the pilot draws hold."""

    def __init__(self, pilot: Sequence[Aux]) -> None:
        groups = defaultdict(list)
        for aux in pilot:
            groups[_kind(aux)].append(aux.values)
        self.kinds = list(groups)
        self.longest = max(size for _, size in groups)
        self.chances = np.array([len(group) / len(pilot) for group in groups.values()])
        self.chances = (self.chances + 1 / len(groups)) / 2
        self.normals = []
        for (_, size), group in groups.items():
            if len(group) < 10 * size:
                group = [aux.values for aux in pilot if len(aux.values) == size]
            self.normals.append(_Normal(np.array(group)))

    def draw(self, count: int, rng: Generator) -> list[Aux]:
        drawn = []
        counts = rng.multinomial(count, self.chances)
        for (choice, size), normal, times in zip(self.kinds, self.normals, counts, strict=True):
            points = normal.mean + rng.standard_normal((times, size)) @ normal.factor.T
            drawn += [Aux(point, choice) for point in points]
        return drawn

    def describe(self, drawn: Sequence[Aux]) -> tuple[Vector, Vector]:
        """For each draw, log g and a row of test functions f."""
        log_g = np.full(len(drawn), -np.inf)
        white = np.zeros((len(drawn), self.longest))
        kinds = np.array([_kind(aux) for aux in drawn])
        member = (kinds[:, None] == np.array(self.kinds)).all(axis=2)
        for rows, chance, normal in zip(member.T, self.chances, self.normals, strict=True):
            if rows.any():
                points = np.array([aux.values for aux in compress(drawn, rows)])
                z = (points - normal.mean) @ normal.whiten.T
                white[rows, : z.shape[1]] = z
                log_g[rows] = math.log(chance) + normal.log_peak - (z**2).sum(axis=1) / 2
        first, second = np.triu_indices(self.longest, 1)
        signs = np.sign(white)
        shape = [signs, np.sign(np.abs(white) - 0.7), signs[:, first] * signs[:, second]]
        return log_g, np.column_stack([np.ones(len(drawn)), member, white < -1, white > 1, *shape])


def density_fault(
    move: sampler.CheckedMove, state: State, expected: Sequence[Aux], draws: int, rng: Generator
) -> str | None:
    """What is wrong, if anything. The choices in `expected` are tested even if never drawn."""
    reference = _Reference([*expected, *(move.draw(state) for _ in range(draws // 2))])
    own = [move.draw(state) for _ in range(draws)]
    terms = []
    for drawn in (own, reference.draw(draws, rng)):
        log_q = np.array([move.log_density(state, aux) for aux in drawn])
        if drawn is own and log_q.min() == -np.inf:
            return f"{move.name!r} drew {own[log_q.argmin()]}, which it gives the density 0"
        log_g, functions = reference.describe(drawn)
        share = np.exp((log_g if drawn is own else log_q) - np.logaddexp(log_q, log_g))
        terms.append(functions * share[:, None])
    left, right = terms
    error = np.sqrt((left.var(axis=0) + right.var(axis=0)) / draws) + 1 / draws
    misfit = np.abs(left.mean(axis=0) - right.mean(axis=0)) / error
    if misfit.max() <= allowed_errors(len(misfit)):
        return None
    return (
        f"the draws of {move.name!r} are {misfit.max():.0f} standard errors from its log_density, "
        "which must be normalised, count the choice, and be -inf where nothing is drawn"
    )
