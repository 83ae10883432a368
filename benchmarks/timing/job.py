"""The inside of a measured process. A peer's Python runs it too, so it needs only Python 3.10.

python -m timing.job MODULE FUNCTION ARGUMENTS RESULT.json
"""

import importlib
import json
import os
import re
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from harness import measure

REPEATS, REPEAT_WITHIN = 3, 1.5  # runs, seconds
OUT = "{out}"
"""In a command's arguments: a new, empty folder."""

Figures = dict[str, Any]


def _gigabytes(field: str) -> float:
    return int(re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[1]) * 1024e-9


def _best(once: Callable[[], Figures]) -> Figures:
    """The fastest run's times, with the first run's memory."""
    runs = [once()]
    while len(runs) < REPEATS and sum(run["seconds"] for run in runs) < REPEAT_WITHIN:
        runs.append(once())
    fastest = min(runs, key=lambda run: run["seconds"])
    return runs[0] | {key: fastest[key] for key in ("seconds", "cpu")}


def timed(work: Callable[[], Any], count: int = 1) -> tuple[Any, Figures]:
    """What `work` returns, and its cost. The times are for one of its `count` items."""
    results = []

    def once() -> Figures:
        results.clear()
        Path("/proc/self/clear_refs").write_text("5")  # resets the peak
        before, cpu, start = _gigabytes("VmRSS"), time.process_time(), time.perf_counter()
        results.append(work())
        seconds, cpu = time.perf_counter() - start, time.process_time() - cpu
        peak = _gigabytes("VmHWM")
        return {"seconds": seconds, "cpu": cpu, "peak": peak, "added": peak - before}

    cost = _best(once)
    return results[0], cost | {key: cost[key] / count for key in ("seconds", "cpu")}


def new_folder() -> Path:
    """It is removed with the rest of the run's scratch folder."""
    return Path(tempfile.mkdtemp())


def command(*arguments: str) -> Figures:
    """Python with the arguments. It starts from here, as a child inherits its parent's peak."""

    def once() -> Figures:
        out, before = str(new_folder()), sum(os.times()[2:4])
        seconds, peak = measure(*(argument.replace(OUT, out) for argument in arguments))
        return {"seconds": seconds, "cpu": sum(os.times()[2:4]) - before, "peak": peak, "out": out}

    return _best(once)


if __name__ == "__main__":
    module, function, given, result = sys.argv[1:]
    try:
        figures = getattr(importlib.import_module(module), function)(*json.loads(given))
    except ModuleNotFoundError as error:
        figures = {"missing": error.name.partition(".")[0]}
    Path(result).write_text(json.dumps(figures or {}, default=float))
