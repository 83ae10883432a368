"""Chooses where a bag's poses come from, and how the sensor is mounted on them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from streetform.errors import InputError
from streetform.io.options import ReadOptions
from streetform.io.poses.trajectory import Trajectory
from streetform.io.scans.bag_index import BagIndex, choose
from streetform.io.scans.frame_tree import compose
from streetform.io.scans.samples import Sample, fits_better, misfit, moved

_WORLD_FRAMES = ("map", "odom", "world", "earth", "utm")


@dataclass(frozen=True, eq=False)
class BagPoses:
    trajectory: Trajectory
    mount: NDArray[np.float64]
    points_frame: str | None
    """What the frames' names say about the points; None if nothing."""
    notes: tuple[str, ...] = ()
    carrier: str | None = None
    """The frame that `mount` is in, if the poses could also be the sensor's own."""


def bag_poses(index: BagIndex, options: ReadOptions, mount: NDArray[np.float64]) -> BagPoses | None:
    """`mount` holds the user's extrinsics, which take the place of the bag's own."""
    frame, tree, named = index.frame, index.tree, options.pose_topic
    tracks = {topic: track for (topic, *_), track in index.poses.items()}
    from_tf = None
    if not _is_world(frame) and (named or "tf").strip("/") not in (t.strip("/") for t in tracks):
        from_tf = tree.between(root := tree.ancestors(frame)[-1], frame)
    if isinstance(from_tf, Trajectory):
        tracks[from_tf.name] = from_tf
    if not tracks:
        return None
    topics = sorted(tracks)
    if not named:
        # A single pose is a goal or an initial guess.
        topics = [topic for topic in topics if len(tracks[topic]) > 1] or topics
        if isinstance(from_tf, Trajectory) and _is_world(root) and not options.extrinsics:
            topics = [from_tf.name]
        elif len(topics) > 1 and all(_same(tracks[t], tracks[topics[0]]) for t in topics):
            # Of twins, the one that names its moving frame.
            topics = [max(index.poses, key=lambda key: (key[0] in topics, key[2]))[0]]
    topic = choose(topics, named, "poses", "--pose-topic")
    if isinstance(from_tf, Trajectory) and topic == from_tf.name:
        if options.extrinsics:
            raise InputError(f"{topic} already places {frame!r}; leave out --extrinsics")
        found = BagPoses(from_tf, mount, "sensor")
    else:
        found = _from_topic(index, topic, options, mount)
    if named or len(tracks) == 1:
        return found
    others = ", ".join(sorted(tracks.keys() - {topic}))
    note = f"the poses are from {topic}, not {others} (--pose-topic)"
    return replace(found, notes=(note, *found.notes))


def with_fitting_mount(found: BagPoses, samples: Sequence[Sample]) -> BagPoses:
    """The poses are the carrier's, unless the scans, placed without a mount, overlap better."""
    owner, mount = repr(found.carrier), found.mount
    clouds, poses = [s.points for s in samples], np.array([s.scan.pose for s in samples])
    if samples and fits_better(misfit(moved(clouds, poses)), misfit(moved(clouds, poses @ mount))):
        owner, mount = "the LiDAR", np.eye(4)
    note = f"{found.trajectory.name} is taken to give the poses of {owner} (--extrinsics)"
    return BagPoses(found.trajectory, mount, "sensor", (*found.notes, note))


def _is_world(frame: str) -> bool:
    return frame.rpartition("/")[2] in _WORLD_FRAMES


def _same(one: Trajectory, other: Trajectory) -> bool:
    return len(one) == len(other) and np.allclose(one.poses, other.poses, rtol=0, atol=1e-4)


def _from_topic(
    index: BagIndex, topic: str, options: ReadOptions, mount: NDArray[np.float64]
) -> BagPoses:
    frame, tree = index.frame, index.tree
    (_, world, child), *others = (key for key in index.poses if key[0] == topic)
    if others:
        raise InputError(f"{topic} mixes poses of several frames; pick another by --pose-topic")
    trajectory = index.poses[topic, world, child]
    if frame == world:
        return BagPoses(trajectory, mount, "world")
    if _is_world(frame):
        raise InputError(f"{index.topic} is in the frame {frame!r}, but {topic} is in {world!r}")
    if options.extrinsics:
        return BagPoses(trajectory, mount, "sensor")
    if not child:
        base = tree.ancestors(frame)[-1]
        link = tree.between(base, frame)
        if isinstance(link, np.ndarray) and np.allclose(link, np.eye(4)):
            return BagPoses(trajectory, mount, None)
        if not isinstance(link, np.ndarray) or _is_world(base):
            raise InputError(
                f"{topic} does not say whether its poses are those of {frame!r} or of a frame that "
                "carries it; give the sensor's pose in theirs by --extrinsics"
            )
        return BagPoses(trajectory, link, "sensor", carrier=base)
    if (link := tree.between(child, frame)) is None:
        if tree.ancestors(frame) == [frame]:
            note = f"no /tf mounts {frame!r}, so it is taken to be at {child!r} (--extrinsics)"
            return BagPoses(trajectory, mount, "sensor", (note,))
        raise InputError(
            f"no /tf or /tf_static joins {child!r} of {topic} to {frame!r} of {index.topic}; give "
            "the sensor's pose in the first by --extrinsics"
        )
    if not isinstance(link, Trajectory):
        return BagPoses(trajectory, link, "sensor")
    moving = compose([trajectory, link], options.max_gap)
    assert isinstance(moving, Trajectory)
    return BagPoses(moving, mount, "sensor")
