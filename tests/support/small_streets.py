"""Quick frames of random streets, for the tests of the check."""

from dataclasses import replace

import numpy as np
from PIL import Image
from scipy.spatial.transform import Rotation

import streetform as sf
from scenes import BUILDING, CLUTTER, GROUND, cast

ROAD = (GROUND, (-500, -500, -5), (500, 500, 0))
CORRIDOR = [ROAD, *((BUILDING, (-500, y, 0), (500, y + 1, 9)) for y in (-7, 6))]
CAMERA = np.array([[60.0, 0, 39.5], [0, 60, 29.5], [0, 0, 1]])
SENSOR_FROM_CAMERA = np.array([[0, 0, 1, 0], [-1, 0, 0, 0], [0, -1, 0, 0], [0, 0, 0, 1.0]])

_rows, _columns = np.indices((60, 80))
_PIXELS = np.stack([_columns, _rows, np.ones_like(_rows)], axis=-1) @ np.linalg.inv(CAMERA).T
_turn, _lift = np.radians(np.mgrid[0.5:360:2, -35.5:12:2]).reshape(2, -1)
_BEAMS = np.column_stack([np.cos(_turn), np.sin(_turn), np.tan(_lift)])


def street(seed=0):
    rng = np.random.default_rng(seed)
    corners = rng.uniform((-20, 4), (45, 10), (14, 2)) * np.tile([(1, 1), (1, -1)], (7, 1))
    return [ROAD, *((BUILDING, (*c - 1.5, 0), (*c + 1.5, rng.uniform(2, 9))) for c in corners)]


def car(x, y):
    return CLUTTER, (x - 2, y - 0.9, 0), (x + 2, y + 0.9, 2.5)


def pose(position, angles=(0, 0, 0)):
    """Of a sensor with x ahead and z up, by yaw, pitch and roll in degrees."""
    matrix = np.eye(4)
    matrix[:3, :3] = Rotation.from_euler("ZYX", angles, degrees=True).as_matrix()
    matrix[:3, 3] = position
    return matrix


def bend(count=5):
    return [pose((i, 0.1 * i * i, 1.7), (10 + 6 * i, 8 + i, 0)) for i in range(count)]


def line(count=5):
    return [pose((i, 0, 1.7)) for i in range(count)]


def see(sensor, boxes, place, labelled=False, noise=0.0):
    place, rays = (place @ SENSOR_FROM_CAMERA, _PIXELS) if sensor == "camera" else (place, _BEAMS)
    travel, ids = cast(boxes, place[:3, 3], rays @ place[:3, :3].T)
    travel[travel > 60] = 0
    rng = np.random.default_rng(abs(hash(tuple(place.ravel()))))
    travel *= 1 + noise * rng.normal(size=travel.shape)
    labels = ids if labelled else None
    if sensor == "camera":
        return sf.DepthFrame(travel, CAMERA, place, labels=labels)
    return sf.LidarScan(travel[:, None] * rays, place, labels=labels)


def drive(sensor, boxes=None, places=None, **options):
    return [see(sensor, boxes or street(), place, **options) for place in places or bend()]


def reposed(frames, change):
    field = "world_from_camera" if isinstance(frames[0], sf.DepthFrame) else "world_from_sensor"
    return [replace(frame, **{field: change(frame.pose)}) for frame in frames]


def write_depth_folder(folder, frames, units=1000):
    """At a fifth of the size, so that the depths fit into 16 bits."""
    folder.mkdir()
    np.savetxt(folder / "camera-intrinsics.txt", CAMERA)
    for index, frame in enumerate(frames):
        depth = np.round(units * frame.depth / 5).astype(np.uint16)
        Image.fromarray(depth).save(folder / f"frame-{index:06}.depth.png")
        np.savetxt(
            folder / f"frame-{index:06}.pose.txt",
            np.vstack([frame.pose[:3] / (1, 1, 1, 5), frame.pose[3]]),
        )
    return folder
