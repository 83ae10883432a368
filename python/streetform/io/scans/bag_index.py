"""One pass over a bag, which keeps its poses and where its clouds are, but no points."""

from array import array
from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np

from streetform.errors import InputError
from streetform.io.options import ReadOptions
from streetform.io.poses.trajectory import Trajectory, poses_from_quaternions
from streetform.io.scans.bag_files import CLOUD_TYPE
from streetform.io.scans.frame_tree import FrameTree, Link

_TF_TYPES = ("tf2_msgs/msg/TFMessage", "tf/msg/tfMessage")
_POSE_TYPES = (
    "nav_msgs/msg/Odometry",
    "geometry_msgs/msg/PoseStamped",
    "geometry_msgs/msg/PoseWithCovarianceStamped",
    "geometry_msgs/msg/TransformStamped",
)


@dataclass(frozen=True, eq=False)
class BagIndex:
    topic: str
    frame: str
    """That of the clouds."""
    clouds: list[tuple[float, int, int]]
    """Sorted: the stamp, the time of logging, and how many were logged then before it."""
    poses: dict[tuple[str, str, str], Trajectory]
    """By topic, world frame and moving frame, which is empty where the message has none."""
    tree: FrameTree


def index_bag(reader: Any, options: ReadOptions) -> BagIndex:
    topic = _cloud_topic(reader, options.topic)
    types = () if options.poses else (*_POSE_TYPES, *_TF_TYPES)
    wanted = [
        c
        for c in reader.connections
        if c.msgtype in types or (c.topic, c.msgtype) == (topic, CLOUD_TYPE)
    ]
    clouds, frames = [], set()
    logged_at: Counter[int] = Counter()
    rows: dict[tuple[str, str, str], array[float]] = defaultdict(lambda: array("d"))
    for connection, logged, data in reader.messages(wanted):
        message = reader.deserialize(data, connection.msgtype)
        if connection.msgtype == CLOUD_TYPE:
            clouds.append((_stamp(message, logged), logged, logged_at[logged]))
            logged_at[logged] += 1
            if message.width:
                frames.add(message.header.frame_id.lstrip("/"))
            continue
        for item in message.transforms if connection.msgtype in _TF_TYPES else [message]:
            world, child = item.header.frame_id, getattr(item, "child_frame_id", "")
            key = connection.topic, world.lstrip("/"), child.lstrip("/")
            rows[key].extend((_stamp(item, logged), *_numbers(item)))
    if len(frames) != 1:
        found = f"clouds in several frames: {', '.join(sorted(frames))}" if frames else "no points"
        raise InputError(f"{topic} has {found}")

    tf_topics = {c.topic for c in wanted if c.msgtype in _TF_TYPES}
    poses = {}
    links: dict[tuple[str, str], Link] = {}
    for (name, world, child), numbers in rows.items():
        table = np.array(numbers).reshape(-1, 8)
        track = Trajectory(
            poses_from_quaternions(table[:, 1:4], table[:, 4:], name), table[:, 0], name
        )
        if name not in tf_topics:
            poses[name, world, child] = track
        elif name.endswith("_static") or (table[:, 1:] == table[0, 1:]).all():
            links[world, child] = track.poses[-1]
        else:
            links[world, child] = track
    return BagIndex(topic, frames.pop(), sorted(clouds), poses, FrameTree(links, options.max_gap))


def _cloud_topic(reader: Any, named: str | None) -> str:
    topics = sorted({c.topic for c in reader.connections if c.msgtype == CLOUD_TYPE and c.msgcount})
    if not topics:
        others = ", ".join(sorted({f"{c.topic} ({c.msgtype})" for c in reader.connections}))
        raise InputError(f"has no PointCloud2 messages; its topics are {others or 'none'}")
    return choose(topics, named, "point clouds", "--topic")


def choose(topics: list[str], named: str | None, what: str, flag: str) -> str:
    """The topic that was named, with or without its slash, or else the only one."""
    fitting = [topic for topic in topics if not named or topic.strip("/") == named.strip("/")]
    if len(fitting) != 1:
        absent = f", not on {named}" if named else ""
        raise InputError(f"has {what} on {', '.join(topics)}{absent}; pick one by {flag}")
    return fitting[0]


def _stamp(message: Any, logged: int) -> float:
    """A stamp that was left at zero gives way to the time of logging."""
    stamp = message.header.stamp
    return float(stamp.sec + stamp.nanosec / 1e9 or logged / 1e9)


def _numbers(message: Any) -> tuple[float, ...]:
    if hasattr(message, "transform"):
        place, turn = message.transform.translation, message.transform.rotation
    else:
        pose = getattr(message.pose, "pose", message.pose)
        place, turn = pose.position, pose.orientation
    return place.x, place.y, place.z, turn.x, turn.y, turn.z, turn.w
