"""Streets

Our time is the whole command. Poisson's is normals and reconstruction at depth 10, without starting
Python, reading, labelling or writing. Real scans are scored against the scans left out.
"""

from functools import cache
from pathlib import Path

import numpy as np

import streetform as sf
from timing import inputs
from timing.bench import Bench, Run
from timing.job import OUT, Figures, timed

CASES = [(n, *how) for how in ((64, False), (16, False), (64, True)) for n in ("00", "07")]
Truth = dict[str, object]
"""The arguments of `simulate_drive`, or the `shared` folder and a sequence's `number`."""


def scores(truth: Truth, vertices: np.ndarray, faces: np.ndarray, labels: np.ndarray) -> Figures:
    if "shared" in truth:
        sequence = inputs.kitti(truth["shared"], truth["number"])
        found = inputs.street_judge(truth["shared"])["score"](sequence, vertices, faces, labels)
        names = {"rays": "rays", "f_5cm": "F at 5 cm", "holes": "holes"}
    else:
        from streetform.simulation.score import score_mesh

        found = score_mesh(sf.simulate_drive(**truth), vertices, faces, labels)
        names = {"f_score": "F at 10 cm"}
    names |= {"miou": "mIoU"} if labels.any() else {}
    return {name: found[key] for key, name in names.items()}


def score_model(out: str, truth: Truth) -> Figures:
    mesh = sf.load(Path(out, "model.zarr")).mesh()
    return scores(truth, mesh.vertices, mesh.faces, mesh.labels)


def screened_poisson(folder: str, classes: str, truth: Truth) -> Figures:
    import poisson

    points, to_sensor, _ = poisson.static_points(sf.read_frames(folder, classes=classes))
    (vertices, faces), cost = timed(lambda: poisson.surface(points, to_sensor))
    return cost | scores(truth, vertices, faces, np.zeros(len(vertices), int))


def with_classes(folder: str, count: int) -> Figures:
    """With 5, the classes are merged by kind."""
    scans, classes = inputs.frames(folder, "semantickitti"), sf.load_classes("semantickitti")
    if count == 5:
        merged: dict[str, dict] = {}
        for solid in classes.classes:
            name = solid.kind
            merged.setdefault(name, {"name": name, "kind": solid.kind, "ids": []})
            merged[name]["ids"] += solid.ids
        roles = classes.model_dump(include={"sky", "moving", "ignored"})
        classes = sf.ClassSet(classes=list(merged.values()), **roles)
    return timed(lambda: sf.reconstruct(scans, classes=classes))[1] | {
        "classes": len(classes.classes)
    }


@cache
def reconstructed(bench: Bench, given: inputs.Sequence) -> Run:
    flags = "--classes", given.classes, "-o", OUT
    return bench.command("reconstruct", given.name, given.folder, *flags)


def add_scores(bench: Bench, run: Run, truth: Truth) -> None:
    if not run.absent:
        run.figures |= bench.run(score_model, run.out, truth).figures


def beside_poisson(bench: Bench, given: inputs.Sequence, truth: Truth) -> None:
    add_scores(bench, ours := reconstructed(bench, given), truth)
    peer = bench.time("Poisson", given.name, screened_poisson, given.folder, given.classes, truth)
    bench.faster("`streetform reconstruct`", given.name, ours, "Poisson", peer, 2)


def rows(bench: Bench) -> None:
    beside_poisson(bench, inputs.drive(bench, inputs.SHORT), inputs.simulated(inputs.SHORT, 32))
    if not bench.shared:
        return
    for number, *how in bench.sizes(*CASES):
        truth = {"shared": bench.shared, "number": number}
        beside_poisson(bench, inputs.street(bench, number, *how), truth)
    name, folder, _ = inputs.street(bench, "00")
    many, few = (bench.time("`sf.reconstruct`", name, with_classes, folder, n) for n in (19, 5))
    bench.slower("19 classes: `sf.reconstruct`", name, many, "5 classes", few, 2)
