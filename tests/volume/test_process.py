"""Threads, instruction sets, signals and forks, each in a process of its own."""

import importlib.util
import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from streetform import _core

WORK = """
import hashlib, json
import streetform as sf
from problems import blobs, random_problem
from streetform import _core

solution = sf.solve(3 * blobs(0, (50, 41, 30), 6)[0], random_problem(0, (1, 1, 1), 6)[1])
mesh = sf.reconstruct(sf.simulate_drive(length=10), 0.3).mesh()
digest = hashlib.sha256(solution.indicator().tobytes())
for array in (mesh.vertices, mesh.faces, mesh.labels, mesh.confidence):
    digest.update(array.tobytes())
print(json.dumps([_core.instruction_set(), solution.energy, len(mesh.faces), digest.hexdigest()]))
"""


def start(code, **variables):
    environment = (
        os.environ | variables | {"PYTHONPATH": str(Path(__file__).parents[1] / "support")}
    )
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen([sys.executable, "-c", code], env=environment, **pipes)


def run(code, **variables):
    with start(code, **variables) as process:
        try:
            output, errors = process.communicate(timeout=300)
        finally:
            process.kill()
    assert process.returncode == 0, errors
    return json.loads(output)


@pytest.fixture(scope="module")
def one_thread():
    return run(WORK, OMP_NUM_THREADS="1")


@pytest.mark.parametrize("threads", ["2", "5"])
def test_the_thread_count_changes_nothing(one_thread, threads):
    assert run(WORK, OMP_NUM_THREADS=threads) == one_thread


@pytest.mark.parametrize("name", ["portable", "avx2"])
def test_instruction_sets_agree(one_thread, name):
    if name == "avx2" and _core.instruction_set() == "portable":
        pytest.skip("this processor has no AVX2")
    used, energy, faces, _ = run(WORK, STREETFORM_SIMD=name)
    assert used == name
    assert energy == pytest.approx(one_thread[1], rel=1e-4)
    assert faces == pytest.approx(one_thread[2], rel=0.02)


def test_ctrl_c_stops_a_solve_within_a_second():
    code = """
import streetform as sf
from problems import random_problem
problem, solve = random_problem(0, (80, 80, 80), 5), sf.solve
try:
    print("ready", flush=True)
    solve(*problem, gap=1e-9)
except KeyboardInterrupt:
    print("stopped", flush=True)
"""
    with start(code) as process:
        try:
            assert process.stdout.readline() == "ready\n"
            time.sleep(0.5)
            process.send_signal(signal.SIGINT)
            sent = time.monotonic()
            assert process.stdout.readline() == "stopped\n"
            assert time.monotonic() - sent < 1
        finally:
            process.kill()


def test_a_forked_child_can_solve():
    code = """
import multiprocessing
import streetform as sf
from problems import blobs, potts
def energy():
    return sf.solve(blobs(0, (40, 40, 40), 3)[0], potts(3)).energy
first = energy()
with multiprocessing.get_context("fork").Pool(1) as pool:
    print([first, pool.apply_async(energy).get(60), energy()])
"""
    assert len(set(run(code, OMP_NUM_THREADS="2"))) == 1


@pytest.mark.skipif(importlib.util.find_spec("torch") is None, reason="torch is not installed")
@pytest.mark.parametrize(
    "order", ["[use_torch(), solve()][1]", "[solve(), use_torch(), solve()][2]"]
)
def test_torch_can_be_imported_before_or_after(order):
    code = """
def use_torch():
    import torch
    assert (torch.ones(500, 500) @ torch.ones(500, 500)).mean() == 500
def solve():
    import streetform as sf
    from problems import blobs, potts
    return sf.solve(blobs(0, (40, 40, 40), 3)[0], potts(3)).energy
"""
    alone = run(f"{code}print(solve())", OMP_NUM_THREADS="2")
    assert run(f"{code}print({order})", OMP_NUM_THREADS="2") == alone
