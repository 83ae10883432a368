"""Reads a folder of depth images and poses, named as in 7-Scenes."""

import re
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from streetform.classes import load_classes
from streetform.errors import InputError
from streetform.frames import DepthFrame
from streetform.io.images import open_image
from streetform.io.source import FrameSource, list_folder
from streetform.io.tables import read_matrix
from streetform.validation import as_intrinsics, as_pose

_UNITS_PER_METRE = 1000.0
_SATURATED = 65535
_INTRINSICS = "camera-intrinsics.txt"
_DEPTH_NAME = re.compile(r"(frame-(\d+))\.depth\.png")
_IMAGE_SUFFIXES = ("png", "jpg", "jpeg")


def depth_stems(names: Iterable[str]) -> list[str]:
    """The "frame-N" of each depth image among `names`, in numeric order."""
    matches = [match for name in names if (match := _DEPTH_NAME.fullmatch(name))]
    return [match[1] for match in sorted(matches, key=lambda match: int(match[2]))]


def read_depth_folder(folder: Path, depth_scale: float | None) -> FrameSource:
    """`depth_scale` is the images' units per metre; None means millimetres."""
    scale = _UNITS_PER_METRE if depth_scale is None else depth_scale
    if not 0 < scale < np.inf:
        raise InputError(f"the depth scale must be a positive number of units per metre: {scale}")
    entries = list_folder(folder)
    intrinsics = _read_intrinsics(entries.get(_INTRINSICS) or _parent_intrinsics(folder))

    def image(name: str) -> Path | None:
        return next(filter(None, (entries.get(f"{name}.{end}") for end in _IMAGE_SUFFIXES)), None)

    loaders, labelled = [], False
    for stem in depth_stems(entries):
        depth, pose_file = entries[f"{stem}.depth.png"], entries.get(f"{stem}.pose.txt")
        if pose_file is None:
            raise InputError(f"{depth}: its pose file {stem}.pose.txt is missing")
        pose = as_pose(read_matrix(pose_file, (4, 4), (3, 4)), f"{pose_file}: the pose")
        labels, colors = image(f"{stem}.label"), image(f"{stem}.color")
        labelled |= labels is not None
        loaders.append(partial(_read_frame, depth, scale, intrinsics, pose, labels, colors))
    return FrameSource(loaders, None if labelled else load_classes("free-solid"))


def _parent_intrinsics(folder: Path) -> Path:
    path = folder.resolve().parent / _INTRINSICS
    if not path.exists():
        raise InputError(
            f"{folder}: has no {_INTRINSICS}, nor has its parent; write the depth camera's matrix "
            "there as three lines, 'fx 0 cx', '0 fy cy' and '0 0 1' "
            "(for 7-Scenes: '585 0 320', '0 585 240' and '0 0 1')"
        )
    return path


def _read_intrinsics(path: Path) -> NDArray[np.float64]:
    return as_intrinsics(read_matrix(path, (3, 3), (4, 4)), f"{path}: the matrix")


def _read_frame(
    depth: Path,
    scale: float,
    intrinsics: NDArray[np.float64],
    pose: NDArray[np.float64],
    labels: Path | None,
    colors: Path | None,
) -> DepthFrame:
    return DepthFrame(
        _read_depth(depth, scale),
        intrinsics,
        pose,
        labels=None if labels is None else _read_labels(labels),
        colors=None if colors is None else _read_colors(colors),
        name=str(depth),
    )


def _read_depth(path: Path, scale: float) -> NDArray[np.float32]:
    with open_image(path) as image:
        if not image.mode.startswith("I"):
            raise InputError(f"{path}: depth must be a 16-bit grey PNG, but has mode {image.mode}")
        units = np.asarray(image)
    depth = units.astype(np.float32)
    depth /= np.float32(scale)
    depth[units == _SATURATED] = 0
    return depth


def _read_labels(path: Path) -> NDArray[np.integer[Any]]:
    with open_image(path) as image:
        if image.format != "PNG":
            raise InputError(
                f"{path}: labels must be a PNG, not {image.format}: lossy compression changes ids"
            )
        if len(image.getbands()) != 1:
            raise InputError(
                f"{path}: labels must be ids in a grey or palette PNG, not {image.mode} colours"
            )
        ids = np.asarray(image)
    return ids.astype(np.uint8) if ids.dtype == bool else ids


def _read_colors(path: Path) -> NDArray[np.uint8]:
    with open_image(path) as image:
        return np.asarray(image if image.mode == "RGB" else image.convert("RGB"))
