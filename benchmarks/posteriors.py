"""Compares the posteriors of the two examples with the published ones."""

import runpy
import sys
import time
from pathlib import Path

from harness import print_table, shared_folder

EXAMPLES = Path(__file__).resolve().parents[1] / "examples"
# Green (2003) as quoted in Hastie's thesis, and Richardson and Green (1997).
COAL = dict(enumerate([0.058, 0.251, 0.294, 0.236, 0.117, 0.044], start=1))
GALAXY = dict(enumerate([0.061, 0.128, 0.182, 0.199, 0.160, 0.109, 0.071, 0.040], start=3))


def agrees(example: str, table: Path, published: dict[int, float], allowed: float) -> bool:
    start = time.process_time()
    found = runpy.run_path(str(EXAMPLES / example))["posterior"](table).diagnostics
    seconds = time.process_time() - start
    gap = max(abs(found.probability[k] - value) for k, value in published.items())
    print(f"{example}: {seconds:.0f} s of CPU, largest gap {gap:.4f}, allowed {allowed}")
    print(found.verdict, end="\n\n")
    print_table(
        {"k": k, "published": value, "sampled": found.probability[k], "error": found.error[k]}
        for k, value in published.items()
    )
    return bool(gap <= allowed)


if __name__ == "__main__":
    data = shared_folder(__doc__) / "data" / "statistics"
    coal = agrees("coal_mining.py", data / "coal.csv", COAL, 0.01)
    galaxy = agrees("galaxy_mixture.py", data / "galaxy.csv", GALAXY, 0.02)
    sys.exit(not (coal and galaxy))
