"""`streetform junction` on the labelled cases, and the time of one call from Python."""

import json
import tempfile
import time
from pathlib import Path

import numpy as np

import streetform as sf
from harness import print_table, python, shared_folder

OBSERVERS = {"approach": (0, 0, 0), "tracks": None}


def row(shared: Path, name: str, out: Path) -> dict[str, object]:
    cases, observer = shared / "data" / "junctions" / name, OBSERVERS[name]
    flags = ["--observer", ",".join(map(str, observer))] if observer else []
    python("-m", "streetform", "junction", cases, "-o", out, "--no-report", *flags)
    scores = json.loads(python(shared / "judge" / "junctions.py", cases, out))
    milliseconds, converged = [], []
    for case in sorted(cases.iterdir()):
        start = time.perf_counter()
        result = sf.infer_junction(sf.read_case(case), observer=observer)
        milliseconds.append(1000 * (time.perf_counter() - start))
        converged.append(result.diagnostics.converged)
    return {
        "set": name,
        **scores,
        "converged": float(np.mean(converged)),
        "median ms": float(np.median(milliseconds)),
        "95% ms": float(np.percentile(milliseconds, 95)),
    }


if __name__ == "__main__":
    folder = shared_folder(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        print_table(row(folder, name, Path(scratch) / name) for name in OBSERVERS)
