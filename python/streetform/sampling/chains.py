"""Runs a model written in Python on the C++ engine."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from streetform._core import sampler
from streetform.errors import InputError
from streetform.sampling.callbacks import Callbacks, require_count
from streetform.sampling.diagnostics import Diagnostics, Exploration, diagnose
from streetform.sampling.mixing import FEWEST_DRAWS
from streetform.sampling.model import Model, Quantities, State
from streetform.sampling.moves import Kernel

_BUILT_IN = ("topology", "log_prior", "log_likelihood")


@dataclass(frozen=True)
class Samples:
    """`states[chain][draw]`, and (chains, draws) arrays that ArviZ takes as a posterior.

    The arrays are "topology", "log_prior", "log_likelihood" and each quantity.
    """

    states: list[list[State]] = field(repr=False)
    arrays: dict[str, NDArray[Any]] = field(repr=False)
    diagnostics: Diagnostics


def sample(
    model: Model,
    kernel: Kernel,
    start: State | Callable[[Generator], State],
    *,
    chains: int = 4,
    warmup: int = 1000,
    draws: int = 1000,
    thin: int = 1,
    seed: int = 0,
    betas: Sequence[float] = (1.0,),
    quantities: Quantities | None = None,
    progress: Callable[[float], None] | None = None,
) -> Samples:
    """Run each chain for `warmup` steps of the kernel, then keep every `thin`-th state.

    `start` is best a function that draws widely spread states. Each chain has one replica per
    beta, which samples prior * likelihood ** beta and swaps states with its neighbours; the draws
    are the first replica's. `quantities` are recorded and diagnosed. `progress` hears the share
    that is done.
    """
    require_count("chains", chains, 1)
    require_count("warmup", warmup, 0)
    require_count("draws", draws, FEWEST_DRAWS)
    require_count("thin", thin, 1)
    require_count("seed", seed, 0, bits=64)
    betas = [float(beta) for beta in betas]
    if not (betas and betas[0] <= 1 and betas[-1] >= 0 and all(a > b for a, b in pairwise(betas))):
        raise InputError(f"betas must decrease from at most 1 to at least 0, not {betas}")
    quantities = quantities or {}
    if any(name in quantities for name in _BUILT_IN):
        raise InputError(f"no quantity may be named {' or '.join(_BUILT_IN)}")

    generators = np.random.default_rng(seed).spawn(chains)
    run = Callbacks(model, generators[0])
    starts: dict[int, int] = {}
    states: list[list[State]] = [[] for _ in range(chains)]
    numbers: list[float] = []  # of each draw in turn: both densities, then the quantities

    def begin(chain: int) -> State:
        run.rng = generators[chain]
        state = run.admit(start(run.rng) if callable(start) else start, "the start")
        starts.setdefault(chain, state.topology)
        return state

    def record(chain: int, state: State, log_prior: float, log_likelihood: float) -> None:
        states[chain].append(state)
        numbers.extend((log_prior, log_likelihood))
        for of in quantities.values():
            numbers.append(float(of(state)))

    schedule = chains, warmup, draws, thin, seed, betas
    moves, swaps = sampler.run(run, run.plan(kernel), begin, record, *schedule, progress)

    acceptance: dict[str, tuple[int, int]] = {}
    for name, proposed, accepted in moves:  # a move may appear more than once in the kernel
        before = acceptance.get(name, (0, 0))
        acceptance[name] = before[0] + proposed, before[1] + accepted
    if len(betas) > 1:
        acceptance["tempering swap"] = swaps
    jumps = round(sum(proposed * run.jumping_share(name) for name, proposed, _ in moves))
    exploration = None if model.single_topology else Exploration(list(starts.values()), jumps)

    topology = np.array([[state.topology for state in chain] for chain in states], np.int64)
    columns = np.reshape(numbers, (chains, draws, -1)).transpose(2, 0, 1)
    series = dict(zip([*_BUILT_IN[1:], *quantities], columns, strict=True))
    # At beta 0 the likelihood takes no part, and may be 0.
    judged = {name: x for name, x in series.items() if betas[0] > 0 or name != "log_likelihood"}
    diagnostics = diagnose(topology, judged, acceptance, exploration)
    return Samples(states, {"topology": topology, **series}, diagnostics)
