"""streetform beside Open3D's TSDF on the 7-Scenes kitchen, at 2 cm from every other frame.

Depth is rendered from each mesh into the frames left out. A pixel that misses the mesh counts as
wrong; the last two columns leave such pixels out instead.
"""

import time
from collections.abc import Callable
from functools import partial

import numpy as np
import open3d as o3d

import streetform as sf
from harness import print_table, shared_folder

VOXEL_SIZE = 0.02
Triangles = tuple[np.ndarray, np.ndarray]


def ours(frames: list[sf.DepthFrame]) -> Triangles:
    mesh = sf.reconstruct(frames, VOXEL_SIZE).mesh()
    return mesh.vertices, mesh.faces


def tsdf(frames: list[sf.DepthFrame], truncation: float) -> Triangles:
    float32, tensor = o3d.core.float32, o3d.core.Tensor
    grid = o3d.t.geometry.VoxelBlockGrid(("tsdf", "weight"), (float32,) * 2, (1, 1), VOXEL_SIZE)
    for frame in frames:
        depth = o3d.t.geometry.Image(tensor(np.nan_to_num(frame.depth)))
        view = depth, tensor(frame.intrinsics), tensor(np.linalg.inv(frame.pose)), 1.0, 10.0
        grid.integrate(grid.compute_unique_block_coordinates(*view, truncation), *view, truncation)
    mesh = grid.extract_triangle_mesh(weight_threshold=0.5)
    return mesh.vertex.positions.numpy(), mesh.triangle.indices.numpy()


def score(
    name: str, build: Callable[[list[sf.DepthFrame]], Triangles], frames: list[sf.DepthFrame]
) -> dict[str, object]:
    start = time.perf_counter()
    vertices, faces = build(frames[::2])
    seconds = time.perf_counter() - start
    scene = o3d.t.geometry.RaycastingScene()
    scene.add_triangles(vertices.astype(np.float32), faces.astype(np.uint32))
    errors = []
    for frame in frames[1::2]:
        rows, columns = np.nonzero(frame.depth > 0)
        pixels = np.column_stack([columns, rows, np.ones_like(rows)])
        directions = pixels @ (frame.pose[:3, :3] @ np.linalg.inv(frame.intrinsics)).T
        rays = np.hstack([np.broadcast_to(frame.pose[:3, 3], directions.shape), directions])
        depth = scene.cast_rays(rays.astype(np.float32))["t_hit"].numpy()
        errors.append(np.abs(depth - frame.depth[rows, columns]))
    error = np.concatenate(errors)
    hit = error[np.isfinite(error)]
    return {
        "method": name,
        "seconds": round(seconds, 2),
        "median error, mm": 1000 * float(np.median(error)),
        "within 2 cm": float((error < 0.02).mean()),
        "median of hits": 1000 * float(np.median(hit)),
        "hits within 2 cm": float((hit < 0.02).mean()),
    }


if __name__ == "__main__":
    kitchen = list(sf.read_frames(shared_folder(__doc__) / "data" / "7scenes"))
    methods = {"streetform": ours}
    methods |= {f"TSDF, band of {n:g} voxels": partial(tsdf, truncation=n) for n in (2.0, 4.0, 8.0)}
    print_table(score(name, build, kitchen) for name, build in methods.items())
