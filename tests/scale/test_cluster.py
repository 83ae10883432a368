import os
import shutil
import signal
import socket
import threading
import time
from functools import partial

import pytest
from distributed import Client, LocalCluster

import streetform as sf
from command_line import run
from flat_town import model_of, star
from long_drive import build, command, results, scans, write_scans
from streetform import _core, tasks
from streetform.memory import Budget
from volumes import assert_same, contents


@pytest.fixture(scope="module")
def client():
    options = {"host": "127.0.0.1", "scheduler_port": 0, "dashboard_address": None}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, silence_logs=50, **options) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client


def test_a_cluster_gives_the_same_model(client, folder, model):
    assert_same(build(folder, client=client), model)
    few = build(scans()[:3])
    assert_same(sf.add_frames(few, scans()[3:6], client=client), sf.add_frames(few, scans()[3:6]))


def test_the_command_writes_the_same_files_with_relative_paths(
    client, folder, made, tmp_path, monkeypatch
):
    monkeypatch.chdir(folder.parent)
    output = os.path.relpath(tmp_path)
    run(*command(folder.name, output, "--scheduler", client.scheduler.address))
    assert results(tmp_path) == results(made)


def test_a_killed_worker_loses_nothing(client, folder, made, tmp_path):
    victims = list(client.run(os.getpid).values())[:1]

    def kill(stage, share):
        if stage == "solving" and share > 0.2 and victims:
            os.kill(victims.pop(), signal.SIGKILL)

    build(folder, client=client, path=tmp_path, progress=kill)
    assert not victims
    assert contents(tmp_path) == contents(made / "model.zarr")
    client.wait_for_workers(2)


def test_a_workers_input_error_comes_through(client, tmp_path):
    frames = sf.read_frames(write_scans(tmp_path / "scans"))

    def damage(stage, _):
        if stage == "reading":
            (tmp_path / "scans" / "000033.bin").write_bytes(b"cut")

    with pytest.raises(sf.InputError, match=r"000033\.bin"):
        build(frames, client=client, progress=damage)


def test_a_worker_that_cannot_see_the_folder_says_so(client, folder, tmp_path):
    def hide(stage, _):
        if stage == "reading":
            shutil.rmtree(tmp_path / "model.zarr", ignore_errors=True)

    with pytest.raises(sf.InputError, match="every worker must see"):
        build(folder, client=client, path=tmp_path / "model.zarr", progress=hide)


def test_a_batch_of_junctions_gives_the_same_files(client, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    model_of([-20 - 1.7j, -10 - 1.7j, -1.7j], star(4, (0, 90, 180))).save("drive/model.zarr")
    (tmp_path / "case.csv").write_text("id,t,x,y\n1,0,0,0\n1,1,9,0\n1,2,18,0\n")
    (tmp_path / "bad.csv").write_text("id,t,x,y\n1,0,north,0\n")
    common = ("junction", "case.csv", "bad.csv", "drive", "--steps", 1000, "--no-report", "-o")
    run(*common, "here")
    assert "error: bad" in run(*common, "there", "--scheduler", client.scheduler.address)
    assert contents(tmp_path / "there") == contents(tmp_path / "here")
    assert {"case/layout.json", "drive-junction-1/layout.json"} <= contents(
        tmp_path / "here"
    ).keys()


def test_a_scheduler_that_does_not_answer_is_named(folder, tmp_path, monkeypatch):
    monkeypatch.setattr(tasks, "_CONNECT_SECONDS", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        with pytest.raises(sf.InputError, match="no Dask scheduler answers"):
            run(*command(folder, tmp_path / "out", "--scheduler", address))
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize("where", ["threads", "cluster"])
def test_ctrl_c_stops_within_a_second(client, monkeypatch, where):
    def endless(seconds):
        for _ in range(100 * seconds):
            tasks.watch()
            time.sleep(0.01)

    monkeypatch.setattr(_core, "threads", lambda: 2)
    runner = tasks.Runner(Budget(4e9), client=client if where == "cluster" else None)
    timer = threading.Timer(0.3, signal.pthread_kill, (threading.get_ident(), signal.SIGINT))
    start = time.monotonic()
    with pytest.raises(KeyboardInterrupt):
        timer.start()
        list(runner.map("waiting", [partial(endless, 3)] * 40))
    assert time.monotonic() - start < 1.3
    client.wait_for_workers(2)
    assert client.submit(int, 1).result(timeout=20) == 1  # The queued tasks were dropped.
