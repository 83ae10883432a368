"""One thread and two"""

from timing import grids, inputs
from timing.bench import Bench
from timing.drives import reconstruct
from timing.job import command
from timing.solver import SMALL, USUAL, solve
from timing.streets import reconstructing


def rows(bench: Bench) -> None:
    recipe = "street", 11, SMALL if bench.small else USUAL, 6
    given = inputs.street(bench, "07") if bench.shared else inputs.drive(bench, inputs.SHORT)
    name, folder, classes = given
    for work, on, *job in (
        ("`sf.solve`", grids.described(*recipe), solve, bench.made(grids.write, *recipe)),
        ("`sf.reconstruct`", name, reconstruct, folder, classes),
        ("`streetform reconstruct`", name, command, *reconstructing(given)),
    ):
        one, two = bench.in_turns(
            (f"{work}, one thread", on, bench.later(*job, threads=1)),
            (f"{work}, two threads", on, bench.later(*job, threads=2)),
        )
        bench.faster(f"Two threads: {work}", on, two, "one thread", one, 1.8)
