"""Tests a move and its reverse numerically."""

import math
from collections.abc import Iterable, Iterator

import numpy as np

from streetform._core import sampler
from streetform.sampling.callbacks import Callbacks, require_count
from streetform.sampling.density_check import density_fault
from streetform.sampling.model import Model, State, Vector
from streetform.sampling.moves import Aux, Move, Pair, directions
from streetform.sampling.report import Report

_LOG_TOLERANCE = 1e-4


def check_move(
    model: Model,
    move: Move | Pair,
    states: Iterable[State],
    *,
    trials: int = 10,
    draws: int = 2000,
    seed: int = 0,
) -> Report:
    """Make `trials` proposals in each direction from each state, and report what fails.

    "dimension": (x, u) and (x', u') differ in length.
    "reverse": the reverse does not lead back to (x, u).
    "jacobian": finite differences give another determinant.
    "density": `draws` draws do not follow `log_density`.
    "balance": with the engine's acceptance, more probability flows one way than the other.
    "coverage": no proposal could have been accepted, so balance was not tested.
    """
    require_count("trials", trials, 1)
    require_count("draws", draws, 100)
    require_count("seed", seed, 0, bits=64)
    run = Callbacks(model, np.random.default_rng(seed))
    group = run.checked(directions(move))
    check = _Check(run, draws)
    for given in states:
        state = run.admit(given, "a state to check")
        for ordered in (group, group[::-1])[: len(group)]:
            if ordered[0].weight(state) > 0:
                check.direction(ordered, state, trials)
    if not check.acceptable and not check.failures:
        check.failures["coverage"] = "no proposal from these states could have been accepted"
    return Report(check.failures, check.comparisons)


class _Check:
    """A `group` is the move to make, then its reverse unless it is its own."""

    def __init__(self, run: Callbacks, draws: int) -> None:
        self.run, self.draws = run, draws
        self.failures: dict[str, str] = {}
        self.comparisons = self.acceptable = 0

    def direction(self, group: list[sampler.CheckedMove], state: State, trials: int) -> None:
        move, reverse = group[0], group[-1]
        self._density(move, state, [])
        landings = [self._trial(group, state, move.draw(state)) for _ in range(trials)]
        # The reverse must really draw the choices that lead back.
        for after, back in {aux.choice: (x, aux) for x, aux in filter(None, landings)}.values():
            self._density(reverse, after, [back])

    def _holds(self, kind: str, holds: bool, fault: str, state: State) -> bool:
        self.comparisons += 1
        if not holds:
            self.failures.setdefault(kind, f"{fault}, at {state}")
        return holds

    def _density(self, move: sampler.CheckedMove, state: State, expected: list[Aux]) -> None:
        if "density" not in self.failures:
            fault = density_fault(move, state, expected, self.draws, self.run.rng)
            self._holds("density", fault is None, str(fault), state)

    def _trial(
        self, group: list[sampler.CheckedMove], state: State, aux: Aux
    ) -> tuple[State, Aux] | None:
        """Returns (x', u') if the chain could go there."""
        move, reverse = group[0], group[-1]
        after, back, claimed = move.apply(state, aux)
        if sum(self.run.densities(after)) == -math.inf or reverse.weight(after) == 0:
            return None
        here, there = _joined(state, aux), _joined(after, back)
        fault = f"{move.name!r} maps {len(here)} numbers to {len(there)}"
        if not self._holds("dimension", len(here) == len(there), fault, state):
            return None
        if reverse.log_density(after, back) == -math.inf:
            return None

        home, again, _ = reverse.apply(after, back)
        undone = _discrete(home, again) == _discrete(state, aux) and np.allclose(
            _joined(home, again), here, rtol=1e-7, atol=1e-9 * np.abs(there).max(initial=0)
        )
        fault = f"{move.name!r} with {aux}, then {reverse.name!r}, gives {home} and {again}"
        self._holds("reverse", undone, fault, state)

        estimates = _log_jacobians(move, state, aux, _discrete(after, back))
        measured = min(estimates, key=lambda value: abs(value - claimed), default=None)
        if measured is None:
            return None
        fault = f"{move.name!r} claims log |J| = {claimed:.6g}, but it is {measured:.6g}"
        self._holds("jacobian", abs(measured - claimed) < _LOG_TOLERANCE, fault, state)

        excess = self._flow(group, state, aux) - self._flow(group[::-1], after, back) - measured
        fault = f"the log of the flow by {move.name!r} over the flow back is {excess:.6g}"
        self._holds("balance", abs(excess) < 2 * _LOG_TOLERANCE, fault, state)
        self.acceptable += 1
        return after, back

    def _flow(self, group: list[sampler.CheckedMove], state: State, aux: Aux) -> float:
        """The log density of being at x, choosing the move, drawing u and accepting."""
        chosen = group[0].weight(state) / sum(move.weight(state) for move in group)
        accepted = min(sampler.log_ratio(self.run, group, state, aux), 0)
        drawn = group[0].log_density(state, aux)
        return sum(self.run.densities(state)) + math.log(chosen) + drawn + accepted


def _joined(state: State, aux: Aux) -> Vector:
    return np.concatenate([state.values, aux.values])


def _discrete(state: State, aux: Aux) -> tuple[int, ...]:
    return state.topology, len(state.values), aux.choice, len(aux.values)


def _log_jacobians(
    move: sampler.CheckedMove, state: State, aux: Aux, piece: tuple[int, ...]
) -> Iterator[float]:
    """Central differences with several steps, since no one step suits values of every size.

    A step is left out if it leaves the map's domain, or the smooth `piece` of its image.
    """
    point, cut = _joined(state, aux), len(state.values)

    def image(moved: Vector) -> Vector:
        after, back, _ = move.apply(
            State(state.topology, moved[:cut]), Aux(moved[cut:], aux.choice)
        )
        if _discrete(after, back) != piece:
            raise ValueError("the step crosses a discontinuity")
        return _joined(after, back)

    coarse, fine = np.maximum(np.abs(point), 1), np.where(point == 0, 1, np.abs(point))
    for steps in (1e-6 * coarse, 1e-8 * coarse, 1e-5 * fine):
        try:
            with np.errstate(all="ignore"):
                rows = [image(point + step) - image(point - step) for step in np.diag(steps)]
        except (ValueError, ArithmeticError):
            continue
        slopes = np.reshape(rows, (len(point), len(point))) / (2 * steps[:, None])
        if np.isfinite(slopes).all():
            yield float(np.linalg.slogdet(slopes)[1])
