"""Frames of boxes and balls, with exact geometry. Ids are those of the urban class set."""

import numpy as np

import streetform as sf

SKY, GROUND, BUILDING, VEGETATION, CLUTTER, MOVING = range(6)
FLOOR_HEIGHT = 0.037
FLOOR = (GROUND, (-9, -9, -5), (9, 9, FLOOR_HEIGHT))
WALL = (BUILDING, (4.06, -3, 0), (6, 3, 3))
INTRINSICS = np.array([[110.0, 0, 79.5], [0, 110, 59.5], [0, 0, 1]])


def cast(boxes, origin, directions):
    """How many lengths of each direction lead to the first box, and its id."""
    travel = np.full(directions.shape[:-1], np.inf)
    ids = np.full(travel.shape, SKY)
    with np.errstate(divide="ignore", invalid="ignore"):
        for id_, low, high in boxes:
            a, b = (np.array(low) - origin) / directions, (np.array(high) - origin) / directions
            enter, leave = np.minimum(a, b).max(axis=-1), np.maximum(a, b).min(axis=-1)
            first = (enter > 0) & (enter <= leave) & (enter < travel)
            travel[first], ids[first] = enter[first], id_
    return travel, ids


def look_at(eye, target):
    forward = np.subtract(target, eye) / np.linalg.norm(np.subtract(target, eye))
    right = np.cross(forward, (0, 0, 1))
    right /= np.linalg.norm(right)
    pose = np.eye(4)
    pose[:3] = np.column_stack([right, np.cross(forward, right), forward, eye])
    return pose


def photograph(boxes, pose):
    """Depth and ids."""
    rows, columns = np.indices((120, 160))
    rays = np.stack([columns, rows, np.ones_like(rows)], axis=-1) @ np.linalg.inv(INTRINSICS).T
    return cast(boxes, pose[:3, 3], rays @ pose[:3, :3].T)


def camera_poses(count=6):
    return [look_at((-2, y, 1.7), (4, 0, 0.8)) for y in np.linspace(-2, 2, count)]


def depth_frames(boxes=(FLOOR, WALL), evidence=lambda ids: {"labels": ids}, move=np.eye(4)):  # noqa: B008
    frames = []
    for pose in camera_poses():
        depth, ids = photograph(boxes, pose)
        frames.append(sf.DepthFrame(depth, INTRINSICS, move @ pose, **evidence(ids)))
    return frames


def scan(boxes, origin, keep=lambda points: True):
    azimuth, elevation = np.meshgrid(
        np.radians(np.arange(0, 360, 0.5)), np.radians(np.arange(-60, 20))
    )
    flat = np.cos(elevation)
    rays = np.stack([flat * np.cos(azimuth), flat * np.sin(azimuth), np.sin(elevation)], axis=-1)
    travel, ids = cast(boxes, np.array(origin), rays)
    hit = np.isfinite(travel)
    points, ids = travel[hit, None] * rays[hit], ids[hit]
    kept = np.broadcast_to(keep(points + origin), len(points))
    pose = np.eye(4)
    pose[:3, 3] = origin
    return sf.LidarScan(points[kept], pose, labels=ids[kept])


def edge_counts(faces):
    """For each edge: how many triangles have it, and how many more run one way than the other."""
    edges = np.stack([faces, np.roll(faces, -1, axis=1)], axis=-1).reshape(-1, 2).astype(np.int64)
    keys, inverse, counts = np.unique(
        edges.min(axis=1) << 32 | edges.max(axis=1), return_inverse=True, return_counts=True
    )
    imbalance = np.bincount(inverse, np.sign(edges[:, 1] - edges[:, 0]))
    return np.column_stack([keys >> 32, keys & 0xFFFFFFFF]), counts, imbalance
