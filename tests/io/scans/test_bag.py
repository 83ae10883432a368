import multiprocessing
import operator
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from scan_files import (
    EPOCH,
    IDS,
    MOUNT,
    SWEEP,
    UTM,
    WORLD,
    error_of,
    pose_at,
    records,
    seen,
    write_poses,
)
from streetform import InputError, read_frames

pytest.importorskip("rosbags", reason="needs the ros extra")
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

TIMES = [0.0, 0.1, 0.2]
STAMPS = np.arange(-0.125, 0.4, 0.025)
POINT_TIMES = {
    "velodyne": lambda _: {"time": SWEEP.astype("f4")},
    "ouster": lambda _: {"t": (SWEEP * 1e9).astype("u4")},
    "hesai": lambda time: {"timestamp": EPOCH + time + SWEEP},
    "livox": lambda time: {"timestamp": (EPOCH + time + SWEEP) * 1e9},
}
ROS1, ROS2 = get_typestore(Stores.ROS1_NOETIC), get_typestore(Stores.ROS2_HUMBLE)
ROS1.register(
    get_types_from_msg("geometry_msgs/TransformStamped[] transforms", "tf2_msgs/msg/TFMessage")
)


class Bag:
    """Collects messages, and has rosbags write them."""

    def __init__(self, storage="sqlite3"):
        self.storage, self.messages = storage, []
        self.store = ROS1 if storage == "ros1" else ROS2

    def new(self, name, *values):
        package, _, name = name.rpartition("/")
        return self.store.types[f"{package or 'geometry_msgs'}/msg/{name}"](*values)

    def header(self, time, frame):
        stamp = self.new(
            "builtin_interfaces/Time", *divmod(EPOCH * 10**9 + round(time * 1e9), 10**9)
        )
        return self.new("std_msgs/Header", *[0] * (self.storage == "ros1"), stamp, frame)

    def parts(self, pose, place):
        turn = Rotation.from_matrix(pose[:3, :3]).as_quat()
        return self.new(place, *pose[:3, 3]), self.new("Quaternion", *turn)

    def clouds(self, topic="/points", frame="lidar", driver="velodyne", order="<", mount=MOUNT):
        """Four padded rows of padded points."""
        for time in TIMES:
            points = WORLD if frame == "odom" else seen(time + SWEEP, mount)
            rows = records(points, label=IDS.astype("u2"), **POINT_TIMES[driver](time))
            names = rows.dtype.names
            formats = [rows.dtype[name].newbyteorder(order) for name in names]
            layout = {
                "names": names,
                "formats": formats,
                "offsets": [0, 4, 8, 17, 24],
                "itemsize": 40,
            }
            data = np.pad(
                np.asarray(rows).astype(layout).view("u1").reshape(4, -1), ((0, 0), (0, 8))
            )
            codes = {"uint16": 4, "uint32": 6, "float32": 7, "float64": 8}
            fields = [
                self.new("sensor_msgs/PointField", name, offset, codes[kind.name], 1)
                for name, offset, kind in zip(names, layout["offsets"], formats, strict=True)
            ]
            shape = 4, 100, fields, order == ">", 40, 4008, data.ravel(), True
            self.messages.append(
                (topic, time, self.new("sensor_msgs/PointCloud2", self.header(time, frame), *shape))
            )
        return self

    def poses(self, topic="/odom", child="base"):
        still = self.new("Twist", *[self.new("Vector3", 0, 0, 0)] * 2)
        twist = self.new("TwistWithCovariance", still, np.zeros(36))
        for time, matrix in zip(STAMPS, pose_at(STAMPS), strict=True):
            header, pose = self.header(time, "odom"), self.new("Pose", *self.parts(matrix, "Point"))
            message = self.new("PoseStamped", header, pose)
            if child:
                pose = self.new("PoseWithCovariance", pose, np.zeros(36))
                message = self.new("nav_msgs/Odometry", header, child, pose, twist)
            self.messages.append((topic, time, message))
        return self

    def tf(self, parent, child, poses, topic="/tf_static"):
        for time, pose in zip(STAMPS, poses, strict=False):
            transform = self.new("Transform", *self.parts(pose, "Vector3"))
            link = self.new("TransformStamped", self.header(time, parent), child, transform)
            self.messages.append((topic, time, self.new("tf2_msgs/TFMessage", [link])))
        return self

    def write(self, folder):
        """Messages are logged late, and several at the same instant."""
        if self.storage == "ros1":
            writer, encode = rosbag1.Writer(path := folder / "a.bag"), self.store.serialize_ros1
        else:
            plugin = rosbag2.StoragePlugin[self.storage.upper()]
            writer = rosbag2.Writer(path := folder / "a", version=9, storage_plugin=plugin)
            encode = self.store.serialize_cdr
        with writer:
            kinds = {topic: message.__msgtype__ for topic, _, message in self.messages}
            links = {
                t: writer.add_connection(t, kind, typestore=self.store) for t, kind in kinds.items()
            }
            for topic, time, message in sorted(self.messages, key=operator.itemgetter(1)):
                logged = (EPOCH + 5 + int(time > 0.05)) * 10**9
                writer.write(links[topic], logged, encode(message, kinds[topic]))
        return path


@pytest.mark.parametrize(
    ("storage", "driver", "order"),
    [
        ("ros1", "velodyne", "<"),
        ("sqlite3", "ouster", ">"),
        ("mcap", "hesai", "<"),
        ("mcap", "livox", ">"),
    ],
)
def test_odometry_with_a_static_mount(tmp_path, storage, driver, order):
    bag = Bag(storage).clouds(driver=driver, order=order).poses().tf("/base", "lidar", [MOUNT])
    path = bag.write(tmp_path)
    source = read_frames(path)
    assert error_of(source) < 2e-3
    with ThreadPoolExecutor(3) as pool:
        scans = list(pool.map(operator.call, source.loaders[::-1]))
    assert [scan.time for scan in scans] == [EPOCH + time for time in TIMES[::-1]]
    assert error_of(scans) < 2e-3
    assert scans[0].labels.tolist() == IDS.tolist()
    assert error_of(read_frames(path, deskew=False)) > 0.5
    if storage != "ros1":
        assert error_of(read_frames(next(path.glob("a*")))) < 2e-3


def test_scans_load_in_other_processes(tmp_path):
    source = read_frames(
        Bag("ros1").clouds(frame="base", mount=None).poses().write(tmp_path).parent
    )
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert error_of(pool.map(operator.call, source.loaders[::-1])) < 2e-3


def test_a_chain_of_tf_and_a_choice_of_topics(tmp_path):
    far = np.eye(4)
    far[:3, 3] = UTM
    bag = Bag().clouds().clouds("/rear").poses(child="imu").tf("map", "odom", [far] * 2, "/tf")
    bag.tf("odom", "base", pose_at(STAMPS) @ np.linalg.inv(MOUNT), "/tf")
    path = bag.tf("base", "imu", [MOUNT]).tf("base", "lidar", [MOUNT @ MOUNT]).write(tmp_path)
    with pytest.raises(InputError, match="/points, /rear; pick one by --topic"):
        read_frames(path)
    source = read_frames(path, topic="rear")
    assert error_of(source, UTM) < 2e-3 and "from /tf, not /odom" in source.notes[0]
    assert error_of(read_frames(path, topic="rear", pose_topic="/tf"), UTM) < 2e-3
    assert error_of(read_frames(path, topic="rear", pose_topic="/odom")) < 2e-3


@pytest.mark.parametrize("mount", [MOUNT, None])
def test_the_overlap_shows_whose_poses_a_pose_stamped_holds(tmp_path, mount):
    bag = Bag().clouds(mount=mount).poses(child="").tf("base", "lidar", [MOUNT])
    assert error_of(read_frames(bag.write(tmp_path))) < 2e-3


def test_twin_pose_topics_need_no_choice_but_rivals_do(tmp_path):
    bag = Bag().clouds().poses().poses("/pose", child="").tf("base", "lidar", [MOUNT])
    assert error_of(read_frames(bag.write(tmp_path).parent)) < 2e-3
    bag.messages[-2][2].pose.position.x += 1
    (tmp_path / "rivals").mkdir()
    with pytest.raises(InputError, match="/odom, /pose; pick one by --pose-topic"):
        read_frames(bag.write(tmp_path / "rivals"))


def test_a_lidar_that_no_tf_mounts_is_at_the_posed_frame(tmp_path):
    source = read_frames(Bag().clouds(mount=None).poses().write(tmp_path))
    assert error_of(source) < 2e-3 and "--extrinsics" in source.notes[0]


def test_an_unknown_mount_is_asked_for(tmp_path):
    path = Bag().clouds().poses(child="elsewhere").tf("base", "lidar", [MOUNT]).write(tmp_path)
    with pytest.raises(InputError, match="--extrinsics"):
        read_frames(path)
    np.savetxt(tmp_path / "mount.txt", MOUNT)
    assert error_of(read_frames(path, extrinsics=tmp_path / "mount.txt")) < 2e-3


def test_poses_from_a_file(tmp_path):
    path = Bag().clouds(mount=None).write(tmp_path)
    with pytest.raises(InputError, match="--poses"):
        read_frames(path)
    write_poses(tmp_path / "poses.txt", pose_at(STAMPS), EPOCH + STAMPS)
    assert error_of(read_frames(path, poses=tmp_path / "poses.txt")) < 2e-3
    assert error_of(read_frames(path)) < 2e-3
    write_poses(tmp_path / "poses.txt", pose_at(TIMES))
    source = read_frames(path, poses=tmp_path / "poses.txt")
    np.testing.assert_allclose(source.poses, pose_at(TIMES))
    assert "not deskewed" in source.notes[0]


def test_registered_clouds_are_not_moved_again(tmp_path):
    source = read_frames(Bag().clouds(frame="odom").poses().write(tmp_path))
    assert error_of(source) < 1e-4
    np.testing.assert_allclose(source.poses, pose_at(TIMES), atol=1e-5)


@pytest.mark.parametrize("storage", ["ros1", "sqlite3", "mcap"])
def test_a_truncated_bag_is_named(tmp_path, storage):
    path = Bag(storage).clouds(frame="base").poses().write(tmp_path)
    file = path if path.is_file() else next(path.glob("a*"))
    file.write_bytes(file.read_bytes()[:30_000])
    with pytest.raises(InputError, match=r"a(\.bag)?: is truncated"):
        read_frames(path)
