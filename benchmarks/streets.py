"""`streetform reconstruct` beside screened Poisson on SemanticKITTI, scored on scans left out."""

import json
import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import mean

from harness import print_table, python, shared_folder

INPUTS = {"16 beams": ["--beams", "16"], "64 beams": [], "holes": ["--holes"]}
SEQUENCES = ("00", "07")
SCORES = ("rays", "f_5cm", "f_20cm", "miou", "thin_recall", "holes")


def rows(shared: Path, scratch: Path) -> Iterator[dict[str, object]]:
    judge = shared / "judge" / "streets.py"
    for name, flags in INPUTS.items():
        results: dict[str, list[dict[str, float]]] = {"streetform": [], "Poisson": []}
        for number in SEQUENCES:
            sequence = shared / "data" / "semantickitti" / "sequences" / number
            case, out = scratch / name / number, scratch / "out" / name / number
            python(judge, "make", sequence, case, *flags)
            python("-m", "streetform", "reconstruct", case, "-o", out)
            python(Path(__file__).with_name("poisson.py"), case, out / "peer.ply")
            for method, mesh in (("streetform", "mesh.ply"), ("Poisson", "peer.ply")):
                results[method].append(json.loads(python(judge, "score", sequence, out / mesh)))
        for method, scores in results.items():
            yield {
                "input": name,
                "method": method,
                **{key: mean(score[key] for score in scores) for key in SCORES},
            }


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        print_table(rows(shared_folder(__doc__), Path(folder)))
