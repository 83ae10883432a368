"""Tests that a kernel returns the prior when the likelihood is switched off."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from streetform.sampling.callbacks import Callbacks
from streetform.sampling.chains import sample
from streetform.sampling.diagnostics import SMALLEST_ESS
from streetform.sampling.mixing import mean_ess
from streetform.sampling.model import Model, Quantities, State, Vector
from streetform.sampling.moves import Kernel
from streetform.sampling.report import Report, allowed_errors

_LEVELS = (0.1, 0.3, 0.5, 0.7, 0.9)
_COMMON = 0.05  # events that are rarer, or whose opposite is, need not be well sampled


def check_prior(
    model: Model,
    kernel: Kernel,
    draw_prior: Callable[[Generator], State],
    *,
    quantities: Quantities | None = None,
    chains: int = 4,
    draws: int = 5000,
    thin: int = 1,
    seed: int = 0,
) -> Report:
    """Compare chains at beta 0 with as many independent draws from `draw_prior`.

    It compares the chance of each "topology", and five quantiles of each quantity, over all
    topologies and within each. Without `quantities`, each of the state's values is one. A failure
    is named after what differs, or "mixing" if the chains move too slowly to tell.
    """
    model = replace(model, log_likelihood=lambda _: 0.0)
    # Chains that start in the prior need no warm-up.
    chained = sample(
        model,
        kernel,
        draw_prior,
        chains=chains,
        warmup=0,
        draws=draws,
        thin=thin,
        seed=seed,
        betas=[0],
    ).states
    run, count = Callbacks(model, np.random.default_rng(seed)), chains * draws
    direct = [run.admit(draw_prior(run.rng), "a draw from the prior") for _ in range(count)]
    states = [*direct, *(state for chain in chained for state in chain)]
    events: list[tuple[str, str, float, float, float | None]] = []
    for name, words, holds in _events(states, quantities):
        size = mean_ess(holds[count:].reshape(chains, draws))
        events.append((name, words, float(holds[:count].mean()), float(holds[count:].mean()), size))

    common = [size for _, _, due, _, size in events if _COMMON <= due <= 1 - _COMMON]
    slowest = min(filter(None, common), default=chains)
    failures = {}
    worst = dict.fromkeys((name for name, *_ in events), allowed_errors(len(events)))
    for name, words, due, found, size in events:
        variance = max(due * (1 - due), found * (1 - found), 1 / count)
        # A rare event comes in a few runs, from which its own autocorrelation is hard to tell.
        effective = size if size and _COMMON <= due <= 1 - _COMMON else min(size or count, slowest)
        misfit = abs(found - due) / math.sqrt(variance * (1 / effective + 1 / count))
        if misfit > worst[name]:
            worst[name] = misfit
            failures[name] = (
                f"{words} in {found:.1%} of the chains' draws and {due:.1%} of the prior's, "
                f"{misfit:.0f} standard errors apart"
            )
    if slowest < SMALLEST_ESS:
        failures["mixing"] = f"{slowest:.0f} effective draws are too few; raise draws or thin"
    return Report(failures, len(events))


def _columns(states: Sequence[State], quantities: Quantities | None) -> dict[str, Vector]:
    """NaN where a state has no such value."""
    if quantities:
        return {name: np.array([float(of(x)) for x in states]) for name, of in quantities.items()}
    table = np.full((len(states), max(len(state.values) for state in states)), np.nan)
    for row, state in zip(table, states, strict=True):
        row[: len(state.values)] = state.values
    return {f"values[{index}]": column for index, column in enumerate(table.T)}


def _events(
    states: Sequence[State], quantities: Quantities | None
) -> Iterator[tuple[str, str, NDArray[np.bool_]]]:
    """Each event's subject, its description and where it holds. The prior's half comes first."""
    topology, half = np.array([state.topology for state in states]), len(states) // 2
    scopes = {"": np.ones(len(states), bool)}
    for k in np.unique(topology):
        scopes[f"the topology is {k} and "] = topology == k
        yield "topology", f"the topology is {k}", topology == k
    for name, column in _columns(states, quantities).items():
        for words, scope in scopes.items():
            known = column[:half][(scope & np.isfinite(column))[:half]]
            for level in np.unique(np.quantile(known, _LEVELS)) if len(known) else ():
                yield name, f"{words}{name} <= {level:.4g}", scope & (column <= level)
