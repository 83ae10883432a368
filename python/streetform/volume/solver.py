"""Minimises the labelling energy on a dense array of costs."""

from __future__ import annotations

import warnings
from functools import partial
from numbers import Real
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike, NDArray

from streetform import _core
from streetform.errors import InputError
from streetform.memory import available_bytes
from streetform.prior import SurfacePrior
from streetform.progress import Progress, require_callback, silent
from streetform.validation import as_numbers
from streetform.volume.costs import cost_table

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class GapWarning(RuntimeWarning):
    """The gap that was asked for could not be certified. The bounds hold all the same."""


class _Arrays:
    """Stands in for the core's solution in a copy, since that cannot be pickled."""

    def __init__(self, solution: Solution) -> None:
        self._labels, self._indicator = solution.labels(), solution.indicator()

    def labels(self) -> NDArray[np.uint8]:
        return self._labels.copy()

    def indicator(self) -> NDArray[np.float32]:
        return self._indicator.copy()


class Solution:
    """The result of `solve`. The minimum lies between `lower_bound` and `energy`."""

    def __init__(self, core: _core.Solution) -> None:
        self._core: _core.Solution | _Arrays = core
        self.energy = core.floor + core.energy
        """The energy of a feasible point whose label shares are `indicator()`."""
        self.lower_bound = core.floor + core.lower_bound
        """A bound for the whole problem. It can be loose unless a gap was asked for."""
        self.gap = 1 - core.lower_bound / core.energy if core.energy > 0 else 0.0
        """(energy - lower_bound) / (energy - the sum of each voxel's cheapest cost)."""
        self.steps = core.steps
        """Primal-dual steps at full resolution."""
        self.convergence = np.reshape(core.convergence, (-1, 2)) + np.array([0, core.floor])
        """(N, 2): the energy after so many of those steps."""
        self.certified = core.stop == "certified"
        """Whether a gap was asked for and reached."""
        self.message = {
            "settled": "the energy stopped falling",
            "unsettled": "the limit on steps was reached; ask for a gap to go on",
            "certified": f"certified to a gap of {self.gap:.2g}",
            "stalled": f"the gap stopped closing at {self.gap:.2g}: single precision or the "
            "spread of the costs allows no better",
            "memory": f"a certificate holds every label in every voxel, which needs "
            f"{core.bytes_to_certify / 1e9:.1f} GB: more memory than is free",
        }[core.stop]
        """Why the solver stopped."""

    def labels(self) -> NDArray[np.uint8]:
        """(X, Y, Z): each voxel's likeliest label."""
        return self._core.labels()

    def indicator(self) -> NDArray[np.float32]:
        """(X, Y, Z, L): each voxel's distribution over the labels."""
        return self._core.indicator()

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw it with matplotlib."""
        from streetform.report.plots import plot_solution

        return plot_solution(self, ax)

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"_core": _Arrays(self)}

    def __repr__(self) -> str:
        return f"Solution(energy={self.energy:g}, lower_bound={self.lower_bound:g}; {self.message})"


def solve(
    unary: ArrayLike, prior: SurfacePrior, *, gap: float | None = None, progress: Progress = silent
) -> Solution:
    """Label a grid. `unary` is (X, Y, Z, L), z up: what each of the prior's labels costs.

    By default it stops when the energy has settled. With `gap` it goes on until the bounds are
    that close, or gives a `GapWarning` that says why they cannot be.
    """
    if not isinstance(prior, SurfacePrior):
        raise InputError(f"prior must be a SurfacePrior, not {type(prior).__name__}")
    require_callback(progress)
    costs = as_numbers(unary, "unary", kinds="fiubc")
    count = len(prior.labels)
    if costs.dtype.kind not in "fiub":
        raise InputError(f"unary must hold real numbers, but its dtype is {costs.dtype}")
    if costs.ndim != 4 or costs.shape[3] != count:
        raise InputError(
            f"unary must have the shape (X, Y, Z, {count}), one cost for each of the prior's "
            f"{count} labels, but has {costs.shape}"
        )
    if costs.size == 0:
        raise InputError(f"unary is empty: its shape is {costs.shape}")
    if gap is not None and not (isinstance(gap, Real) and 0 < float(gap) < 1):
        raise InputError(f"gap must lie between 0 and 1, but is {gap!r}")
    memory = 0 if gap is None else available_bytes()
    report = partial(progress, "solving")
    solution = Solution(_core.solve(costs, cost_table(prior), gap, memory, report))
    if gap is not None and not solution.certified:
        warnings.warn(f"gap={gap:g} was not reached: {solution.message}", GapWarning, stacklevel=2)
    return solution
