"""Prints a run as Markdown."""

import os
import platform
import re
from contextlib import suppress
from importlib import metadata
from math import isnan
from pathlib import Path

import psutil

from harness import print_table
from streetform import _core
from timing.bench import Bench, Run

PACKAGES = ("streetform", "numpy", "open3d", "PyMaxflow", "scikit-image", "bayesbay")


def machine() -> str:
    name = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    versions = [f"Python {platform.python_version()}"]
    for package in PACKAGES:
        with suppress(metadata.PackageNotFoundError):
            versions.append(f"{package} {metadata.version(package)}")
    return (
        f"{name[1] if name else platform.machine()}, {psutil.virtual_memory().total / 1e9:.0f} GB. "
        f"Cores: {len(os.sched_getaffinity(0))}. Threads: {_core.threads()}. "
        f"Instructions: {_core.instruction_set()}. {', '.join(versions)}."
    )


def _cell(value: object) -> str:
    if isinstance(value, float):
        return "" if isnan(value) else f"{value:,.0f}" if value >= 1000 else f"{value:.3g}"
    if isinstance(value, bool):
        return "yes" if value else "no"
    return f"{value:,}" if isinstance(value, int) else str(value)


def _measured(work: str, given: str, run: Run) -> dict[str, str]:
    figures = "; ".join(f"{name} {_cell(value)}" for name, value in run.figures.items())
    return {
        "Work": work,
        "Input": given,
        "Seconds": _cell(run.seconds),
        "CPU seconds": _cell(run.cpu),
        "Peak GB": _cell(run.peak),
        "Result": run.absent or figures,
    }


def print_results(bench: Bench) -> None:
    print(machine(), end="\n\n")
    if bench.comparisons:
        print("### Targets and peers\n")
        heads = "Work", "Input", "Ours", "Beside", "Ratio", "Target", "Result"
        print_table(dict(zip(heads, vars(row).values(), strict=True)) for row in bench.comparisons)
    for heading, rows in bench.families.items():
        print(f"### {heading.strip()}\n")
        print_table(row if isinstance(row, dict) else _measured(*row) for row in rows)
