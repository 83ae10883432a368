"""Sequences of frames in folders, generated or real."""

import runpy
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

import streetform as sf
from timing.bench import Bench

SEED = 31
SHORT, LONG = 20, 200  # metres
ROOM_FRAMES = 40


class Sequence(NamedTuple):
    name: str
    folder: Path
    classes: str


def simulated(length: float, beams: int) -> dict[str, object]:
    return {"length": length, "seed": SEED, "route": "straight", "beams": beams}


def write_drive(folder: str, length: float, beams: int) -> None:
    import scale

    scale.write_drive(Path(folder), **simulated(length, beams))


def drive(bench: Bench, length: float, beams: int = 32) -> Sequence:
    folder = bench.made(write_drive, length, beams)
    return Sequence(f"simulated, {length} m, {beams} beams", folder, "urban")


def kitti(shared: str | Path, number: str) -> Path:
    return Path(shared, "data", "semantickitti", "sequences", number)


def street_judge(shared: str) -> dict:
    return runpy.run_path(str(Path(shared, "judge", "streets.py")))


def write_street(folder: str, shared: str, number: str, beams: int, holes: bool) -> None:
    street_judge(shared)["make"](kitti(shared, number), Path(folder), beams, holes)


def street(bench: Bench, number: str, beams: int = 64, holes: bool = False) -> Sequence:
    name = f"SemanticKITTI {number}, {'holes' if holes else f'{beams} beams'}"
    folder = bench.made(write_street, bench.shared, number, beams, holes)
    return Sequence(name, folder, "semantickitti")


def write_room(folder: str) -> None:
    """In the 7-Scenes layout, at 640x480, with noise that grows with the square of the depth."""
    import depth_room

    rng, matrix = np.random.default_rng(SEED), np.array([[585, 0, 320], [0, 585, 240], [0, 0, 1]])
    rays = depth_room.pinhole_rays(matrix, (480, 640))
    depth_room.save(Path(folder, "camera-intrinsics.txt"), matrix)
    for index in range(ROOM_FRAMES):
        pose = depth_room.pose(index / 2)
        depth = depth_room.render(pose, rays)[0]
        noisy = depth + rng.normal(0, 0.0015 * depth**2)
        depth_room.save(Path(folder, f"frame-{index:06}.depth.png"), noisy, 1000)
        depth_room.save(Path(folder, f"frame-{index:06}.pose.txt"), pose)


def rooms(bench: Bench) -> list[Sequence]:
    found = [Sequence("rendered room", bench.made(write_room), "free-solid")]
    if bench.shared:
        found.append(Sequence("kitchen", bench.shared / "data" / "7scenes", "free-solid"))
    return found


def frames(folder: str, classes: str) -> list:
    """Without colours, which the peers are not given either."""
    return [replace(frame, colors=None) for frame in sf.read_frames(folder, classes=classes)]
