"""Rooms at 2 cm

Adding is timed for one 640x480 frame. TSDF has our band of 3 voxels and the faster of two block
sizes. Meshes are made from every other frame, and their depth is scored in frames left out. Only
the command reads files and keeps colours.
"""

from importlib.util import find_spec

import numpy as np

import streetform as sf
from timing import inputs
from timing.adding import add
from timing.bench import Bench, fastest
from timing.job import OUT, Figures, timed

VOXEL_SIZE, BAND, FARTHEST, BLOCKS = 0.02, 3.0, 10.0, (8, 16)


def _depth_scores(vertices: np.ndarray, faces: np.ndarray, frames: list) -> Figures:
    if not find_spec("open3d"):
        return {}
    import kitchen

    found = kitchen.depth_scores(vertices, faces, frames[1::8])
    return {key: found[key] for key in ("median error, mm", "within 2 cm")}


def tsdf_add(folder: str, classes: str, block: int) -> Figures:
    import tsdf

    frames = inputs.frames(folder, classes)
    views = list(map(tsdf.view, frames))
    cost = timed(lambda: tsdf.fuse_views(views, VOXEL_SIZE, BAND, FARTHEST, block), len(views))[1]
    return cost | {"block": block}


def whole(folder: str, classes: str) -> Figures:
    frames = inputs.frames(folder, classes)
    mesh, cost = timed(lambda: sf.reconstruct(frames[::2], VOXEL_SIZE).mesh())
    return cost | _depth_scores(mesh.vertices, mesh.faces, frames)


def tsdf_whole(folder: str, classes: str, block: int) -> Figures:
    import tsdf

    frames = inputs.frames(folder, classes)
    views = list(map(tsdf.view, frames[::2]))
    mesh, cost = timed(
        lambda: tsdf.triangles(tsdf.fuse_views(views, VOXEL_SIZE, BAND, FARTHEST, block))
    )
    return cost | _depth_scores(*mesh, frames)


def rows(bench: Bench) -> None:
    for name, *source in inputs.rooms(bench):
        ours, *peers = bench.in_turns(
            ("Adding a frame", name, bench.later(add, *source, VOXEL_SIZE)),
            *(("TSDF: adding a frame", name, bench.later(tsdf_add, *source, b)) for b in BLOCKS),
            rounds=2,
        )
        peer = fastest(*peers)
        bench.faster("Adding a depth frame", name, ours, "VoxelBlockGrid", peer, 2)

        ours = bench.time("`sf.reconstruct` and `mesh`", name, whole, *source)
        peer = bench.time("TSDF and its mesh", name, tsdf_whole, *source, peer["block"])
        bench.faster("From depth frames to a mesh", name, ours, "TSDF fusion", peer)
        flags = "--voxel-size", VOXEL_SIZE, "-o", OUT
        bench.command("reconstruct", f"{name}, all frames", source[0], *flags)
