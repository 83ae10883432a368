"""Times every feature beside its peers, and prints the tables of docs/benchmarks.md and timings.md.

Each measurement has a process of its own. Progress goes to standard error. Needs Linux, and
`pip install ".[bench]"` for the peers; one that is missing is reported as skipped.
"""

import argparse
import importlib
import shutil
import sys
import tempfile
import time
from pathlib import Path

from timing.bench import Bench
from timing.tables import print_results

FAMILIES = (
    "startup",
    "solver",
    "kernels",
    "potts",
    "streets",
    "drives",
    "rooms",
    "scans",
    "meshing",
    "outputs",
    "readers",
    "images",
    "layouts",
    "sampler",
    "threads",
)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--data", type=Path, metavar="FOLDER", help="also use real data: holds data/ and judge/")
    add("--only", nargs="+", choices=FAMILIES, metavar="NAME", help=f"of {', '.join(FAMILIES)}")
    add("--small", action="store_true", help="leave out the large inputs")
    add("--peer-python", default=sys.executable, metavar="PATH", help="a Python with VDBFusion")
    options = parser.parse_args()
    if options.data and not all((options.data / name).is_dir() for name in ("data", "judge")):
        parser.error(f"{options.data} needs the folders data/ and judge/")
    if not (peer_python := shutil.which(options.peer_python)):
        parser.error(f"{options.peer_python} is not a program")

    with tempfile.TemporaryDirectory() as scratch:
        shared = options.data and options.data.resolve()
        bench = Bench(Path(scratch), shared, Path(peer_python).absolute(), options.small)
        for name in options.only or FAMILIES:
            family = importlib.import_module(f"timing.{name}")
            bench.begin(family.__doc__)
            start = time.perf_counter()
            family.rows(bench)
            print(f"== {name}: {time.perf_counter() - start:.0f} s", file=sys.stderr)
        print_results(bench)
    return int(bench.failed)


if __name__ == "__main__":
    sys.exit(main())
