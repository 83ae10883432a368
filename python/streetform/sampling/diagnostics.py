"""What a set of chains says about the topology, and whether to believe it."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from streetform.errors import InputError
from streetform.sampling.mixing import FEWEST_DRAWS, mean_ess, r_hat_and_ess

LARGEST_R_HAT = 1.05
SMALLEST_ESS = 100
# Draws that change topology less often than this cannot vouch for it by R-hat and ESS alone.
FEWEST_CHANGES = 10
FEWEST_JUMPS_A_CHAIN = 100


@dataclass(frozen=True)
class Exploration:
    """How hard the chains were made to look at other topologies."""

    starts: Sequence[int]  # each chain's topology before the warm-up
    jumps_proposed: int  # proposals of another topology after the warm-up, over all chains


@dataclass(frozen=True)
class Acceptance:
    """Counts after the warm-up, over all chains. A move never proposed has no rate."""

    proposed: int
    accepted: int
    rate: float | None


@dataclass(frozen=True)
class Diagnostics:
    """`r_hat` and `ess` hold "topology" and each quantity, with None for constant draws."""

    probability: dict[int, float]  # of each topology that was drawn
    error: dict[int, float]  # the Monte Carlo standard error of that probability, never 0
    acceptance: dict[str, Acceptance]
    r_hat: dict[str, float | None]
    ess: dict[str, float | None]
    converged: bool
    verdict: str

    def as_dict(self) -> dict[str, Any]:
        """For JSON: keys are strings, and numbers are finite."""
        fields = asdict(self)
        for name in ("probability", "error"):
            fields[name] = {str(topology): value for topology, value in fields[name].items()}
        return fields

    def __str__(self) -> str:
        lines = ["topology  probability"]
        lines += [f"{k:8}  {p:.4f} +- {self.error[k]:.4f}" for k, p in self.probability.items()]
        lines += [
            f"{name}: {move.rate:.1%} of {move.proposed} accepted"
            for name, move in self.acceptance.items()
            if move.rate is not None
        ]
        return "\n".join([*lines, self.verdict])


def diagnose(
    topology: ArrayLike,
    quantities: Mapping[str, ArrayLike],
    acceptance: Mapping[str, tuple[int, int]],
    exploration: Exploration | None,
) -> Diagnostics:
    """Judge draws of the shape (chains, draws). `acceptance` gives (proposed, accepted) by move.

    Chains that seldom or never change topology look perfect to R-hat. They count as converged only
    if they started in different topologies, came to agree, and were offered many jumps away.
    `exploration` is None for a model that has one topology only.
    """
    drawn = np.asarray(topology)
    if drawn.ndim != 2 or drawn.dtype.kind not in "iu" or drawn[:1].size < FEWEST_DRAWS:
        raise InputError(
            f"topology must be integers of shape (chains, draws), with {FEWEST_DRAWS} draws or more"
        )
    series = {"topology": drawn}
    for name, values in quantities.items():
        if name in series:
            raise InputError("no quantity may be named 'topology'")
        series[name] = np.asarray(values, dtype=np.float64)
        if series[name].shape != drawn.shape or not np.isfinite(series[name]).all():
            raise InputError(f"the quantity {name!r} must be finite, with the shape {drawn.shape}")

    r_hats: dict[str, float | None] = {}
    sizes: dict[str, float | None] = {}
    for name, values in series.items():
        r_hats[name], sizes[name] = r_hat_and_ess(values)
    visits = {int(k): drawn == k for k in np.unique(drawn)}
    doubt = _stuck(drawn, exploration) or _unmixed(len(drawn), r_hats, sizes)
    return Diagnostics(
        probability={k: float(there.mean()) for k, there in visits.items()},
        error={k: _error(there) for k, there in visits.items()},
        acceptance={
            name: Acceptance(int(tried), int(taken), float(taken / tried) if tried else None)
            for name, (tried, taken) in acceptance.items()
        },
        r_hat=r_hats,
        ess=sizes,
        converged=doubt is None,
        verdict=f"Not converged: {doubt}." if doubt else f"Converged: {_grounds(r_hats, sizes)}.",
    )


def _error(there: NDArray[np.bool_]) -> float:
    """The spread of a share under a flat prior. A chain that never varies counts as one draw."""
    count = mean_ess(there) or len(there)
    share = (there.mean() * count + 1) / (count + 2)
    return math.sqrt(share * (1 - share) / (count + 3))


def _stuck(drawn: NDArray[Any], exploration: Exploration | None) -> str | None:
    changes = np.count_nonzero(np.diff(drawn))
    if exploration is None or changes >= FEWEST_CHANGES:
        return None
    seldom = f"the topology {'seldom' if changes else 'never'} changed after the warm-up"
    if len({int(np.sort(chain)[len(chain) // 2]) for chain in drawn}) > 1:
        return f"{seldom}, and the chains are stuck in different topologies"
    if len(set(exploration.starts)) < 2:
        return f"{seldom}, and every chain started in the same one, so they may be stuck"
    if exploration.jumps_proposed < FEWEST_JUMPS_A_CHAIN * len(drawn):
        return f"{seldom}, and only {exploration.jumps_proposed} jumps were proposed"
    return None


def _known(values: Mapping[str, float | None]) -> list[tuple[float, str]]:
    return [(value, name) for name, value in values.items() if value is not None]


def _unmixed(
    chains: int, r_hats: Mapping[str, float | None], sizes: Mapping[str, float | None]
) -> str | None:
    if chains < 2:
        return "one chain cannot show that the start was forgotten"
    if not _known(r_hats):
        return "nothing that was recorded ever changed"
    worst, name = max(_known(r_hats))
    if worst > LARGEST_R_HAT:
        return f"the chains disagree on {name} (R-hat {worst:.3g}, above {LARGEST_R_HAT})"
    least, name = min(_known(sizes))
    if least < SMALLEST_ESS:
        return f"{name} has only {int(least)} effective draws, of the {SMALLEST_ESS} needed"
    return None


def _grounds(r_hats: Mapping[str, float | None], sizes: Mapping[str, float | None]) -> str:
    return (
        f"R-hat is at most {max(_known(r_hats))[0]:.3f} with at least "
        f"{int(min(_known(sizes))[0])} effective draws"
        + (", and every draw has the same topology" if r_hats["topology"] is None else "")
    )
