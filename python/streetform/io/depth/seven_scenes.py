"""Reads a folder of depth images and poses, named as in 7-Scenes."""

import re
from pathlib import Path

from streetform.errors import InputError
from streetform.io.depth.camera import Camera, given_camera, read_intrinsics
from streetform.io.depth.files import DepthFiles, depth_source
from streetform.io.depth.pairing import (
    DEPTH_SUFFIXES,
    INTRINSICS,
    LABEL_SUFFIXES,
    by_stem,
    intrinsics_file,
)
from streetform.io.options import ReadOptions
from streetform.io.poses.conventions import Convention
from streetform.io.poses.files import read_pose
from streetform.io.source import FrameSource

_DEPTH_STEM = re.compile(r"(frame-(\d+))\.depth")


def read(folder: Path, options: ReadOptions) -> FrameSource:
    convention = Convention(opengl=False).named(options.pose_convention)
    depths, images = by_stem(folder, DEPTH_SUFFIXES), by_stem(folder, LABEL_SUFFIXES)
    texts = by_stem(folder, (".txt",))
    matches = [match for stem in depths if (match := _DEPTH_STEM.fullmatch(stem))]
    if not matches:
        raise InputError(f"{folder}: depth images must end in {', '.join(DEPTH_SUFFIXES)}")
    common, frames = given_camera(options), []
    for match in sorted(matches, key=lambda match: int(match[2])):
        stem, depth = match[1], depths[match[0]]
        if (pose_file := texts.get(f"{stem}.pose")) is None:
            raise InputError(f"{depth}: its pose file {stem}.pose.txt is missing")
        if options.intrinsics is None and (own := texts.get(f"{stem}.intrinsics")):
            camera = Camera(read_intrinsics(own))
        else:
            camera = common = common or _common_camera(folder)
        pose = convention.poses(read_pose(pose_file))
        colors, labels = images.get(f"{stem}.color"), images.get(f"{stem}.label")
        frames.append(DepthFiles(depth, camera, pose, colors, labels))
    return depth_source(frames, options, convention)


def _common_camera(folder: Path) -> Camera:
    if (path := intrinsics_file(folder)) is None:
        raise InputError(
            f"{folder}: has no {INTRINSICS}, nor has its parent; write the depth camera's matrix "
            "there as three lines, 'fx 0 cx', '0 fy cy' and '0 0 1' "
            "(for 7-Scenes: '585 0 320', '0 585 240' and '0 0 1')"
        )
    return Camera(read_intrinsics(path))
