"""Adding a 64-beam scan

Both mark free space. We also count the class votes. VDBFusion has one thread.
"""

from pathlib import Path

import numpy as np

from streetform.defaults import VOXEL_SIZE
from timing import inputs
from timing.adding import add
from timing.bench import Bench

FINE = 0.1


def write_points(folder: str, source: str, classes: str) -> None:
    for index, scan in enumerate(inputs.frames(source, classes)):
        points = scan.points @ scan.pose[:3, :3].T + scan.pose[:3, 3]
        np.savez(Path(folder, f"{index:06}.npz"), points=points, origin=scan.pose[:3, 3])


def rows(bench: Bench) -> None:
    real = [inputs.street(bench, "07")] if bench.shared else []
    for name, *source in [inputs.drive(bench, 12, beams=64), *real]:
        given, points = f"{name}, {FINE} m", bench.made(write_points, *source)
        ours = bench.time("Adding a scan", given, add, *source, FINE)
        peer = bench.time(
            "VDBFusion", given, "timing.vdb.add", points, FINE, python=bench.peer_python
        )
        bench.faster("Adding a scan", given, ours, "VDBFusion", peer, 10)
        given = f"{name}, {VOXEL_SIZE} m"
        ours = bench.time("Adding a scan", given, add, *source, VOXEL_SIZE)
        bench.within("Adding a scan", given, ours, ours.seconds, 0.1, "s")
