"""streetform beside Open3D's TSDF on the 7-Scenes kitchen, at 2 cm from every other frame.

Depth is rendered from each mesh into the frames left out. A pixel that misses the mesh counts as
wrong; the last two columns leave such pixels out instead.
"""

from functools import partial

import numpy as np
import open3d as o3d

import streetform as sf
import tsdf
from harness import print_table, shared_folder

VOXEL_SIZE = 0.02
Triangles = tuple[np.ndarray, np.ndarray]


def ours(frames: list[sf.DepthFrame]) -> Triangles:
    mesh = sf.reconstruct(frames, VOXEL_SIZE).mesh()
    return mesh.vertices, mesh.faces


def peer(frames: list[sf.DepthFrame], band: float) -> Triangles:
    return tsdf.triangles(tsdf.fuse(frames, VOXEL_SIZE, band, 10.0))


def depth_scores(
    vertices: np.ndarray, faces: np.ndarray, frames: list[sf.DepthFrame]
) -> dict[str, float]:
    scene = o3d.t.geometry.RaycastingScene()
    scene.add_triangles(vertices.astype(np.float32), faces.astype(np.uint32))
    errors = []
    for frame in frames:
        rows, columns = np.nonzero(frame.depth > 0)
        pixels = np.column_stack([columns, rows, np.ones_like(rows)])
        directions = pixels @ (frame.pose[:3, :3] @ np.linalg.inv(frame.intrinsics)).T
        rays = np.hstack([np.broadcast_to(frame.pose[:3, 3], directions.shape), directions])
        depth = scene.cast_rays(rays.astype(np.float32))["t_hit"].numpy()
        errors.append(np.abs(depth - frame.depth[rows, columns]))
    error = np.concatenate(errors)
    hit = error[np.isfinite(error)]
    return {
        "median error, mm": 1000 * float(np.median(error)),
        "within 2 cm": float((error < 0.02).mean()),
        "median of hits": 1000 * float(np.median(hit)),
        "hits within 2 cm": float((hit < 0.02).mean()),
    }


if __name__ == "__main__":
    kitchen = list(sf.read_frames(shared_folder(__doc__) / "data" / "7scenes"))
    methods = {"streetform": ours}
    methods |= {f"TSDF, band of {n:g} voxels": partial(peer, band=n) for n in (2.0, 4.0, 8.0)}
    print_table(
        {"method": name, **depth_scores(*build(kitchen[::2]), kitchen[1::2])}
        for name, build in methods.items()
    )
