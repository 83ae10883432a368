"""Reading scans of 120,000 points

The time is for one scan, with its share of opening the drive. Each is deskewed.
"""

from pathlib import Path

import numpy as np

import streetform as sf
from timing.bench import Bench
from timing.job import Figures, new_folder, timed

SCANS, POINTS, EPOCH = 20, 120_000, 1_700_000_000
BAGS = ("sqlite3", "mcap")
ROWS = np.rec.fromarrays(
    [*np.random.default_rng(0).normal(0, 10, (3, POINTS)), np.linspace(0, 0.09, POINTS)],
    dtype=[(name, "<f4") for name in "xyzt"],
)


def write_files(folder: Path, suffix: str) -> None:
    header = f"FIELDS x y z t\nSIZE 4 4 4 4\nTYPE F F F F\nWIDTH {POINTS}\nDATA binary\n"
    for index in range(SCANS):
        path = folder / f"{EPOCH + index / 10}.{suffix}"
        if suffix == "pcd":
            path.write_bytes(header.encode() + ROWS.tobytes())
            continue
        import laspy

        data = laspy.create(point_format=6)
        data.x, data.y, data.z = ROWS.x + 10 * index, ROWS.y, ROWS.z
        data.gps_time = EPOCH + index / 10 + ROWS.t.astype(float)
        data.write(path)


def write_bag(folder: Path, storage: str) -> None:
    from rosbags import rosbag2
    from rosbags.typesys import Stores, get_typestore

    store, kind = get_typestore(Stores.ROS2_HUMBLE), "sensor_msgs/msg/PointCloud2"
    types, plugin = store.types, rosbag2.StoragePlugin[storage.upper()]
    fields = [types["sensor_msgs/msg/PointField"](n, 4 * i, 7, 1) for i, n in enumerate("xyzt")]
    body = 1, POINTS, fields, False, 16, 16 * POINTS, np.frombuffer(ROWS, np.uint8), True
    with rosbag2.Writer(folder / "drive", version=9, storage_plugin=plugin) as writer:
        topic = writer.add_connection("/points", kind, typestore=store)
        for stamp in range(EPOCH * 10**9, EPOCH * 10**9 + SCANS * 10**8, 10**8):
            moment = types["builtin_interfaces/msg/Time"](*divmod(stamp, 10**9))
            message = types[kind](types["std_msgs/msg/Header"](moment, "lidar"), *body)
            writer.write(topic, stamp, store.serialize_cdr(message, kind))


def write(folder: Path, name: str) -> None:
    (write_bag if name in BAGS else write_files)(folder, name)
    poses = [[EPOCH + i / 10, 10 * i, 0, 0, 0, 0, 0, 1] for i in range(SCANS + 1)]
    np.savetxt(folder / "poses.txt", poses)


def read(name: str) -> Figures:
    write(folder := new_folder(), name)
    path = folder / "drive" if name in BAGS else folder

    def work() -> int:
        return sum(len(scan.points) for scan in sf.read_frames(path, poses=folder / "poses.txt"))

    points, cost = timed(work, SCANS)
    return cost | {"points": points // SCANS}


def rows(bench: Bench) -> None:
    for name in bench.sizes("pcd", "las", "laz", *BAGS):
        bench.time("`sf.read_frames`", f"ROS bag, {name}" if name in BAGS else name, read, name)
