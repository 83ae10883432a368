"""Drives, short and ten times as long"""

import streetform as sf
from timing import inputs
from timing.bench import Bench
from timing.job import OUT, Figures, timed
from timing.streets import add_scores, reconstructed


def check(folder: str, classes: str) -> Figures:
    found, cost = timed(lambda: sf.check(sf.read_frames(folder, classes=classes)))
    return cost | {"problems": len(found.problems)}


def reconstruct(folder: str, classes: str) -> Figures:
    model, cost = timed(lambda: sf.reconstruct(sf.read_frames(folder, classes=classes)))
    return cost | {"voxels": model.volume.voxels}


def rows(bench: Bench) -> None:
    bench.command("demo", "", "-o", OUT)
    for length in bench.sizes(inputs.SHORT, inputs.LONG):
        name, folder, classes = given = inputs.drive(bench, length)
        bench.time("`sf.check`", name, check, folder, classes)
        bench.command("check", name, folder, "--classes", classes)
        bench.time("`sf.reconstruct`", name, reconstruct, folder, classes)
        add_scores(bench, reconstructed(bench, given), inputs.simulated(length, 32))
