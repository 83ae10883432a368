"""The peer on LiDAR: Open3D's screened Poisson reconstruction at depth 10.

poisson.py SEQUENCE MESH.ply writes its mesh, labelled by a vote of the nearest points.
"""

import sys
from pathlib import Path

import numpy as np
import open3d as o3d
from scipy.spatial import KDTree
from scipy.stats import mode

import streetform as sf
from streetform.io.meshes.ply_file import stream_ply
from streetform.io.source import FrameSource

VOTERS = 100


def static_points(source: FrameSource) -> tuple[np.ndarray, ...]:
    """In the world: the points, the way from each to its sensor, and their labels."""
    parts = []
    for scan in source:
        static = ~np.isin(scan.labels, source.classes.moving)
        rays = scan.points[static] @ scan.pose[:3, :3].T
        parts.append((rays + scan.pose[:3, 3], -rays, scan.labels[static]))
    return tuple(map(np.concatenate, zip(*parts, strict=True)))


def surface(points: np.ndarray, to_sensor: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    cloud = o3d.geometry.PointCloud(o3d.utility.Vector3dVector(points))
    cloud.normals = o3d.utility.Vector3dVector(to_sensor)  # orients the estimated ones
    cloud.estimate_normals(o3d.geometry.KDTreeSearchParamKNN(30))
    mesh, _ = o3d.geometry.TriangleMesh.create_from_point_cloud_poisson(cloud, depth=10)
    return np.asarray(mesh.vertices), np.asarray(mesh.triangles)


if __name__ == "__main__":
    points, to_sensor, labels = static_points(sf.read_frames(sys.argv[1]))
    vertices, faces = surface(points, to_sensor)
    nearest = KDTree(points).query(vertices, VOTERS, workers=-1)[1]
    votes = mode(labels[nearest], axis=1).mode.astype(np.int32)
    columns = dict(zip("xyz", vertices.T, strict=True))
    stream_ply(Path(sys.argv[2]), [({**columns, "label": votes}, faces)])
