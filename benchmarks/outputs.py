"""The accuracy of projected labels."""

import tempfile
from pathlib import Path

import numpy as np

import streetform as sf
from harness import print_table, python, shared_folder


def projected(name: str, model: sf.Model, scans: list, truth: np.ndarray) -> dict[str, object]:
    """Scored on the points whose true id is a class of the model."""
    cleaned = np.concatenate([sf.project_labels(model, scan) for scan in scans])
    given = np.concatenate([scan.labels for scan in scans])
    scored = np.isin(truth, [id_ for solid in model.classes.classes for id_ in solid.ids])
    return {
        "input": name,
        "right before": float(np.mean((given == truth)[scored])),
        "right after": float(np.mean((cleaned == truth)[scored])),
    }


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


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(shared_folder(__doc__), Path(temporary))
