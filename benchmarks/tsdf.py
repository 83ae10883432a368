"""The peer for depth images: Open3D's TSDF fusion."""

from collections.abc import Iterable

import numpy as np
import open3d as o3d

import streetform as sf

View = tuple[o3d.t.geometry.Image, o3d.core.Tensor, o3d.core.Tensor]
RESERVED = 2**23  # voxels; the grid grows as needed


def view(frame: sf.DepthFrame) -> View:
    tensor = o3d.core.Tensor
    depth = o3d.t.geometry.Image(tensor(np.nan_to_num(frame.depth)))
    return depth, tensor(frame.intrinsics), tensor(np.linalg.inv(frame.pose))


def fuse_views(
    views: Iterable[View], voxel_size: float, band: float, farthest: float, block: int = 16
) -> o3d.t.geometry.VoxelBlockGrid:
    """`band` is the truncation and `block` a block's side, in voxels; `farthest` is in metres."""
    layers = ("tsdf", "weight"), (o3d.core.float32,) * 2, (1, 1)
    grid = o3d.t.geometry.VoxelBlockGrid(*layers, voxel_size, block, RESERVED // block**3)
    for seen in views:
        arguments = *seen, 1.0, farthest, band
        grid.integrate(grid.compute_unique_block_coordinates(*arguments), *arguments)
    return grid


def fuse(
    frames: list[sf.DepthFrame], voxel_size: float, band: float, farthest: float
) -> o3d.t.geometry.VoxelBlockGrid:
    return fuse_views(map(view, frames), voxel_size, band, farthest)


def triangles(grid: o3d.t.geometry.VoxelBlockGrid) -> tuple[np.ndarray, np.ndarray]:
    mesh = grid.extract_triangle_mesh(weight_threshold=0.5)
    return mesh.vertex.positions.numpy(), mesh.triangle.indices.numpy()
