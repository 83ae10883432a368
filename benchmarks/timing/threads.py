"""One thread and two"""

from timing import grids, inputs
from timing.bench import Bench
from timing.drives import reconstruct
from timing.job import OUT, command
from timing.solver import SMALL, USUAL, solve


def rows(bench: Bench) -> None:
    recipe = "street", 11, SMALL if bench.small else USUAL, 6
    given = inputs.street(bench, "07") if bench.shared else inputs.drive(bench, inputs.SHORT)
    name, folder, classes = given
    words = "-m", "streetform", "reconstruct", folder, "--classes", classes, "-o", OUT
    for work, on, *job in (
        ("`sf.solve`", grids.described(*recipe), solve, bench.made(grids.write, *recipe)),
        ("`sf.reconstruct`", name, reconstruct, folder, classes),
        ("`streetform reconstruct`", name, command, *words),
    ):
        one = bench.time(f"{work}, one thread", on, *job, threads=1)
        two = bench.time(f"{work}, two threads", on, *job, threads=2)
        bench.faster(f"Two threads: {work}", on, two, "one thread", one, 1.8)
