"""What the benchmarks share: the data folder, timed processes and tables."""

import argparse
import os
import subprocess
import sys
import time
from collections.abc import Iterable, Mapping
from pathlib import Path

DEFAULT_SHARED = Path(__file__).resolve().parents[2] / "shared"


def shared_folder(description: str | None) -> Path:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument(
        "shared", type=Path, nargs="?", default=DEFAULT_SHARED, help="holds data/, judge/"
    )
    folder: Path = parser.parse_args().shared
    if not (folder / "data").is_dir():
        parser.error(f"{folder} has no data/ folder")
    return folder


def python(*arguments: object) -> str:
    """Run Python with the arguments, and return what it prints."""
    return subprocess.check_output([sys.executable, *map(str, arguments)], text=True)


def measure(*arguments: object) -> tuple[float, float]:
    """Run Python with the arguments: its seconds, and its peak resident memory in GB (on Linux)."""
    start = time.perf_counter()
    command = [sys.executable, *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise subprocess.CalledProcessError(os.waitstatus_to_exitcode(status), command)
    return time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e9


def print_table(rows: Iterable[Mapping[str, object]]) -> None:
    """Markdown, with each row printed as soon as it is known."""
    for index, row in enumerate(rows):
        if index == 0:
            print("|", " | ".join(row), "|\n|" + " --- |" * len(row))
        cells = (
            f"{value:.4g}" if isinstance(value, float) else str(value) for value in row.values()
        )
        print("|", " | ".join(cells), "|", flush=True)
    print()
