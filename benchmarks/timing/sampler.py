"""A sampler model written in Python

The coal-mining change points, on one core. The seconds are for 1,000 effective samples of k. The
engines take turns in one process, so memory is not shown.
"""

from pathlib import Path

from timing.bench import Bench, Run, fastest
from timing.job import Figures

SAMPLES, DRAWS = 1000, 3000


def compare(table: str | None) -> Figures:
    import bayesbay_coal

    return {"rows": bayesbay_coal.compare(table and Path(table), DRAWS)}


def rows(bench: Bench) -> None:
    table = bench.shared and bench.shared / "data" / "statistics" / "coal.csv"
    given = "coal data" if table else "generated events"
    if (found := bench.run(compare, table)).absent:
        runs = [bench.record("Both engines", given, found)] * 2
    else:
        runs = []
        for row in found["rows"]:
            engine, seconds = row.pop("engine"), SAMPLES / row["ESS a second"]
            runs.append(bench.record(engine, given, Run(seconds, seconds, figures=row)))
    work = f"A model in Python: {SAMPLES:,} effective samples of k"
    bench.faster(work, given, runs[0], "BayesBay", fastest(*runs[1:]), 2)
