"""Reads Replica as iMAP and NICE-SLAM render it, and as Semantic-NeRF does."""

from pathlib import Path

from pydantic import BaseModel, FiniteFloat

from streetform.errors import InputError
from streetform.io.depth.camera import Camera, given_camera, pinhole, read_intrinsics
from streetform.io.depth.files import MILLIMETRES, DepthFiles, depth_source
from streetform.io.depth.json_file import Positive, Side, read_json
from streetform.io.depth.pairing import (
    beside_or_above,
    by_number,
    first_of,
    intrinsics_file,
    numbered_depths,
    numbered_labels,
    poses_by_row,
)
from streetform.io.depth.pixels import read_depth
from streetform.io.options import ReadOptions
from streetform.io.source import IMAGE_SUFFIXES, FrameSource, list_folder
from streetform.pixels import same_aspect

_NICE_SLAM_UNITS = 6553.5  # per metre
_NICE_SLAM_SHAPE = (680, 1200)


class _Camera(BaseModel):
    w: Side
    h: Side
    fx: Positive
    fy: Positive
    cx: FiniteFloat
    cy: FiniteFloat
    scale: Positive | None = None


class _Parameters(BaseModel):
    camera: _Camera


def read(folder: Path, options: ReadOptions) -> FrameSource:
    entries = list_folder(folder)
    if "results" in entries and "depth" not in entries:
        depths, units = numbered_depths(entries["results"], "depth"), _NICE_SLAM_UNITS
        colors = by_number(entries["results"], IMAGE_SUFFIXES, "frame")
    else:
        depths, units = numbered_depths(entries["depth"]), MILLIMETRES
        colors = by_number(first_of(entries, "rgb", "color"), IMAGE_SUFFIXES)
    labels = {} if options.labels else numbered_labels(entries, depths)
    pose_file = options.poses or first_of(entries, "traj_w_c.txt", "traj.txt")
    assert pose_file is not None  # It marks the layout.
    poses, convention = poses_by_row(pose_file, options.pose_convention, depths)

    camera, notes = given_camera(options), []
    if path := beside_or_above(folder, "cam_params.json"):
        given = read_json(path, _Parameters).camera
        matrix = pinhole(given.fx, given.fy, given.cx, given.cy, f"{path}: the camera")
        camera = camera or Camera(matrix, (round(given.h), round(given.w)))
        units = given.scale or units
    if camera is None and (path := intrinsics_file(folder)):
        camera = Camera(read_intrinsics(path))
    if camera is None:
        height, width = shape = read_depth(next(iter(depths.values())), units, 1).shape
        if "traj_w_c.txt" not in entries and not same_aspect(shape, _NICE_SLAM_SHAPE):
            raise InputError(
                f"{folder}: has no cam_params.json, nor has its parent; give the depth camera's "
                "matrix with --intrinsics, in a file with the line 'fx fy cx cy'"
            )
        matrix = pinhole(width / 2, width / 2, (width - 1) / 2, (height - 1) / 2, "the matrix")
        camera = Camera(matrix, (height, width))
        notes.append("took Replica's usual camera, 90 degrees wide; --intrinsics gives another")
    frames = [
        DepthFiles(depth, camera, pose, colors.get(number), labels.get(number), integer_units=units)
        for (number, depth), pose in zip(depths.items(), poses, strict=True)
    ]
    return depth_source(frames, options, convention, notes)
