"""The solver

The plain baseline is our own solver with pruning and levels off, stopped at 1% of the optimum.
"""

import runpy
from pathlib import Path

import numpy as np

import streetform as sf
from streetform import _core
from streetform.volume.costs import cost_table
from timing import grids
from timing.bench import NEEDS_DATA, Bench, Run
from timing.job import Figures, timed

SMALL, USUAL, DOUBLE, TENFOLD = (64, 64, 24), (128, 128, 48), (256, 256, 96), (400, 400, 48)
CASES = ("street", "lidar")
CERTIFIED = 0.002
UNTUNED = (
    ("street", 12, USUAL, 2),
    ("street", 13, USUAL, 40),
    ("thin", 14, USUAL, 5),
    ("empty", 15, USUAL, 5),
    ("street", 16, TENFOLD, 5),
)


def solve(folder: str) -> Figures:
    unary, prior = grids.read(folder)
    labels, cost = timed(lambda: sf.solve(unary, prior).labels())
    return (
        cost | {"bytes a voxel": 1e9 * cost["added"] / labels.size} | grids.accuracy(folder, labels)
    )


def _floor(unary: np.ndarray) -> float:
    """Energies count from the sum of each voxel's cheapest cost."""
    return unary.min(axis=-1).sum(dtype=float)


def certify(folder: str) -> Figures:
    unary, prior = grids.read(folder)
    floor = _floor(unary)
    solution, cost = timed(lambda: sf.solve(unary, prior, gap=CERTIFIED))
    optimum, default = solution.energy - floor, sf.solve(unary, prior).energy - floor
    return cost | {"optimum": optimum, "% above it by default": 100 * (default / optimum - 1)}


def plain(folder: str, optimum: float) -> Figures:
    unary, prior = grids.read(folder)
    table, floor = cost_table(prior), _floor(unary)
    (energy, steps), cost = timed(lambda: _core.solve_plain(unary, table, floor + 1.01 * optimum))
    return cost | {"steps": steps, "% above the optimum": 100 * ((energy - floor) / optimum - 1)}


def judged(shared: str, name: str) -> Figures:
    judge = runpy.run_path(str(Path(shared, "judge", "solver.py")))["judge"]
    found = judge(Path(shared, "data", "solver", f"{name}.npz"))
    return {key.replace("_", " "): value for key, value in found.items()}


def generated(bench: Bench, *recipe: object) -> tuple[str, Run]:
    given = grids.described(*recipe)
    return given, bench.time("`sf.solve`", given, solve, bench.made(grids.write, *recipe))


def baselines(bench: Bench) -> None:
    work = "`sf.solve` to 1% of the optimum"
    for name in CASES:
        ours = dense = NEEDS_DATA
        if bench.shared:
            ours = bench.time("`judge/solver.py`", name, judged, bench.shared, name)
            dense = Run(ours.seconds * ours["speedup"])
        sound = ours["above optimum"] <= 0.01 and ours["bounds hold"] and ours["certifies"]
        bench.faster(work, name, ours, "dense baseline", dense, 150, ("", sound))

    recipe = "street", 10, SMALL if bench.small else (96, 96, 32), 5
    (given, ours), folder = generated(bench, *recipe), bench.made(grids.write, *recipe)
    best = bench.time(f"`sf.solve(gap={CERTIFIED})`", given, certify, folder)
    if not best.absent:
        baseline = bench.time("Plain baseline", given, plain, folder, best["optimum"])
        given += f"; ours ends {best['% above it by default']:.2f}% above"
        bench.faster(work, given, ours, "plain baseline", baseline)


def growth(bench: Bench, given: str, usual: Run, double: Run) -> None:
    bench.slower("8x the voxels", given, double, "itself", usual, 5)
    work = "8x the voxels: memory beyond the input"
    bench.within(work, given, double, double["bytes a voxel"], 45, "bytes a voxel")


def solved_in_turns(bench: Bench, names: list[str], folders: list[Path]) -> list[Run]:
    pairs = zip(names, folders, strict=True)
    return bench.in_turns(*(("`sf.solve`", name, bench.later(solve, at)) for name, at in pairs))


def rows(bench: Bench) -> None:
    baselines(bench)
    shape, double = (SMALL, USUAL) if bench.small else (USUAL, DOUBLE)
    recipes = [("street", 11, *rest) for rest in ((shape, 6), (double, 6), (shape, 20))]
    names = [grids.described(*recipe) for recipe in recipes]
    folders = [bench.made(grids.write, *recipe) for recipe in recipes]
    usual, doubled, many = solved_in_turns(bench, names, folders)
    growth(bench, names[0], usual, doubled)
    for name in CASES if bench.shared and not bench.small else ():
        folders = [bench.made(grids.write_case, bench.shared, name, factor) for factor in (1, 2)]
        growth(bench, name, *solved_in_turns(bench, [name, f"{name}, 8x the voxels"], folders))
    bench.slower("19 classes: `sf.solve`", names[2], many, "5 classes", usual, 2)
    for recipe in () if bench.small else UNTUNED:
        generated(bench, *recipe)
