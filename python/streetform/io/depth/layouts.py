"""The layouts that hold depth images. A reader is imported only when it is used."""

import re
from collections.abc import Callable, Mapping
from functools import partial
from importlib import import_module
from pathlib import Path

from streetform.io.options import InputLayout, ReadOptions
from streetform.io.scans.files import scan_files
from streetform.io.source import FrameSource

_Entries = Mapping[str, Path]
_COMMON = {"pose_convention", "depth_scale", "ray_depth", "scale", "labels"}
_SEVEN_SCENES = re.compile(r"frame-\d+\.depth\.\w+")
COLMAP_MODELS = ("sparse", "sparse/0", ".")
_COLMAP_MARKS = ("stereo/depth_maps", "dense/stereo/depth_maps", "dense/0/stereo/depth_maps")


def _read(module: str, path: Path, options: ReadOptions) -> FrameSource:
    source: FrameSource = import_module(f"streetform.io.depth.{module}").read(path, options)
    return source


def _layout(
    name: str, recognises: Callable[[Path, _Entries], bool], module: str, *options: str
) -> InputLayout:
    return InputLayout(name, recognises, partial(_read, module), frozenset({*_COMMON, *options}))


def _has_folder(entries: _Entries, name: str) -> bool:
    return name in entries and entries[name].is_dir()


def _is_replica(_: Path, entries: _Entries) -> bool:
    images = _has_folder(entries, "depth") or _has_folder(entries, "results")
    return images and not entries.keys().isdisjoint({"traj.txt", "traj_w_c.txt"})


def _is_scannet(path: Path, entries: _Entries) -> bool:
    """Poses and intrinsics may come by flag, so depth/ is enough unless another layout shows."""
    if not _has_folder(entries, "depth"):
        return False
    if entries.keys() & {"pose", "intrinsic"}:
        return True
    return not (entries.keys() & {"velodyne", "sparse", "dense"} or scan_files(path, entries))


def _is_transforms(path: Path, entries: _Entries) -> bool:
    name = path.name.lower()
    return "transforms.json" in entries or (name.endswith(".json") and path.is_file())


def _is_colmap(path: Path, entries: _Entries) -> bool:
    models = [path / name for name in COLMAP_MODELS if entries]
    return any((model / f"cameras.{end}").is_file() for model in models for end in ("bin", "txt"))


def _has_depth_maps(path: Path, entries: _Entries) -> bool:
    return bool(entries) and any((path / mark).is_dir() for mark in _COLMAP_MARKS)


DEPTH_LAYOUTS = (
    _layout(
        "depth images (frame-N.depth.png, frame-N.pose.txt, camera-intrinsics.txt)",
        lambda _, entries: any(map(_SEVEN_SCENES.fullmatch, entries)),
        "seven_scenes",
        *("intrinsics", "extrinsics"),
    ),
    _layout(
        "TUM RGB-D (depth.txt, groundtruth.txt)",
        lambda _, entries: "depth.txt" in entries,
        "tum",
        *("intrinsics", "extrinsics", "poses", "max_gap"),
    ),
    _layout(
        "Replica (results/ and traj.txt, or depth/ and traj_w_c.txt)",
        _is_replica,
        "replica",
        *("intrinsics", "extrinsics", "poses"),
    ),
    _layout(
        "Nerfstudio (transforms.json)",
        lambda path, entries: _is_transforms(path, entries) and not _has_depth_maps(path, entries),
        "transforms",
        *("intrinsics", "extrinsics"),
    ),
    _layout(
        "ScanNet (depth/, pose/, intrinsic/)",
        _is_scannet,
        "scannet",
        *("intrinsics", "extrinsics", "poses"),
    ),
    _layout(
        "a COLMAP dense workspace (sparse/, stereo/depth_maps/)",
        lambda path, entries: _has_depth_maps(path, entries) or _is_colmap(path, entries),
        "colmap",
    ),
)
