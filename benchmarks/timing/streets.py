"""Streets

Our time is the whole command. Poisson's is normals and reconstruction at depth 10, without starting
Python, reading, labelling or writing. Real scans are scored against the scans left out.
"""

from functools import cache
from pathlib import Path

import numpy as np

import streetform as sf
from timing import inputs
from timing.bench import Bench, Job, Run
from timing.job import OUT, Figures, command, new_folder, timed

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


def screened_poisson(folder: str, classes: str) -> Figures:
    import poisson

    points, to_sensor, _ = poisson.static_points(sf.read_frames(folder, classes=classes))
    mesh, cost = timed(lambda: poisson.surface(points, to_sensor))
    np.savez((out := new_folder()) / "mesh.npz", *mesh)
    return cost | {"out": str(out)}


def score_poisson(out: str, truth: Truth) -> Figures:
    vertices, faces = np.load(Path(out, "mesh.npz")).values()
    return scores(truth, vertices, faces, np.zeros(len(vertices), int))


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


def reconstructing(given: inputs.Sequence) -> tuple[object, ...]:
    return "-m", "streetform", "reconstruct", given.folder, "--classes", given.classes, "-o", OUT


@cache
def reconstructed(bench: Bench, given: inputs.Sequence) -> Run:
    return bench.time("`streetform reconstruct`", given.name, command, *reconstructing(given))


def add_scores(bench: Bench, run: Run, truth: Truth, score: Job = score_model) -> None:
    if not run.absent:
        run.figures |= bench.run(score, run.out, truth).figures


def beside_poisson(bench: Bench, given: inputs.Sequence, truth: Truth) -> None:
    ours, peer = bench.in_turns(
        ("`streetform reconstruct`", given.name, bench.later(command, *reconstructing(given))),
        ("Poisson", given.name, bench.later(screened_poisson, given.folder, given.classes)),
    )
    add_scores(bench, ours, truth)
    add_scores(bench, peer, truth, score_poisson)
    bench.faster("`streetform reconstruct`", given.name, ours, "Poisson", peer, 2)


def rows(bench: Bench) -> None:
    beside_poisson(bench, inputs.drive(bench, inputs.SHORT), inputs.simulated(inputs.SHORT, 32))
    if not bench.shared:
        return
    for number, *how in bench.sizes(*CASES):
        truth = {"shared": bench.shared, "number": number}
        beside_poisson(bench, inputs.street(bench, number, *how), truth)
    name, folder, _ = inputs.street(bench, "00")
    jobs = (("`sf.reconstruct`", name, bench.later(with_classes, folder, n)) for n in (19, 5))
    many, few = bench.in_turns(*jobs)
    bench.slower("19 classes: `sf.reconstruct`", name, many, "5 classes", few, 2)
