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
        runs = [bench.record("Both engines", given, found)] * 3
    else:
        runs = []
        for row in found["rows"]:
            engine, seconds = row.pop("engine"), SAMPLES / row["ESS a second"]
            runs.append(bench.record(engine, given, Run(seconds, seconds, figures=row)))
    ready, in_python, *peers = runs
    work = f"A model in Python: {SAMPLES:,} effective samples of k"
    bench.faster(f"{work}, ready-made moves", given, ready, "BayesBay", fastest(*peers), 2)
    bench.faster(f"{work}, moves in Python", given, in_python, "BayesBay", fastest(*peers), 2)
