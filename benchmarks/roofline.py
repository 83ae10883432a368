"""How near the solver's steps come to the machine's memory bandwidth and vector peak.

Bandwidth is that of scaling a large array in place, and the peak that of a single-precision matrix
product, both on all cores. The steps are those of a dense problem with three labels.
"""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np

import streetform as sf
from harness import print_table
from streetform import _core
from streetform.volume.costs import cost_table

# For a voxel and a step, from cpp/volume/kernels/steps.h: 36 rows are read and 33 written.
BYTES, OPERATIONS = 4 * (36 + 33), 380


def _least_seconds(work: Callable[[], object], repeats: int = 3) -> float:
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - start)
    return min(seconds)


def _voxel_steps_a_second(shape: tuple[int, int, int], steps: int) -> float:
    """From the difference between two lengths of run, which leaves out the set-up."""
    unary = np.random.default_rng(0).random((*shape, 3), np.float32)
    costs = cost_table(sf.SurfacePrior(["a", "b", "c"], default=sf.Isotropic(0.3)))
    short, long = (
        _least_seconds(lambda n=n: _core.solve_plain(unary, costs, -np.inf, n), 2)
        for n in (steps, 3 * steps)
    )
    return 2 * steps * np.prod(shape) / (long - short)


def rates() -> list[dict[str, object]]:
    parts = np.ones((_core.threads(), 2**26), np.float32)
    with ThreadPoolExecutor(len(parts)) as pool:
        seconds = _least_seconds(lambda: list(pool.map(lambda a: np.negative(a, out=a), parts)))
    bandwidth, matrix = 2 * parts.nbytes / seconds, np.ones((2048, 2048), np.float32)
    peak = 2 * len(matrix) ** 3 / _least_seconds(lambda: matrix @ matrix)
    rows: list[dict[str, object]] = [
        {"work": "This machine", "GB/s": bandwidth / 1e9, "GFLOP/s": peak / 1e9, "shares": ""}
    ]
    for name, shape, steps in (("5 MB", (128, 16, 16), 1000), ("450 MB", (256, 192, 64), 20)):
        rate = _voxel_steps_a_second(shape, steps)
        shares = f"{BYTES * rate / bandwidth:.0%}, {OPERATIONS * rate / peak:.0%}"
        rows.append(
            {
                "work": f"Steps on {name}",
                "GB/s": BYTES * rate / 1e9,
                "GFLOP/s": OPERATIONS * rate / 1e9,
                "shares": shares,
            }
        )
    return rows


if __name__ == "__main__":
    print_table(rates())
