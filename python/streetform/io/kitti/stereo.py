"""Reads the stereo pairs of a KITTI sequence as depth frames. It opens no scan and no label."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from streetform import defaults
from streetform.classes import load_classes
from streetform.errors import InputError
from streetform.frames import DepthFrame
from streetform.io.images import read_colors
from streetform.io.kitti.sequence import KittiSequence
from streetform.io.options import ReadOptions
from streetform.io.source import IMAGE_SUFFIXES, FrameSource
from streetform.perception.scene_flow import stereo_flow
from streetform.perception.stereo import StereoCamera

_LONGEST_STEP = 0.5  # seconds; over more, features are not tracked


@dataclass(frozen=True, eq=False)
class _Pair:
    paths: tuple[Path, Path]
    pose: NDArray[np.float64]
    time: float

    def images(self) -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
        return read_colors(self.paths[0]), read_colors(self.paths[1])


def read_stereo(folder: Path, options: ReadOptions) -> FrameSource:
    """The colour pair, image_2 and image_3; without it the grey one, image_0 and image_1."""
    sequence = KittiSequence(folder, options)
    first = next((n for n in (2, 0) if f"image_{n + 1}" in sequence.entries), None)
    if first is None:
        raise InputError(
            f"{folder}: stereo needs rectified pairs in image_2 and image_3, or image_0 and image_1"
        )
    left, right = (sequence.files(f"image_{first + n}", IMAGE_SUFFIXES, "image") for n in (0, 1))
    if lone := sorted(left.keys() ^ right.keys()):
        raise InputError(
            f"{(left | right)[lone[0]]}: has no partner; there are {len(left)} left images and "
            f"{len(right)} right ones"
        )
    (intrinsics, place), (other, other_place) = sequence.camera(first), sequence.camera(first + 1)
    if not np.allclose(intrinsics[1], other[1]) or not np.isclose(intrinsics[0, 0], other[0, 0]):
        raise InputError(f"{folder}: P{first} and P{first + 1} are not a rectified pair")
    baseline = other_place[0, 3] - place[0, 3]
    camera = StereoCamera(intrinsics, baseline, other[0, 2] - intrinsics[0, 2])

    pairs = []
    for index, path in left.items():
        time = sequence.time(index)
        time = index / defaults.FRAME_RATE if time is None else time
        pairs.append(_Pair((path, right[index]), sequence.pose(path, place), time))
    loaders = [
        partial(_read_pair, camera, pair, before)
        for pair, before in zip(pairs, [None, *pairs], strict=False)
    ]
    return sequence.source(loaders, load_classes("free-solid"), [pair.pose for pair in pairs])


def _read_pair(camera: StereoCamera, pair: _Pair, before: _Pair | None) -> DepthFrame:
    images, flow = pair.images(), None
    earlier = before.images() if before and 0 < pair.time - before.time <= _LONGEST_STEP else None
    try:
        depth, confidence = camera.depth(*images)
        if before and earlier and np.isfinite([before.pose, pair.pose]).all():
            poses = before.pose, pair.pose
            flow = stereo_flow(camera, earlier, images, poses, pair.time - before.time)
    except InputError as error:
        raise InputError(f"{pair.paths[0]}: {error}") from error
    return DepthFrame(
        depth,
        camera.intrinsics,
        pair.pose,
        colors=images[0],
        confidence=confidence,
        flow=flow,
        time=pair.time,
        name=str(pair.paths[0]),
    )
