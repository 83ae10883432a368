"""The peer for depth images: Open3D's TSDF fusion."""

import numpy as np
import open3d as o3d

import streetform as sf


def fuse(
    frames: list[sf.DepthFrame], voxel_size: float, band: float, farthest: float
) -> o3d.t.geometry.VoxelBlockGrid:
    """`band` is the truncation in voxels, and `farthest` the largest depth in metres."""
    float32, tensor = o3d.core.float32, o3d.core.Tensor
    grid = o3d.t.geometry.VoxelBlockGrid(("tsdf", "weight"), (float32,) * 2, (1, 1), voxel_size)
    for frame in frames:
        depth = o3d.t.geometry.Image(tensor(np.nan_to_num(frame.depth)))
        view = depth, tensor(frame.intrinsics), tensor(np.linalg.inv(frame.pose)), 1.0, farthest
        grid.integrate(grid.compute_unique_block_coordinates(*view, band), *view, band)
    return grid


def triangles(grid: o3d.t.geometry.VoxelBlockGrid) -> tuple[np.ndarray, np.ndarray]:
    mesh = grid.extract_triangle_mesh(weight_threshold=0.5)
    return mesh.vertex.positions.numpy(), mesh.triangle.indices.numpy()
