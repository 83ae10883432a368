"""From images alone: SemanticKITTI 00 by stereo, with a classifier learned on CamVid.

The peer is Open3D's TSDF on the same depth maps, labelled by a vote over the same scores. Both are
scored against LiDAR that neither saw, in the camera's view.
"""

import json
import runpy
import shutil
import tempfile
from collections.abc import Iterator
from itertools import product
from pathlib import Path

import numpy as np
import trimesh
from scipy.spatial import KDTree

import streetform as sf
import tsdf
from harness import measure, print_table, python, shared_folder

# Ground, building and vegetation; every other id is "other".
CAMVID = ((3, 4), (1,), (5,))
SEMANTIC_KITTI = ((40, 44, 48, 49, 60, 72), (50,), (70, 71))
VOTERS = 100


def coarse(ids: np.ndarray, groups: tuple[tuple[int, ...], ...]) -> np.ndarray:
    return np.select([np.isin(ids, group) for group in groups], range(len(groups)), len(groups))


def vote(frames: list[sf.DepthFrame], vertices: np.ndarray) -> np.ndarray:
    """The solid class with the most probability among each vertex's nearest pixels."""
    points, votes = [], []
    for frame in frames:
        rows, columns = (2 * index for index in np.nonzero(frame.depth[::2, ::2]))
        rays = np.column_stack([columns, rows, np.ones_like(rows)])
        seen = rays @ np.linalg.inv(frame.intrinsics).T * frame.depth[rows, columns, None]
        points.append(seen @ frame.pose[:3, :3].T + frame.pose[:3, 3])
        scale = np.divide(frame.logits.shape[:2], frame.depth.shape)
        odds = np.exp(frame.logits[(rows * scale[0]).astype(int), (columns * scale[1]).astype(int)])
        votes.append(odds / odds.sum(axis=1, keepdims=True))
    nearest, votes = KDTree(np.vstack(points)).query(vertices, VOTERS)[1], np.vstack(votes)
    return 1 + sum(votes[column, 1:] for column in nearest.T).argmax(axis=1)


def rows(shared: Path, scratch: Path) -> Iterator[dict[str, object]]:
    judge = runpy.run_path(str(shared / "judge" / "streets.py"))
    sequence, camvid = shared / "data/semantickitti/sequences/00", shared / "data" / "camvid"
    case, classifier = scratch / "00", scratch / "camvid.classifier"
    shutil.copytree(sequence, case, ignore=shutil.ignore_patterns("velodyne", "labels"))
    learn = camvid / "train", camvid / "trainannot", "--classes", "camvid", "-o", classifier
    python("-m", "streetform", "learn", "classifier", *learn)
    flags = "--stereo", "--classifier", classifier, "-o", scratch / "out"
    seconds, _ = measure("-m", "streetform", "reconstruct", case, *flags)

    points, truth = [], []
    for scan, ids, pose in judge["read_scans"](sequence)[1::2]:
        kept = (ids < judge["MOVING"]) & ~np.isin(ids, judge["UNSCORED"]) & judge["in_camera"](scan)
        kept &= np.linalg.norm(scan[:, :3], axis=1) < judge["RANGE"]
        points.append(judge["in_world"](scan[kept], pose))
        truth.append(coarse(ids[kept], SEMANTIC_KITTI))
    points, truth = np.vstack(points), np.concatenate(truth)

    def row(name: str, vertices: np.ndarray, faces: np.ndarray, labels) -> dict[str, object]:
        scores = judge["score"](sequence, vertices, faces, np.zeros(len(vertices), int), True)
        guess = coarse(labels(KDTree(vertices).query(points)[1]), CAMVID)
        chosen = {key: scores[key] for key in ("rays", "f_5cm", "f_20cm")}
        return {"method": name, **chosen, "labels right": float((guess == truth).mean())}

    mesh = trimesh.load(scratch / "out" / "mesh.ply", process=False)
    labels = mesh.metadata["_ply_raw"]["vertex"]["data"]["label"]
    yield row(f"streetform, {seconds:.1f} s", mesh.vertices, mesh.faces, labels.take)

    frames = list(sf.read_frames(case, stereo=True, classifier=classifier))
    ours = json.loads((scratch / "out" / "summary.json").read_text())["settings"]["voxel_size"]
    for voxel_size, band in product((0.1, ours), (4.0, 8.0)):
        vertices, faces = tsdf.triangles(tsdf.fuse(frames, voxel_size, band, 40.0))

        def voted(chosen: np.ndarray, vertices: np.ndarray = vertices) -> np.ndarray:
            unique, inverse = np.unique(chosen, return_inverse=True)
            return vote(frames, vertices[unique])[inverse]

        yield row(f"TSDF, {voxel_size} m, band {band:g}", vertices, faces, voted)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        print_table(rows(shared_folder(__doc__), Path(folder)))
