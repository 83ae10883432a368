"""Runs jobs in processes of their own, and keeps the rows that they give."""

import json
import os
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from importlib.util import find_spec
from math import nan
from pathlib import Path
from typing import Any

from timing import job

PEERS = ("open3d", "maxflow", "skimage", "bayesbay", "arviz_stats")
EXTRAS = ("lightgbm", "cv2", "laspy", "rosbags")
INSTALL = dict.fromkeys(PEERS + EXTRAS, '`pip install ".[bench]"`') | {
    "vdbfusion": '`python3.10 -m pip install vdbfusion "numpy<2"`, and `--peer-python python3.10`'
}

Job = Callable[..., job.Figures | None] | str
"""A function, or "module.function" where the module cannot be imported here."""


@dataclass
class Run:
    """Times are in seconds, and memory in GB. `added` is the peak above that at the start."""

    seconds: float = nan
    cpu: float = nan
    peak: float = nan
    added: float = nan
    out: str = ""
    """The folder that a command wrote to."""
    absent: str = ""
    """Why there is no measurement."""
    figures: job.Figures = field(default_factory=dict)

    def __getitem__(self, figure: str) -> Any:
        return nan if self.absent else self.figures[figure]


NEEDS_DATA = Run(absent="skipped: needs `--data`")


@dataclass
class Comparison:
    work: str
    given: str
    ours: str
    beside: str
    ratio: str
    target: str
    result: str


@dataclass
class Bench:
    scratch: Path
    shared: Path | None
    peer_python: Path
    small: bool
    comparisons: list[Comparison] = field(default_factory=list)
    families: dict[str, list[tuple[str, str, Run] | job.Figures]] = field(default_factory=dict)
    failed: bool = False
    _made: dict[tuple[object, ...], Path] = field(default_factory=dict)

    __hash__ = object.__hash__

    def begin(self, heading: str) -> None:
        self._rows = self.families.setdefault(heading, [])

    def sizes(self, *sizes: Any) -> tuple[Any, ...]:
        """The smallest comes first."""
        return sizes[:1] if self.small else sizes

    def run(
        self,
        function: Job,
        *arguments: object,
        python: Path | None = None,
        threads: int | None = None,
        needs: str | None = None,
    ) -> Run:
        """The arguments travel as JSON, so a path arrives as a string."""
        if needs and not find_spec(needs):
            return _skipped(needs)
        if not isinstance(function, str):
            function = f"{function.__module__}.{function.__name__}"
        result = self.scratch / "result.json"
        environment = os.environ | {"TMPDIR": str(self.scratch)}
        if threads:
            environment |= dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), str(threads))
        call = *function.rsplit(".", 1), json.dumps(arguments, default=str), result
        process = subprocess.run(
            [python or sys.executable, "-m", job.__name__, *call],
            cwd=Path(__file__).parents[1],
            env=environment,
            capture_output=True,
            text=True,
        )
        if process.returncode:
            print(process.stderr, file=sys.stderr)
            self.failed = True
            return Run(absent="failed")
        figures = json.loads(result.read_text())
        if missing := figures.get("missing"):
            return _skipped(missing)
        own = {key: figures.pop(key) for key in figures.keys() & Run.__annotations__.keys()}
        return Run(**own, figures=figures)

    def made(self, write: Job, *arguments: object) -> Path:
        """The folder that the job `write(folder, *arguments)` filled, once for the whole run."""
        key = write, *arguments
        if key not in self._made:
            self._made[key] = self.scratch / f"input{len(self._made)}"
            self._made[key].mkdir()
            self.run(write, self._made[key], *arguments)
        return self._made[key]

    def record(self, work: str, given: str, run: Run) -> Run:
        self._rows.append((work, given, run))
        cost = run.absent or f"{run.seconds:.3g} s, {run.cpu:.3g} s of CPU"
        print(f"{work}; {given}: {cost}", file=sys.stderr)
        return run

    def table(self, rows: list[job.Figures]) -> None:
        """For a family with columns of its own."""
        self._rows += rows

    def time(self, work: str, given: str, function: Job, *arguments: object, **how: Any) -> Run:
        return self.record(work, given, self.run(function, *arguments, **how))

    def in_turns(self, *rivals: tuple[str, str, Callable[[], Run]], rounds: int = 3) -> list[Run]:
        """Times each (work, input, job) in turn, and keeps its fastest round.

        A shared machine's speed drifts within seconds, which would otherwise decide a ratio.
        """
        runs = [[measure() for *_, measure in rivals] for _ in range(1 if self.small else rounds)]
        return [
            self.record(work, given, fastest(*own))
            for (work, given, _), own in zip(rivals, zip(*runs, strict=True), strict=True)
        ]

    def later(self, function: Job, *arguments: object, **how: Any) -> Callable[[], Run]:
        return partial(self.run, function, *arguments, **how)

    def command(self, verb: str, given: str, *arguments: object, **how: Any) -> Run:
        words = "-m", "streetform", *verb.split(), *map(str, arguments)
        return self.time(f"`streetform {verb}`", given, job.command, *words, **how)

    def compare(
        self, *cells: str, target: str = "", met: bool = True, runs: tuple[Run, ...]
    ) -> None:
        """`cells` are those of a `Comparison`, up to the ratio."""
        absent = next((run.absent for run in runs if run.absent), "")
        result = absent or (("met" if met else "**missed**") if target else "")
        shown = ("" if "nan" in cell.split(" ")[0] else cell for cell in cells[2:])
        self.comparisons.append(Comparison(*cells[:2], *shown, target, result))

    def faster(
        self,
        work: str,
        given: str,
        ours: Run,
        name: str,
        peer: Run,
        times: float | None = None,
        also: tuple[str, bool] = ("", True),
    ) -> None:
        """Ours should be so many `times` as fast as the peer, and `also` meet a condition."""
        ratio = peer.seconds / ours.seconds
        cells = (
            f"{ours.seconds:.3g} s",
            f"{peer.seconds:.3g} s, {name}",
            f"{float(f'{ratio:.3g}'):,g}x the speed",
        )
        target, met = (f"{times:g}x{also[0]}", ratio >= times and also[1]) if times else ("", True)
        self.compare(work, given, *cells, target=target, met=met, runs=(ours, peer))

    def slower(self, work: str, given: str, more: Run, name: str, less: Run, times: float) -> None:
        """More work may take at most so many `times` as long."""
        ratio = more.seconds / less.seconds
        cells = f"{more.seconds:.3g} s", f"{less.seconds:.3g} s, {name}", f"{ratio:.3g}x the time"
        target = f"at most {times:g}x"
        self.compare(work, given, *cells, target=target, met=ratio <= times, runs=(more, less))

    def within(self, work: str, given: str, run: Run, value: float, most: float, unit: str) -> None:
        cells, target = (f"{value:.3g} {unit}", "", ""), f"at most {most:g} {unit}"
        self.compare(work, given, *cells, target=target, met=value <= most, runs=(run,))


def fastest(*runs: Run) -> Run:
    return min(runs, key=lambda run: run.seconds)


def _skipped(module: str) -> Run:
    return Run(absent=f"skipped: needs {INSTALL.get(module, module)}")
