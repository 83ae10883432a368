"""Reads a COLMAP dense workspace: a model, through pycolmap, and its depth maps."""

from copy import copy
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from streetform.errors import InputError
from streetform.extras import require
from streetform.io.depth.camera import DISTORTION, Camera, pinhole
from streetform.io.depth.colmap_lengths import RECORD_ENDS, check_length
from streetform.io.depth.files import DepthFiles, depth_source
from streetform.io.depth.layouts import COLMAP_MODELS
from streetform.io.depth.pairing import label_folder, listed_file
from streetform.io.options import ReadOptions
from streetform.io.poses.conventions import Convention
from streetform.io.source import FrameSource, list_folder, natural_order
from streetform.io.tables import parse_number
from streetform.io.text import read_text
from streetform.validation import as_pose

_WORKSPACES = (".", "dense", "dense/0")
_PARTS = ("cameras", "images", "points3D")
_LENSES = ("SIMPLE_PINHOLE", "PINHOLE", "SIMPLE_RADIAL", "RADIAL", "OPENCV", "FULL_OPENCV")


def read(folder: Path, options: ReadOptions) -> FrameSource:
    workspace = _workspace(folder)
    convention = Convention(inverted=True, opengl=False).named(options.pose_convention)
    images = _read_views(workspace)
    maps, frames, unfiltered = workspace / "stereo" / "depth_maps", [], 0
    for name, written, camera in images:
        depth = listed_file(maps, f"{name}.geometric.bin")
        if not depth.is_file():
            depth = listed_file(maps, f"{name}.photometric.bin")
            if not depth.is_file():
                continue
            unfiltered += 1
        pose = convention.poses(as_pose(written, f"{workspace}: the pose of {name}"))
        colors = listed_file(workspace / "images", name)
        frames.append(
            DepthFiles(
                depth, _camera(camera, workspace), pose, colors if colors.is_file() else None
            )
        )
    if not frames:
        raise InputError(
            f"{maps}: has no NAME.geometric.bin for any of the model's {len(images):,} images; "
            "run colmap patch_match_stereo"
        )
    counts = {
        "have no depth map and were left out": len(images) - len(frames),
        "have only a photometric depth map, with more outliers": unfiltered,
    }
    notes = [f"{n:,} of {len(images):,} images {what}" for what, n in counts.items() if n]
    if options.scale is None:
        notes.append("took COLMAP's unit, which is arbitrary, for a metre; --scale gives another")
    labels = label_folder(list_folder(workspace))
    return depth_source(frames, options, convention, notes, label_folder=labels)


def _workspace(folder: Path) -> Path:
    for name in _WORKSPACES:
        if (folder / name / "stereo" / "depth_maps").is_dir():
            return folder / name
    raise InputError(
        f"{folder}: is a COLMAP model without depth maps (stereo/depth_maps); run colmap "
        "image_undistorter and colmap patch_match_stereo, and give the workspace that they write"
    )


def _read_views(workspace: Path) -> list[tuple[str, Any, Any]]:
    """The name, `camera_from_world` and camera of each registered image, in numeric order."""
    require("pycolmap", "colmap", "Reading a COLMAP workspace")
    import pycolmap

    folder, suffix = _find_model(workspace)
    if suffix == ".bin":
        for part in filter(Path.is_file, (folder / f"{stem}.bin" for stem in RECORD_ENDS)):
            check_length(part)
    try:
        with TemporaryDirectory() as plain:
            if suffix == ".txt":
                _copy_without_points(folder, Path(plain))
            model = pycolmap.Reconstruction(plain if suffix == ".txt" else folder)
        images = [model.images[id_] for id_ in model.reg_image_ids()]
        views = [(i.name, i.cam_from_world().matrix(), copy(i.camera)) for i in images]
    except InputError:
        raise
    except (ValueError, LookupError, RuntimeError, MemoryError) as error:
        cause = str(error).strip().partition("\n")[0][:200]
        raise InputError(f"{folder}: is a damaged COLMAP model ({cause})") from error
    return sorted(views, key=lambda view: natural_order(view[0]))


def _copy_without_points(folder: Path, target: Path) -> None:
    """Models that are written by hand often lack the empty lines and the file for the points."""
    for name in ("cameras.txt", "rigs.txt", "frames.txt"):
        if (folder / name).is_file():
            (target / name).write_text(read_text(folder / name), encoding="utf-8")
    rows: list[str] = []
    after_pose = False
    for line in read_text(folder / "images.txt").splitlines():
        words = line.split(maxsplit=11)
        if words and not words[0].startswith("#"):
            # A pose has ten words, and its points follow in threes.
            numeric = len(words) != 10 and None not in map(parse_number, words[:11])
            if after_pose := not (after_pose and numeric):
                rows.append(f"{line}\n\n")
    (target / "images.txt").write_text("".join(rows), encoding="utf-8")
    (target / "points3D.txt").touch()


def _find_model(workspace: Path) -> tuple[Path, str]:
    for name, suffix in product(COLMAP_MODELS, (".bin", ".txt")):
        parts = _PARTS[:2] if suffix == ".txt" else _PARTS
        if all((workspace / name / f"{part}{suffix}").is_file() for part in parts):
            return workspace / name, suffix
    raise InputError(
        f"{workspace}: has no model; sparse/ must hold cameras, images and points3D (.bin or .txt)"
    )


def _camera(camera: Any, workspace: Path) -> Camera:
    place = f"{workspace}: camera {camera.camera_id}"
    if camera.model.name not in _LENSES:
        raise InputError(
            f"{place} has the model {camera.model.name}, which is not supported; give the "
            "workspace that colmap image_undistorter writes"
        )
    if not (camera.width and camera.height and camera.verify_params()):
        raise InputError(f"{place} has no size, or the wrong number of parameters")
    (fx, _, cx), (_, fy, cy) = camera.calibration_matrix()[:2]
    # Each of these models lists a leading part of OpenCV's coefficients.
    extra = [float(camera.params[index]) for index in camera.extra_params_idxs()]
    distortion = (*extra, *[0.0] * (len(DISTORTION) - len(extra)))
    # COLMAP's pixel centres are at halves.
    matrix = pinhole(fx, fy, cx - 0.5, cy - 0.5, place)
    return Camera(matrix, (camera.height, camera.width), distortion)
