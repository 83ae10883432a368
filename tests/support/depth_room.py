"""A box-shaped room seen from inside, written in each layout of depth images."""

import json

import numpy as np
from PIL import Image
from scipy.spatial.transform import Rotation

from streetform.classes import ClassSet

HALF = np.array([2.0, 1.5, 1.2])
SHAPE = (48, 64)
K = np.array([[50, 0, 32.5], [0, 52, 22.5], [0, 0, 1]])
WALLS = ClassSet(classes=[{"name": f"wall {id_}", "ids": [id_]} for id_ in range(1, 7)])
FLIP = np.diag([1.0, -1, -1, 1])


def pose(index):
    result = np.eye(4)
    result[:3, :3] = Rotation.from_euler("xz", [-1.4, 0.5 + 0.3 * index]).as_matrix()
    result[:3, 3] = 0.05 * index, -0.3, 0.1
    return result


def pinhole_rays(matrix=K, shape=SHAPE):
    rows, columns = np.indices(shape)
    return np.stack([columns, rows, np.ones(shape)], axis=-1) @ np.linalg.inv(matrix).T


def render(world_from_camera, rays=None):
    """z-depth, and the id of the wall."""
    directions = (pinhole_rays() if rays is None else rays) @ world_from_camera[:3, :3].T
    reach = (np.copysign(HALF, directions) - world_from_camera[:3, 3]) / directions
    axis = reach.argmin(axis=-1)
    positive = np.take_along_axis(directions, axis[..., None], -1)[..., 0] > 0
    return reach.min(axis=-1), (1 + 2 * axis + positive).astype(np.uint8)


def save(path, array, units=None):
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix == ".txt":
        np.savetxt(path, array, fmt="%f")
    elif path.suffix == ".npy":
        np.save(path, array)
    else:
        Image.fromarray((array * units).round().astype(np.uint16) if units else array).save(path)


def world_points(frame):
    rays = frame.rays(WALLS)
    seen = rays.points[:, 2] > 0
    return rays.points[seen] @ frame.pose[:3, :3].T + frame.pose[:3, 3], rays.labels[seen, 0]


def off_walls(frames):
    """The largest distance of a point from the room's walls."""
    points = np.concatenate([world_points(frame)[0] for frame in frames])
    return np.abs((np.abs(points) - HALF).max(axis=1)).max()


def right_labels(frame):
    """The share of the labelled points that have their wall's id."""
    points, labels = world_points(frame)
    axis = (np.abs(points) - HALF).argmax(axis=1)
    truth = 1 + 2 * axis + (points[np.arange(len(points)), axis] > 0)
    assert (labels > 0).mean() > 0.5
    return (labels == truth)[labels > 0].mean()


def photo(ids):
    return np.stack([40 * ids] * 3, axis=-1)


def write_scannet(folder, numbers=(1, 2, 10)):
    save(folder / "intrinsic/intrinsic_depth.txt", np.block([[K, np.zeros((3, 1))], [0, 0, 0, 1]]))
    for number in numbers:
        depth, ids = render(pose(number))
        save(folder / f"depth/{number}.png", depth, 1000)
        save(folder / f"pose/{number}.txt", pose(number))
        save(folder / f"color/{number}.jpg", photo(ids))
    return folder


def write_tum(folder, matrix=K):
    """Poses at whole seconds from 0 to 4; depth in between, and colour 10 ms after it."""
    start, times = 1305031100, (-0.5, 0.25, 1.5, 3.75, 4.5)
    rows = [
        [start + t, *pose(t)[:3, 3], *Rotation.from_matrix(pose(t)[:3, :3]).as_quat()]
        for t in range(5)
    ]
    save(folder / "groundtruth.txt", rows)
    for name, delay in (("depth", 0), ("rgb", 0.01)):
        lines = [f"# {name} images", "# timestamp filename"]
        for t in times:
            depth, ids = render(pose(t), pinhole_rays(matrix))
            file = f"{name}/{start + t + delay:.6f}.png"
            save(folder / file, *((depth, 5000) if name == "depth" else (photo(ids),)))
            lines.append(f"{start + t + delay:.6f} {file}")
        (folder / f"{name}.txt").write_text("\n".join(lines) + "\n")
    return folder


def write_nice_slam(folder):
    for number in range(3):
        depth, ids = render(pose(number))
        save(folder / f"results/depth{number:06}.png", depth, 6553.5)
        save(folder / f"results/frame{number:06}.jpg", photo(ids))
    save(folder / "traj.txt", [pose(number).ravel() for number in range(3)])
    camera = {"w": 64, "h": 48, "fx": 50, "fy": 52, "cx": 32.5, "cy": 22.5, "scale": 6553.5}
    (folder.parent / "cam_params.json").write_text(json.dumps({"camera": camera}))
    return folder


def write_transforms(folder, rays=None, **keys):
    """Intrinsics are for images of twice the depth's size, with pixel centres at halves."""
    content = {"w": 128, "h": 96, "fl_x": 100, "fl_y": 104, "cx": 66, "cy": 46, "frames": []}
    for number in range(3):
        depth, ids = render(pose(number), rays)
        save(folder / f"depths/{number}.png", depth, 1000)
        save(folder / f"images/view_{number}.png", photo(ids).repeat(2, 0).repeat(2, 1))
        save(folder / f"labels/view_{number}.png", ids)
        entry = {"file_path": f"./images/view_{number}", "depth_file_path": f"depths/{number}.png"}
        content["frames"].append(entry | {"transform_matrix": (pose(number) @ FLIP).tolist()})
    content = {key: value for key, value in (content | keys).items() if value is not None}
    (folder / "transforms.json").write_text(json.dumps(content))
    return content
