"""Potts problems

Alpha-expansion measures area along the axes, so it gets the better of two weights. It stops after
the fewest cycles that come within 0.05% of the voxels of its best accuracy. It has one thread.
"""

import numpy as np

from timing import grids
from timing.bench import Bench
from timing.job import Figures, timed
from timing.solver import generated

RECIPES = (
    ("blobs", 21, (64, 64, 32), 5),
    ("blobs", 22, (96, 96, 48), 2),
    ("blobs", 23, (48, 48, 24), 20),
)
WEIGHTS = (1, 2 / 3)  # A random unit normal has a mean 1-norm of 3/2.
MOST_CYCLES, AS_GOOD = 3, 0.05


def _expand(unary: np.ndarray, weight: float, cycles: int, start: np.ndarray | None) -> np.ndarray:
    from maxflow.fastmin import aexpansion_grid

    binary = weight * grids.POTTS_COST * (1 - np.eye(unary.shape[3]))
    return aexpansion_grid(unary, binary.astype(unary.dtype), cycles, start)


def tune(folder: str) -> Figures:
    unary, tried = grids.read(folder)[0].astype(float), []
    for weight in WEIGHTS:
        labels = None
        for cycles in range(1, MOST_CYCLES + 1):
            labels = _expand(unary, weight, 1, labels)
            tried.append((cycles, grids.accuracy(folder, labels)["% wrong"], weight))
    least = min(wrong for _, wrong, _ in tried)
    cycles, _, weight = min(row for row in tried if row[1] <= least + AS_GOOD)
    return {"weight": weight, "cycles": cycles, "least % wrong": least}


def expansion(folder: str, tuned: Figures) -> Figures:
    unary = grids.read(folder)[0].astype(float)
    labels, cost = timed(lambda: _expand(unary, tuned["weight"], tuned["cycles"], None))
    return cost | grids.accuracy(folder, labels) | tuned


def rows(bench: Bench) -> None:
    for recipe in bench.sizes(*RECIPES):
        (given, ours), folder = generated(bench, *recipe), bench.made(grids.write, *recipe)
        tuned = bench.run(tune, folder)
        peer = tuned if tuned.absent else bench.run(expansion, folder, tuned.figures)
        bench.record("PyMaxflow", given, peer)
        errors = ours["% wrong"], peer["% wrong"]
        accurate = ", as accurate", errors[0] <= errors[1]
        if not peer.absent:
            given += "; {:.2f}% wrong against {:.2f}%".format(*errors)
        bench.faster("Potts problem", given, ours, "PyMaxflow", peer, 5, accurate)
