"""A sensor that moves among fixed points, and writers for its scans and poses."""

import numpy as np
from scipy.spatial.transform import Rotation

EPOCH = 1_700_000_000
UTM = np.array([691_000.0, 5_334_000.0, 520.0])
WORLD = np.random.default_rng(0).uniform((-15, -10, -2), (20, 10, 4), (400, 3))
IDS = np.array([2, 6, 5, 11])[np.arange(400) % 4]
COLORS = np.random.default_rng(1).integers(1, 256, (400, 3)).astype(np.uint8)
SWEEP = np.linspace(0, 0.099, 400)
MOUNT = np.eye(4)
MOUNT[:3] = np.c_[Rotation.from_rotvec([0.1, -0.1, 1.2]).as_matrix(), [1.0, -0.3, 1.6]]


def pose_at(times):
    """10 m/s and 0.5 rad/s, both constant, so that interpolation is exact."""
    times = np.atleast_1d(times)
    poses = np.tile(np.eye(4), (len(times), 1, 1))
    poses[:, :3, :3] = Rotation.from_rotvec(times[:, None] * [0, 0, 0.5]).as_matrix()
    poses[:, 0, 3] = 10 * times
    return poses


def seen(times, mount=None):
    """WORLD in the sensor's frame, at one time or at one for each point."""
    inverse = np.linalg.inv(pose_at(times) @ (np.eye(4) if mount is None else mount))
    return (inverse[:, :3, :3] @ WORLD[:, :, None])[..., 0] + inverse[:, :3, 3]


def in_world(scan):
    return scan.points @ scan.pose[:3, :3].T + scan.pose[:3, 3]


def error_of(source, offset=0):
    """The largest distance of a scan's point from where it belongs."""
    return np.max([np.abs(in_world(scan) - offset - WORLD) for scan in source])


def write_poses(path, poses, stamps=None):
    rows = poses[:, :3].reshape(-1, 12)
    if stamps is not None:
        rows = np.c_[stamps, poses[:, :3, 3], Rotation.from_matrix(poses[:, :3, :3]).as_quat()]
    np.savetxt(path, rows)


def records(points, kind="<f4", **fields):
    columns = [*points.astype(kind).T, *fields.values()]
    return np.rec.fromarrays(columns, names=[*"xyz", *fields])


def _body(rows, text):
    lines = (" ".join(map(repr, row)) + "\n" for row in rows.tolist())
    return "".join(lines).encode() if text else rows.tobytes()


def ply_bytes(rows, storage="binary_little_endian"):
    lines = ["ply", f"format {storage} 1.0", "comment a scan", f"element vertex {len(rows)}"]
    lines += [f"property {rows.dtype[name].name} {name}" for name in rows.dtype.names]
    rows = rows.astype(rows.dtype.newbyteorder(">" if "big" in storage else "<"))
    return "\n".join([*lines, "end_header\n"]).encode() + _body(rows, storage == "ascii")


def pcd_bytes(rows, storage="binary", viewpoint=(0, 0, 0, 1, 0, 0, 0), height=1):
    types = [rows.dtype[name] for name in rows.dtype.names]
    header = {
        "VERSION": ["0.7"],
        "FIELDS": rows.dtype.names,
        "SIZE": [kind.itemsize for kind in types],
        "TYPE": [kind.kind.upper() for kind in types],
        "COUNT": [1] * len(types),
        "WIDTH": [len(rows) // height],
        "HEIGHT": [height],
        "VIEWPOINT": viewpoint,
        "POINTS": [len(rows)],
        "DATA": [storage],
    }
    text = "".join(f"{key} {' '.join(map(str, values))}\n" for key, values in header.items())
    if storage != "binary_compressed":
        return text.encode() + _body(rows, storage == "ascii")
    data = b"".join(rows[name].tobytes() for name in rows.dtype.names)
    runs = [data[start : start + 32] for start in range(0, len(data), 32)]
    literal = b"".join(bytes([len(run) - 1]) + run for run in runs)
    return text.encode() + np.array([len(literal), len(data)], "<u4").tobytes() + literal
