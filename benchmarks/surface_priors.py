"""The learned prior's scale and floor on simulated drives, then an ablation on SemanticKITTI."""

import json
import tempfile
import time
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from statistics import mean

import streetform as sf
from harness import print_table, python, shared_folder
from streetform.io.prior_file import PriorFile, Surface
from streetform.simulation.score import score_mesh
from streets import INPUTS, SCORES, SEQUENCES

SCALES, FLOORS = (0.05, 0.075, 0.1, 0.15), (0.05, 0.15, 0.3)
# The pairs that the built-in prior learns, as they were set without city models.
UNLEARNED = {
    ("ground", "free"): sf.Cap(cost=0.15, radius=1.5, height=0.1),
    ("structure", "free"): sf.Segment(cost=0.4, half_length=0.3),
    ("ground", "structure"): sf.Cap(cost=0.15, radius=1.5, height=0.1),
}


def calibration(shared: Path) -> Iterator[dict[str, object]]:
    drives = [sf.simulate_drive(20, seed, beams=beams) for seed, beams in ((1, 16), (2, 32))]
    scans = [list(drive) for drive in drives]
    for scale, floor in product(SCALES, FLOORS):
        cities = shared / "data" / "cityjson"
        prior = sf.learn_surface_prior(cities, polytopes=False, scale=scale, floor=floor).prior()
        meshes = (sf.reconstruct(frames, classes="urban", prior=prior).mesh() for frames in scans)
        scores = [
            score_mesh(drive, mesh.vertices, mesh.faces, mesh.labels)
            for drive, mesh in zip(drives, meshes, strict=True)
        ]
        means = {key: mean(score[key] for score in scores) for key in ("f_score", "miou")}
        yield {"scale": scale, "floor": floor, **means, "mean": mean(means.values())}


def ablation(shared: Path, scratch: Path) -> Iterator[dict[str, object]]:
    classes, judge = sf.load_classes("semantickitti"), shared / "judge" / "streets.py"
    unlearned = PriorFile(kind_surface=tuple(Surface.of(*item) for item in UNLEARNED.items()))
    priors = {
        "isotropic": sf.SurfacePrior(classes.names, default=sf.Isotropic(0.45)),
        "class-specific": classes.prior(unlearned),
        "learned": classes.prior(),
    }
    sequences = shared / "data" / "semantickitti" / "sequences"
    for name, flags in INPUTS.items():
        for number in SEQUENCES:
            python(judge, "make", sequences / number, scratch / name / number, *flags)
        for title, prior in priors.items():
            scores, seconds, mesh = [], [], scratch / "mesh.ply"
            for number in SEQUENCES:
                start = time.process_time()
                model = sf.reconstruct(sf.read_frames(scratch / name / number), prior=prior)
                seconds.append(time.process_time() - start)
                model.mesh().save(mesh)
                scores.append(json.loads(python(judge, "score", sequences / number, mesh)))
            means = {key: mean(score[key] for score in scores) for key in SCORES}
            yield {"input": name, "prior": title, **means, "CPU seconds": mean(seconds)}


if __name__ == "__main__":
    shared = shared_folder(__doc__)
    print_table(calibration(shared))
    with tempfile.TemporaryDirectory() as folder:
        print_table(ablation(shared, Path(folder)))
