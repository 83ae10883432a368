"""The command that times everything. Its times are not judged here."""

import subprocess
import sys
from math import isnan
from pathlib import Path

import pytest

BENCHMARKS = Path(__file__).resolve().parents[1] / "benchmarks"
pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")


@pytest.fixture
def bench(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path, str(BENCHMARKS)])
    from timing.bench import Bench

    return Bench(tmp_path, None, Path(sys.executable), small=True)


def test_the_smallest_family_prints_its_tables():
    command = [sys.executable, BENCHMARKS / "speed.py", "--only", "startup"]
    lines = subprocess.check_output(command, text=True).splitlines()
    assert "Python 3." in lines[0]
    target, measured = (line.split(" | ") for line in lines if "`streetform --help`" in line)
    assert target[-1] in ("met |", "**missed** |")
    assert float(measured[2]) > 0 and float(measured[4]) > 0


def test_a_missing_peer_is_skipped_and_a_failure_is_not(bench):
    assert bench.run("no_such_peer.job").absent == "skipped: needs no_such_peer"
    assert not bench.failed
    broken = bench.run("timing.job.command", "-c", "raise SystemExit(1)")
    assert broken.absent == "failed" and isnan(broken.seconds) and bench.failed


def test_a_target_is_met_only_by_a_measurement_that_meets_it(bench):
    from timing.bench import NEEDS_DATA, Run

    for peer, accurate in ((Run(2), True), (Run(1.9), True), (Run(3), False), (NEEDS_DATA, True)):
        bench.faster("work", "input", Run(1), "peer", peer, 2, ("", accurate))
    results = [row.result for row in bench.comparisons]
    assert results == ["met", "**missed**", "**missed**", NEEDS_DATA.absent]
