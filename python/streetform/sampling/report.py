"""The outcome of a check, and the rule by which statistical checks fail."""

from dataclasses import dataclass
from statistics import NormalDist

# The nominal chance that one set of comparisons fails although the sampler is right.
_FALSE_ALARM = 1e-6


@dataclass(frozen=True)
class Report:
    """True if nothing failed. `failures` describes one case of each kind of failure."""

    failures: dict[str, str]
    comparisons: int

    def __bool__(self) -> bool:
        return not self.failures

    def __str__(self) -> str:
        lines = [f"Failed {kind}: {case}." for kind, case in self.failures.items()]
        return "\n".join(lines) or f"Passed {self.comparisons} comparisons."


def allowed_errors(comparisons: int) -> float:
    """By how many standard errors the worst of that many comparisons may be off."""
    return -NormalDist().inv_cdf(_FALSE_ALARM / (2 * comparisons))
