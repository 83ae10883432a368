"""Tiles beside one piece; long drives under a memory budget; workers; and kills.

Name parts to run only those: agreement, streets, length, workers, kills.
"""

import hashlib
import json
import os
import random
import runpy
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import streetform as sf
from harness import DEFAULT_SHARED, measure, print_table
from streetform import _core
from streetform.volume.arrays import Crossed, Measured, merge_into
from streetform.volume.costs import cost_table

VOXEL_SIZE, ONE_PIECE = 0.2, 8192
Rows = Iterator[dict[str, object]]


def write_drive(folder: Path, length: float, **options: object) -> list[object]:
    """A simulated drive with turns, as a KITTI sequence. Gives the command that reconstructs it."""
    drive = sf.simulate_drive(length, **({"route": "turns", "seed": 1} | options))
    for name in ("velodyne", "labels"):
        (folder / name).mkdir(parents=True)
    poses = []
    for index, scan in enumerate(drive):
        np.pad(scan.points, ((0, 0), (0, 1))).tofile(folder / "velodyne" / f"{index:06}.bin")
        scan.labels.astype(np.uint32).tofile(folder / "labels" / f"{index:06}.label")
        poses.append([scan.time, *scan.pose[:3].ravel()])
    np.savetxt(folder / "times.txt", np.array(poses)[:, 0])
    np.savetxt(folder / "poses.txt", np.array(poses)[:, 1:])
    (folder / "calib.txt").write_text("Tr: 1 0 0 0 0 1 0 0 0 0 1 0\n")
    flags = "--classes", "urban", "--voxel-size", VOXEL_SIZE
    return ["-m", "streetform", "reconstruct", folder, *flags]


def open_edges_inside(model: sf.Model) -> int:
    """Edges with one triangle, or more than two, that are not where the region ends."""
    mesh = model.mesh()
    ends = np.sort(np.stack([mesh.faces, np.roll(mesh.faces, 1, axis=1)], -1).reshape(-1, 2))
    keys, counts = np.unique(ends.astype(np.int64) @ (1 << 32, 1), return_counts=True)
    points = mesh.vertices[keys[counts != 2] >> 32]
    around = 2 * model.settings.voxel_size * (np.indices((3, 3, 3)).reshape(3, -1).T - 1)
    return int((model.query(points[:, None] + around).labels != sf.OUTSIDE).all(axis=1).sum())


def agreement(_: Path) -> Rows:
    for seed, route in ((1, "turns"), (2, "loop")):
        drive = sf.simulate_drive(320, seed=seed, route=route)
        whole = sf.reconstruct(drive, VOXEL_SIZE, tile_size=ONE_PIECE)
        (record,), window = whole.volume.records, whole.volume.tiling.core((0, 0))
        evidence, shelf = _core.Evidence(VOXEL_SIZE), whole.volume.shelf
        merge_into(evidence, Measured.read(shelf, record), Crossed.read(shelf, record))
        problem = evidence.region(window), cost_table(whole.prior)
        untiled = whole.volume.labelled(window)
        energy = evidence.energy(*problem, untiled.labels)
        for side in (512, 128):
            model = sf.reconstruct(drive, VOXEL_SIZE, tile_size=side)
            labels = model.volume.labelled(window).labels
            yield {
                "route": route,
                "tile size": side,
                "tiles": len(model.volume.entries),
                "observed voxels agree, %": 100
                * (labels == untiled.labels)[untiled.observed > 0].mean(),
                "all voxels agree, %": 100 * (labels == untiled.labels).mean(),
                "energy above, %": 100 * (evidence.energy(*problem, labels) / energy - 1),
                "open edges": open_edges_inside(model),
            }


def streets(scratch: Path) -> Rows:
    judge = runpy.run_path(str(DEFAULT_SHARED / "judge" / "streets.py"))
    for number in ("00", "07"):
        sequence = DEFAULT_SHARED / "data" / "semantickitti" / "sequences" / number
        for name, options in (("16", {"beams": 16}), ("64", {}), ("holes", {"holes": True})):
            judge["make"](sequence, case := scratch / number / name, **options)
            meshes = [
                sf.reconstruct(sf.read_frames(case), tile_size=n).mesh() for n in (ONE_PIECE, 128)
            ]
            whole, tiled = (judge["score"](sequence, m.vertices, m.faces, m.labels) for m in meshes)
            worst = max(whole, key=lambda key: abs(tiled[key] - whole[key]))
            yield {
                "case": f"{number}, {name}",
                "moves most": worst,
                "by": tiled[worst] - whole[worst],
            }


def length(scratch: Path) -> Rows:
    drives = [(200, {}), (2000, {}), (2000, {"route": "straight", "heading": 45})]
    for index, (metres, options) in enumerate(drives):
        command, out = write_drive(scratch / f"drive{index}", metres, **options), scratch / "out"
        seconds, peak = measure(*command, "--memory", "2GB", "-o", out)
        summary = json.loads((out / "summary.json").read_text())
        stored = sum(file.stat().st_size for file in (out / "model.zarr").rglob("*"))
        yield {
            "drive": f"{metres} m, {options.get('route', 'turns')}",
            "tiles": summary["tiles"],
            "million voxels": summary["voxels"] / 1e6,
            "seconds": seconds,
            "peak GB": peak,
            "model MB": stored / 1e6,
            "mesh MB": (out / "mesh.ply").stat().st_size / 1e6,
        }
        shutil.rmtree(out)


def workers(scratch: Path) -> Rows:
    from distributed import LocalCluster

    command = write_drive(scratch / "drive", 2000)
    for count in (1, 2):
        with LocalCluster(n_workers=count, threads_per_worker=1, dashboard_address=None) as cluster:
            flags = "--scheduler", cluster.scheduler_address, "-o", scratch / f"out{count}"
            before = sum(os.times()[2:4])
            seconds, peak = measure(*command, *flags)
            own = sum(os.times()[2:4]) - before
        digest = _digest(scratch / f"out{count}")
        yield {
            "workers": count,
            "seconds": seconds,
            "command's CPU s": own,
            "its GB": peak,
            "hash": digest,
        }


def kills(scratch: Path) -> Rows:
    command = [*write_drive(scratch / "drive", 120), "--tile-size", 256, "-o"]
    seconds, _ = measure(*command, scratch / "whole")
    rng, same, killed, reruns = random.Random(0), 0, 0, []
    while killed < 20:
        shutil.rmtree(out := scratch / "out", ignore_errors=True)
        with subprocess.Popen([sys.executable, *map(str, command), out]) as process:
            time.sleep(rng.uniform(0, seconds))
            process.kill()
        if process.returncode:
            killed += 1
            reruns.append(measure(*command, out)[0])
            same += _digest(out) == _digest(scratch / "whole")
    yield {
        "kills": killed,
        "identical": same,
        "seconds, whole": seconds,
        "rerun, mean": np.mean(reruns),
    }


def _digest(out: Path) -> str:
    """Of the mesh and of every file of the model."""
    files = [out / "mesh.ply", *sorted((out / "model.zarr").rglob("*"))]
    digest = hashlib.sha256()
    for file in filter(Path.is_file, files):
        digest.update(str(file.relative_to(out)).encode() + file.read_bytes())
    return digest.hexdigest()[:8]


if __name__ == "__main__":
    parts = {part.__name__: part for part in (agreement, streets, length, workers, kills)}
    if len(chosen := sys.argv[1:] or list(parts)) > 1:
        # A child's peak memory starts at its parent's, and a LocalCluster limits later threads.
        for name in chosen:
            subprocess.run([sys.executable, __file__, name], check=True)
    else:
        with tempfile.TemporaryDirectory() as temporary:
            print_table(parts[chosen[0]](Path(temporary)))
