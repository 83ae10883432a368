"""The peer on LiDAR: poisson.py SEQUENCE MESH.ply prints the seconds that Open3D's screened
Poisson reconstruction takes at depth 10, normals included. Reading, labelling by a vote of the
nearest points, and writing are not timed."""

import sys
import time
from pathlib import Path

import numpy as np
import open3d as o3d
from scipy.spatial import KDTree
from scipy.stats import mode

import streetform as sf
from streetform.io.meshes.ply_file import write_ply

VOTERS = 100

if __name__ == "__main__":
    source = sf.read_frames(sys.argv[1])
    parts = []
    for scan in source:
        static = ~np.isin(scan.labels, source.classes.moving)
        rays = scan.points[static] @ scan.pose[:3, :3].T
        parts.append((rays + scan.pose[:3, 3], -rays, scan.labels[static]))
    points, to_sensor, labels = map(np.concatenate, zip(*parts, strict=True))

    start = time.perf_counter()
    cloud = o3d.geometry.PointCloud(o3d.utility.Vector3dVector(points))
    cloud.normals = o3d.utility.Vector3dVector(to_sensor)  # orients the estimated ones
    cloud.estimate_normals(o3d.geometry.KDTreeSearchParamKNN(30))
    mesh, _ = o3d.geometry.TriangleMesh.create_from_point_cloud_poisson(cloud, depth=10)
    print(time.perf_counter() - start)

    vertices = np.asarray(mesh.vertices)
    nearest = KDTree(points).query(vertices, VOTERS, workers=-1)[1]
    votes = mode(labels[nearest], axis=1).mode.astype(np.int32)
    columns = dict(zip("xyz", vertices.T, strict=True))
    write_ply(Path(sys.argv[2]), {**columns, "label": votes}, np.asarray(mesh.triangles))
