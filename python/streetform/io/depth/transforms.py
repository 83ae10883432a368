"""Reads the transforms.json of Nerfstudio and instant-ngp."""

import math
from pathlib import Path

from pydantic import AliasChoices, BaseModel, Field, FiniteFloat

from streetform.errors import InputError
from streetform.io.depth.camera import Camera, given_camera, pinhole
from streetform.io.depth.files import MILLIMETRES, DepthFiles, depth_source
from streetform.io.depth.json_file import Positive, Side, read_json
from streetform.io.depth.pairing import label_folder, listed_file
from streetform.io.depth.pixels import read_depth
from streetform.io.images import image_shape
from streetform.io.options import ReadOptions
from streetform.io.poses.conventions import Convention
from streetform.io.source import FrameSource, list_folder
from streetform.validation import as_pose

_MODELS = ("OPENCV", "PINHOLE", "SIMPLE_PINHOLE", "SIMPLE_RADIAL", "RADIAL", "PERSPECTIVE")


class _Lens(BaseModel):
    """Keys of the file, which a frame may give again for itself."""

    camera_model: str = "OPENCV"
    is_fisheye: bool = False
    latlong: bool = False
    equirectangular: bool = False
    w: Side | None = None
    h: Side | None = None
    fl_x: Positive | None = None
    fl_y: Positive | None = None
    camera_angle_x: float | None = Field(None, gt=1e-6, lt=math.pi)
    camera_angle_y: float | None = Field(None, gt=1e-6, lt=math.pi)
    cx: FiniteFloat | None = None
    cy: FiniteFloat | None = None
    k1: FiniteFloat = 0
    k2: FiniteFloat = 0
    k3: FiniteFloat = 0
    k4: FiniteFloat = 0
    p1: FiniteFloat = 0
    p2: FiniteFloat = 0
    distortion_params: tuple[FiniteFloat, ...] | None = Field(None, min_length=6, max_length=6)


class _Frame(_Lens):
    transform_matrix: list[list[float]]
    file_path: str | None = None
    depth: str | None = Field(None, validation_alias=AliasChoices("depth_file_path", "depth_path"))
    mask_path: str | None = None


class _Transforms(_Lens):
    frames: list[_Frame]
    integer_depth_scale: Positive | None = None
    depth_unit_scale_factor: Positive | None = None


def read(path: Path, options: ReadOptions) -> FrameSource:
    if path.is_dir():
        path = list_folder(path)["transforms.json"]
    content = read_json(path, _Transforms)
    convention = Convention(opengl=True).named(options.pose_convention)
    metres = content.depth_unit_scale_factor or content.integer_depth_scale or 1 / MILLIMETRES
    given, frames, missing = given_camera(options), [], []
    for index, entry in enumerate(content.frames):
        if not entry.depth:
            continue
        if not (depth := listed_file(path.parent, entry.depth)).is_file():
            missing.append(depth)
            continue
        place, colors = f"{path}: frames[{index}]", _color_file(path, entry.file_path)
        lens = content.model_copy(update={key: vars(entry)[key] for key in entry.model_fields_set})
        pose = as_pose(entry.transform_matrix, f"{place}.transform_matrix")
        frames.append(
            DepthFiles(
                depth,
                _camera(lens, given, place, colors, depth),
                convention.poses(pose),
                colors,
                mask=listed_file(path.parent, entry.mask_path) if entry.mask_path else None,
                integer_units=1 / metres,
                float_units=1 / (content.depth_unit_scale_factor or 1),
            )
        )
    total = len(content.frames)
    if not frames and missing:
        raise InputError(f"{path}: lists {missing[0]}, which is missing")
    if not frames:
        raise InputError(
            f"{path}: none of its {total:,} frames has a depth_file_path; colour images alone "
            "give no model"
        )
    drops = {
        "name no depth image": total - len(frames) - len(missing),
        "name a depth image that is missing": len(missing),
    }
    notes = [f"left out {n:,} of {total:,} frames that {why}" for why, n in drops.items() if n]
    labels = label_folder(list_folder(path.parent))
    return depth_source(frames, options, convention, notes, label_folder=labels)


def _color_file(listing: Path, name: str | None) -> Path | None:
    """The original NeRF scenes leave out the suffix."""
    files = (listed_file(listing.parent, name + end) for end in ("", ".png", ".jpg") if name)
    return next((file for file in files if file.is_file()), None)


def _camera(
    lens: _Lens, given: Camera | None, place: str, colors: Path | None, depth: Path
) -> Camera:
    flags = [key for key in ("is_fisheye", "latlong", "equirectangular") if vars(lens)[key]]
    k1, k2, k3, k4, p1, p2 = lens.distortion_params or (
        (lens.k1, lens.k2, lens.k3, lens.k4, lens.p1, lens.p2)
    )
    if flags or k4 or lens.camera_model.upper() not in _MODELS:
        model = flags[0] if flags else f"{lens.camera_model[:40]}{' with k4' if k4 else ''}"
        raise InputError(
            f"{place}: the camera model {model} is not supported; undistort the images to a pinhole"
        )
    distortion = (k1, k2, p1, p2, k3, 0, 0, 0)
    if given is not None:
        return Camera(given.matrix, None, distortion)
    if lens.h and lens.w:
        height, width = round(lens.h), round(lens.w)
    else:
        height, width = image_shape(colors) if colors else read_depth(depth, 1, 1).shape
    fx = lens.fl_x or _focal_length(width, lens.camera_angle_x)
    fy = lens.fl_y or _focal_length(height, lens.camera_angle_y)
    if not (fx or fy):
        raise InputError(f"{place}: has neither fl_x nor camera_angle_x; add one, or --intrinsics")
    # Pixel centres are at halves in this format.
    cx = (width / 2 if lens.cx is None else lens.cx) - 0.5
    cy = (height / 2 if lens.cy is None else lens.cy) - 0.5
    matrix = pinhole(fx or fy, fy or fx, cx, cy, f"{place}: the camera")
    return Camera(matrix, (height, width), distortion)


def _focal_length(side: int, angle: float | None) -> float:
    return side / 2 / math.tan(angle / 2) if angle else 0
