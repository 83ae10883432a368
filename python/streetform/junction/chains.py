"""Runs the core's chains until they have converged, or for a given number of steps."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from streetform._core import junction as core
from streetform.junction.consensus import supported_arms
from streetform.junction.frame import Rows
from streetform.junction.scene import Scene
from streetform.sampling.diagnostics import (
    LARGEST_R_HAT,
    SMALLEST_ESS,
    Diagnostics,
    Exploration,
    diagnose,
)

_CHAINS, _DRAWS = 4, 250
_THIN = 6  # steps between the samples that the draws and the atlas are taken from
# The warm-up scouts without leaps, annealed at first, and then has rounds with them.
_SCOUTING_SHARE, _ANNEALED_FROM, _ROUNDS = 0.33, 0.35, 5
_MOST_WARMUP_SAMPLES = 500
# Steps of each chain, when it is left to the verdict.
_WARMUP, _MOST_STEPS = 2200, 30_000
_LEAST_GROWTH = 1.15
# Chains that would have to be this many times as long have found what the atlas lacks.
_WORTH_REFITTING, _GROWTH_ON_REFITTING = 2.6, 1.5


class Draws(NamedTuple):
    rows: Rows
    """Layouts in the core's form, by chain and then draw."""
    traces: dict[str, NDArray[Any]]
    diagnostics: Diagnostics
    steps: int
    """Of each chain, after the warm-up."""


def draw(
    scene: Scene, posterior: core.Posterior, seed: int, steps: int | None, start: Rows | None
) -> Draws:
    """Chains that are given a `start` all begin there, and are not annealed."""
    chains = core.Chains(posterior, _CHAINS, seed, start)
    annealed_from = _ANNEALED_FROM if start is None else 1
    warm_up(chains, _WARMUP if steps is None else steps * 3 // 4, annealed_from)
    if steps is None:
        return _until_converged(scene, chains)
    chains.run(0, _DRAWS, steps // _DRAWS, 1)
    return _judged(scene, chains, steps)


def warm_up(chains: core.Chains, steps: int, annealed_from: float) -> None:
    """Leaves the chains with an atlas to leap by, and with no samples."""
    thin = max(_THIN, steps // _MOST_WARMUP_SAMPLES)
    scouting = int(_SCOUTING_SHARE * steps)
    chains.run(scouting // 2, scouting // 2 // thin, thin, annealed_from)
    chains.adapt()
    for _ in range(_ROUNDS):
        chains.run(0, (steps - scouting) // _ROUNDS // thin, thin, 1)
        chains.adapt()


def _until_converged(scene: Scene, chains: core.Chains) -> Draws:
    """Lengthens the chains. On refitting the atlas, all that they have drawn becomes warm-up."""
    kept, more, left = 0, _DRAWS, _MOST_STEPS // _THIN
    while True:
        chains.run(0, more, _THIN, 1)
        kept, left = kept + more, left - more
        draws = _judged(scene, chains, kept * _THIN)
        if draws.diagnostics.converged or left == 0:
            return draws
        shortfall, afresh = _shortfall(draws.diagnostics), int(kept * _GROWTH_ON_REFITTING)
        if shortfall > _WORTH_REFITTING and afresh <= left:
            chains.adapt()
            kept, more = 0, afresh
        else:
            more = min(int(kept * (shortfall - 1)), left)


def _shortfall(diagnostics: Diagnostics) -> float:
    """About how many times as long the chains would have to be."""
    r_hat = max(filter(None, diagnostics.r_hat.values()), default=1)
    size = min(filter(None, diagnostics.ess.values()), default=1)
    return max(_LEAST_GROWTH, SMALLEST_ESS / size, (r_hat - 1) / (LARGEST_R_HAT - 1))


def _judged(scene: Scene, chains: core.Chains, steps: int) -> Draws:
    rows, log_densities, traffic = (
        table.reshape(-1, table.shape[2]) for table in chains.samples(_DRAWS)
    )
    if scene.has_tracks_only:
        rows = supported_arms(rows, traffic)
    centers = scene.frame.origin + scene.frame.turn_back(rows[:, 1] + 1j * rows[:, 2])
    counts = rows[:, 0].astype(int).reshape(_CHAINS, -1)
    quantities = {
        "center_x": centers.real,
        "center_y": centers.imag,
        "mean_width": np.nanmean(rows[:, 4::2], axis=1),
        "log_density": log_densities,
    }
    traces = {name: trace.reshape(counts.shape) for name, trace in quantities.items()}
    acceptance = chains.acceptance
    jumps = sum(
        tried for name, (tried, _) in acceptance.items() if name.startswith(("add", "remove"))
    )
    diagnostics = diagnose(counts, traces, acceptance, Exploration(chains.arms_at_start, jumps))
    return Draws(rows, {"arm_count": counts} | traces, diagnostics, steps)
