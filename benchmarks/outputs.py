"""The accuracy and speed of projected labels, and the speed of each mesh writer."""

import tempfile
import time
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np

import streetform as sf
from harness import print_table, python, shared_folder
from streetform.io.meshes import FORMATS


def projected(name: str, model: sf.Model, scans: list, truth: np.ndarray) -> dict[str, object]:
    """Scored on the points whose true id is a class of the model."""
    start = time.process_time()
    cleaned = np.concatenate([sf.project_labels(model, scan) for scan in scans])
    seconds = time.process_time() - start
    given = np.concatenate([scan.labels for scan in scans])
    scored = np.isin(truth, [id_ for solid in model.classes.classes for id_ in solid.ids])
    return {
        "input": name,
        "right before": float(np.mean((given == truth)[scored])),
        "right after": float(np.mean((cleaned == truth)[scored])),
        "points a frame": len(truth) // len(scans),
        "CPU ms a frame": 1000 * seconds / len(scans),
    }


def written(mesh: sf.Mesh, scratch: Path) -> Iterator[dict[str, object]]:
    for suffix in FORMATS:
        path = scratch / f"mesh.{suffix}"
        sf.Mesh.empty().save(path)
        start = time.process_time()
        mesh.save(path)
        seconds = time.process_time() - start
        size = path.stat().st_size / 1e6
        yield {"format": suffix, "triangles": len(mesh.faces), "MB": size, "CPU s": seconds}


def kitchen(shared: Path) -> dict[str, object]:
    folder = next((shared / "data" / "7scenes").rglob("*.depth.png")).parent
    frames = list(islice(sf.read_frames(folder), 0, 40, 8))
    model = sf.reconstruct(frames, 0.02, up="-y")
    row: dict[str, object] = {"input": "kitchen, 640 x 480, 2 cm"}
    blind = [replace(frame, depth=0 * frame.depth) for frame in frames]
    for name, given in (("CPU ms a frame", frames), ("without any depth", blind)):
        start = time.process_time()
        for frame in given:
            sf.project_labels(model, frame)
        row[name] = 1000 * (time.process_time() - start) / len(given)
    return row


def main(shared: Path, scratch: Path) -> None:
    drive = sf.simulate_drive()
    rows = [projected("simulated", sf.reconstruct(drive), list(drive), drive.labelled_points()[2])]
    for number in ("00", "07"):
        sequence = shared / "data" / "semantickitti" / "sequences" / number
        python(shared / "judge" / "streets.py", "make", sequence, scratch / number)
        noisy = sf.read_frames(scratch / number)
        model = sf.reconstruct(noisy)
        truth = np.concatenate([scan.labels for scan in list(sf.read_frames(sequence))[::2]])
        rows.append(projected(f"SemanticKITTI {number}", model, list(noisy), truth))
    print_table(rows)
    print_table(written(model.mesh(), scratch))
    print_table([kitchen(shared)])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(shared_folder(__doc__), Path(temporary))
