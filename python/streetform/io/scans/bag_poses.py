"""Chooses where a bag's poses come from, and how the sensor is mounted on them."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from streetform.errors import InputError
from streetform.io.options import ReadOptions
from streetform.io.scans.bag_index import BagIndex, choose
from streetform.io.scans.frame_tree import compose
from streetform.io.trajectory import Trajectory

_WORLD_FRAMES = ("map", "odom", "world", "earth", "utm")


@dataclass(frozen=True, eq=False)
class BagPoses:
    trajectory: Trajectory
    mount: NDArray[np.float64]
    points_frame: str | None
    """What the frames' names say about the points; None if nothing."""


def bag_poses(index: BagIndex, options: ReadOptions, mount: NDArray[np.float64]) -> BagPoses:
    """`mount` holds the user's extrinsics, which take the place of the bag's own."""
    frame, tree = index.frame, index.tree
    is_world = frame.rpartition("/")[2] in _WORLD_FRAMES
    topics = sorted({topic for topic, *_ in index.poses})
    from_tf = None
    if not is_world and (options.pose_topic or "tf").strip("/") not in (
        t.strip("/") for t in topics
    ):
        from_tf = tree.between(tree.ancestors(frame)[-1], frame)
    if isinstance(from_tf, Trajectory):
        topics.append(from_tf.name)
    if not topics:
        raise InputError(
            f"has no Odometry or PoseStamped, and no /tf that moves a sensor at {frame!r}; give a "
            "KITTI or TUM file by --poses"
        )
    topic = choose(topics, options.pose_topic, "poses", "--pose-topic")
    if isinstance(from_tf, Trajectory) and topic == from_tf.name:
        if options.extrinsics:
            raise InputError(f"{topic} already places {frame!r}; leave out --extrinsics")
        return BagPoses(from_tf, mount, "sensor")

    (_, world, child), *others = (key for key in index.poses if key[0] == topic)
    if others:
        raise InputError(f"{topic} mixes poses of several frames; pick another by --pose-topic")
    trajectory = index.poses[topic, world, child]
    if frame == world:
        return BagPoses(trajectory, mount, "world")
    if is_world:
        raise InputError(f"{index.topic} is in the frame {frame!r}, but {topic} is in {world!r}")
    if options.extrinsics:
        return BagPoses(trajectory, mount, "sensor")
    if not child:
        base = tree.ancestors(frame)[-1]
        link = tree.between(base, frame)
        if not (isinstance(link, np.ndarray) and np.allclose(link, np.eye(4))):
            raise InputError(
                f"{topic} does not say whether its poses are those of {frame!r} or of a frame that "
                "carries it; give the sensor's pose in theirs by --extrinsics"
            )
        return BagPoses(trajectory, mount, None)
    if (link := tree.between(child, frame)) is None:
        raise InputError(
            f"no /tf or /tf_static joins {child!r} of {topic} to {frame!r} of {index.topic}; give "
            "the sensor's pose in the first by --extrinsics"
        )
    if not isinstance(link, Trajectory):
        return BagPoses(trajectory, link, "sensor")
    moving = compose([trajectory, link], options.max_gap)
    assert isinstance(moving, Trajectory)
    return BagPoses(moving, mount, "sensor")
