"""A sparse drive over several tiles, as frames and as files, and a tally of the work on it."""

from collections import Counter
from contextlib import contextmanager
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

import streetform as sf
from scan_files import write_poses
from streetform.io.scans.placing import PlacedScan
from streetform.volume.solving import TileSolver
from volumes import contents

GRID = {"voxel_size": 0.7, "tile_size": 64, "up": "z"}
FLAGS = ["--voxel-size", 0.7, "--tile-size", 64, "--up", "z", "--classes", "urban", "--no-report"]


@cache
def scans():
    """36, which is more than one batch. They run towards negative x."""
    near = []
    for scan in sf.simulate_drive(100, heading=180, beams=12):
        kept = np.flatnonzero(np.linalg.norm(scan.points, axis=1) < 14)[::3]
        near.append(replace(scan, points=scan.points[kept], labels=scan.labels[kept]))
    return tuple(near)


def write_scans(folder, frames=None):
    frames = scans() if frames is None else frames
    (folder / "labels").mkdir(parents=True)
    for index, scan in enumerate(frames):
        np.pad(scan.points, ((0, 0), (0, 1))).astype("<f4").tofile(folder / f"{index:06}.bin")
        scan.labels.astype("<u4").tofile(folder / "labels" / f"{index:06}.label")
    write_poses(folder / "poses.txt", np.array([scan.pose for scan in frames]))
    return folder


def build(frames, **options):
    """From frames, or from a folder of them."""
    frames = sf.read_frames(frames) if hasattr(frames, "is_dir") else frames
    return sf.reconstruct(frames, **({"classes": "urban", "check": False} | GRID | options))


def command(folder, output, *flags):
    return ["reconstruct", folder, "-o", output, *FLAGS, "--no-check", *flags]


def results(output):
    """Every file of a run, but for the one with its seconds."""
    files = contents(output)
    assert files.pop("summary.json")
    return files


@contextmanager
def tally():
    """Counts the "tiles" that this process solves, and each scan that it reads, by its name."""
    counts, label, read = Counter(), TileSolver._label, PlacedScan.__call__
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(
            TileSolver, "_label", lambda *given: counts.update(["tiles"]) or label(*given)
        )
        patch.setattr(PlacedScan, "__call__", lambda scan: counts.update([scan.name]) or read(scan))
        yield counts


def interrupted(folder, share=0.6, **options):
    """Leaves unfinished work at `path`."""

    def stop(stage, done):
        if stage == "solving" and done > share:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        build(folder, progress=stop, **options)
