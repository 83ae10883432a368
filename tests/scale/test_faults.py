import json
import multiprocessing
import os
import resource
import shutil
import signal
from dataclasses import replace
from functools import partial
from itertools import count
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import streetform as sf
from command_line import run
from long_drive import build, command, interrupted, results, scans, tally, write_scans
from streetform.io.source import FrameSource
from streetform.io.storage.lock import locked
from volumes import agreement, assert_same, contents

FORK = multiprocessing.get_context("fork")
CLASSES = '[[class]]\nname = "a"\nids = [1]\nkind = "ground"\n[[class]]\nname = "b"\nids = [{}]\n'


def killed(arguments, pattern, nth=1):
    """Runs the command until it has renamed something to such a name for the nth time."""

    def doomed():
        seen = count(1)

        def then_die(move, source, target):
            moved = move(source, target)
            if Path(target).match(pattern) and next(seen) == nth:
                os.kill(os.getpid(), signal.SIGKILL)
            return moved

        rename, replace = Path.rename, Path.replace
        Path.rename = lambda *paths: then_die(rename, *paths)
        Path.replace = lambda *paths: then_die(replace, *paths)
        run(*arguments)

    (process := FORK.Process(target=doomed)).start()
    process.join()
    assert process.exitcode == -signal.SIGKILL


def tiles_in(path):
    return {record.name: record.stat().st_mtime_ns for record in path.glob("tile-*")}


def test_after_each_kill_only_what_is_missing_is_done(folder, made, tmp_path):
    arguments, path = command(folder, tmp_path), tmp_path / "model.zarr"
    for moment in [("evidence-*", 3), ("batch-*", 1), ("tile-*", 1), ("tile-*", 3)]:
        killed(arguments, *moment)
        with pytest.raises(sf.InputError, match="unfinished"):
            sf.load(path)
    finished = tiles_in(path)
    with tally() as counts:
        run(*arguments)
    assert counts.pop("tiles") == len(tiles_in(path)) - 4
    assert len(counts) < 12  # those that are checked
    assert finished.items() < tiles_in(path).items()
    assert results(tmp_path) == results(made)


@pytest.mark.parametrize(
    "moment", ["earlier.json", "model.zarr/zarr.json", "model.zarr/.*.partial", "out/mesh.ply"]
)
def test_a_kill_while_a_result_is_replaced_leaves_a_whole_model(folder, tmp_path, moment):
    few, out = write_scans(tmp_path / "few", scans()[:2]), tmp_path / "out"
    run(*command(few, tmp_path / "clean"))
    run(*command(few, out, "--voxel-size", 2))
    killed(command(few, out), moment)
    assert len(sf.load(out / "model.zarr").mesh().faces)
    assert not (out / "summary.json").exists()
    with tally() as counts:
        run(*command(few, out))
    assert not counts["tiles"]
    assert results(out) == results(tmp_path / "clean")


def rewrite(path, change):
    """Keeps the size and the modification time."""
    before = path.stat()
    path.write_bytes(change(path.read_bytes()))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert path.stat().st_size == before.st_size


@pytest.mark.parametrize("what", ["scan", "label", "poses", "classes", "prior", "voxel", "origin"])
def test_a_change_is_never_mixed_with_old_tiles(tmp_path, what):
    few, path = write_scans(tmp_path / "few", scans()[:3]), tmp_path / "model.zarr"
    (classes := tmp_path / "classes.toml").write_text(CLASSES.format(2))
    options = {"classes": classes, "voxel_size": 1.0}
    before = build(few, **options)
    with pytest.MonkeyPatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(sf.Model, "save", lambda *_: 1 / 0)
        build(few, path=path, **options)
    if what == "scan":
        rewrite(few / "000001.bin", lambda data: (np.frombuffer(data, "<f4") / 2).tobytes())
    elif what == "label":
        rewrite(few / "labels" / "000001.label", lambda data: b"\2\0\0\0" * (len(data) // 4))
    elif what == "poses":
        poses = np.loadtxt(few / "poses.txt")
        poses[1, 11] += 0.6
        rewrite(
            few / "poses.txt",
            lambda _: np.savetxt(few / "poses.txt", poses) or (few / "poses.txt").read_bytes(),
        )
    elif what == "classes":
        rewrite(classes, lambda _: CLASSES.format(3).encode())
    else:
        options |= {
            "prior": {"prior": sf.SurfacePrior(before.classes.names)},
            "voxel": {"voxel_size": 1.1},
            "origin": {"origin": (0.5, 0.5, 0.5)},
        }[what]
    after = build(few, path=path, **options)
    assert_same(after, build(few, **options))
    assert not np.array_equal(after.mesh().labels, before.mesh().labels)


def test_frames_from_code_resume_by_their_contents(tmp_path):
    frames = list(scans()[:12])
    interrupted(iter(frames), path=tmp_path)
    with tally() as counts:
        model = build(iter(frames), path=tmp_path)
    assert 0 < counts["tiles"] < len(model.volume.entries)
    source = FrameSource([partial(lambda i: frames[i], i) for i in range(2)], None)
    build(source, path=tmp_path)
    frames[1] = frames[5]
    assert_same(build(source, path=tmp_path), build(frames[:2]))


def test_damaged_unfinished_work_is_done_again(folder, made, tmp_path):
    interrupted(folder, path=(path := tmp_path / "model.zarr"))
    next(path.glob("tile-*/measurements/c/0/0")).write_bytes(b"cut")
    next(path.glob("evidence-*/passes/c/0/0")).unlink()
    next(path.glob("batch-*/zarr.json")).write_text("")
    run(*command(folder, tmp_path))
    assert results(tmp_path) == results(made)


def test_a_full_disk_is_one_error_and_leaves_the_earlier_result(folder, made, tmp_path, capfd):
    run(*command(folder, tmp_path, "--voxel-size", 3))
    before, limits = contents(tmp_path), resource.getrlimit(resource.RLIMIT_FSIZE)
    for room in (20_000, (made / "mesh.ply").stat().st_size - 1):
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, limits[1]))
        try:
            with pytest.raises(OSError, match=f"any earlier file is kept: '{tmp_path}'"):
                run(*command(folder, tmp_path))
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        assert before.items() <= contents(tmp_path).items()
        assert not list(tmp_path.rglob(".*"))
    assert not capfd.readouterr().err
    run(*command(folder, tmp_path))
    assert results(tmp_path) == results(made)


@pytest.mark.parametrize("free", [0, 1e12])
def test_another_jobs_work_makes_way_only_on_a_full_disk(tmp_path, monkeypatch, free):
    earlier = build(scans()[:1], path=tmp_path)
    interrupted(scans(), path=tmp_path)
    work = set(tmp_path.glob("evidence-*"))
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=free))
    interrupted(scans(), -1, path=tmp_path)
    assert len(tiles_in(tmp_path)) > len(earlier.volume.entries)
    interrupted(scans()[:2], -1, path=tmp_path)
    assert {record.exists() for record in work} == {free > 0}
    assert_same(sf.load(tmp_path), earlier)


def test_a_second_run_on_a_folder_is_refused_and_harms_nothing(folder, model, made, tmp_path):
    path, tried = tmp_path / "model.zarr", []

    def others():
        for attempt in (partial(run, *command(folder, tmp_path)), partial(model.save, path)):
            with pytest.raises(sf.InputError, match="another run is writing"):
                attempt()

    def meanwhile(stage, share):
        if stage == "solving" and share > 0.5 and not tried:
            (process := FORK.Process(target=others)).start()
            process.join()
            tried.append(process.exitcode)

    build(folder, path=path, progress=meanwhile)
    assert tried == [0]
    assert contents(path) == contents(made / "model.zarr")


def test_the_lock_admits_one_at_a_time_and_leaves_nothing(tmp_path):
    def contend():
        entered = 0
        while entered < 100:
            try:
                with locked(tmp_path / "new"):
                    (tmp_path / "inside").mkdir()
                    (tmp_path / "inside").rmdir()
                    entered += 1
            except sf.InputError as error:
                assert "another run" in str(error)

    processes = [FORK.Process(target=contend) for _ in range(3)]
    for step in (FORK.Process.start, FORK.Process.join):
        for process in processes:
            step(process)
    assert [process.exitcode for process in processes] == [0, 0, 0]
    assert not contents(tmp_path)


def test_a_refused_run_leaves_nothing(folder, tmp_path):
    with pytest.raises(sf.InputError, match="multiple of 64"):
        run(*command(folder, tmp_path / "out", "--tile-size", 100))
    with pytest.raises(sf.InputError, match="with its unit"):
        run(*command(folder, tmp_path / "out", "--memory", 2))
    with pytest.raises(sf.InputError, match="not found"):
        run(*command(folder, tmp_path / "out", "--add"))
    assert not any(tmp_path.iterdir())


def test_added_frames_change_only_their_tiles_and_come_close_to_a_rebuild(model, tmp_path):
    first = build(scans()[:28], path=tmp_path)
    before = tiles_in(tmp_path)
    with tally() as counts:
        grown = sf.add_frames(tmp_path, scans()[28:])
    kept = before.items() & tiles_in(tmp_path).items()
    assert len(kept) >= 2 and counts["tiles"] == len(grown.volume.entries) - len(kept)
    assert grown.summary == model.summary and grown.volume.voxels == model.volume.voxels
    assert agreement(model, grown) > 0.995 and agreement(model, first) < 0.9
    assert_same(sf.load(tmp_path), grown)
    assert_same(sf.add_frames(build(scans()[:28]), iter(scans()[20:])), grown)


def test_frames_that_a_model_has_are_left_out(model, folder):
    with tally() as counts:
        assert_same(sf.add_frames(model, sf.read_frames(folder), check=False), model)
    assert not counts["tiles"]


def test_the_command_adds_frames_once_however_it_is_killed(tmp_path):
    first, more = (
        write_scans(tmp_path / "a", scans()[:3]),
        write_scans(tmp_path / "b", scans()[2:7]),
    )
    run(*command(first, clean := tmp_path / "clean"))
    out = shutil.copytree(clean, tmp_path / "out")
    assert "1 frames were already" in run(
        "reconstruct", more, "-o", clean, "--add", "--no-report", "--no-check"
    )
    for moment in ("tile-*", "model.zarr/zarr.json"):
        killed(command(more, out, "--add"), moment)
    assert "5 frames were already" in run(*command(more, out, "--add"))
    assert results(out) == results(clean)
    assert json.loads((out / "summary.json").read_text())["input"]["frames"] == 7
    with pytest.raises(sf.InputError, match="leave out --tile-size"):
        run(*command(more, out, "--add", "--tile-size", 128))
    with pytest.raises(sf.InputError, match="another class set"):
        run(*command(more, out, "--add", "--classes", "semantickitti"))


def test_frames_can_be_added_to_a_model_of_version_1(tmp_path):
    path = shutil.copytree(Path(__file__).parents[1] / "data" / "version-1.zarr", tmp_path / "m")
    old, pose = sf.load(path), np.eye(4)
    pose[:3, 3] = 0, -25, 1.9
    sf.add_frames(path, [replace(scans()[0], world_from_sensor=pose)], check=False)
    grown = sf.load(path)
    assert grown.summary.frames == old.summary.frames + 1
    assert grown.volume.voxels > old.volume.voxels
    assert agreement(old, grown) > 0.98
