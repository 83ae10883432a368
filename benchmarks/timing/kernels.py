"""The solver's kernels beside this machine's limits

The shares are of its memory bandwidth and of its vector peak.
"""

from timing.bench import Bench
from timing.job import Figures


def rates() -> Figures:
    import roofline

    return {"rows": roofline.rates()}


def rows(bench: Bench) -> None:
    found = bench.run(rates)
    bench.table([{"Result": found.absent}] if found.absent else found["rows"])
