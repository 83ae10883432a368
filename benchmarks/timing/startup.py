"""Starting"""

from timing.bench import Bench
from timing.job import command


def rows(bench: Bench) -> None:
    runs = {
        "`import streetform`": bench.time(
            "`import streetform`", "", command, "-c", "import streetform"
        ),
        "`streetform --help`": bench.command("--help", ""),
    }
    for work, run in runs.items():
        bench.within(work, "", run, run.seconds, 0.3, "s")
