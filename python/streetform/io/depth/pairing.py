"""Finds the files of a depth frame by their names and numbers."""

import re
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from streetform.errors import InputError
from streetform.io.poses.conventions import Convention
from streetform.io.poses.files import read_poses
from streetform.io.poses.pairing import rows_of
from streetform.io.source import IMAGE_SUFFIXES, list_folder

DEPTH_SUFFIXES = (".npy", ".tif", ".tiff", ".png", ".pgm", ".exr")
LABEL_SUFFIXES = (".npy", *IMAGE_SUFFIXES)
"""Of two files with one stem, the earlier suffix is read: scores say more than ids."""
_LABEL_FOLDERS = ("label-filt", "label", "labels", "semantic_class", "semantics")
INTRINSICS = "camera-intrinsics.txt"

_NUMBERED = re.compile(r"(\D*)(\d{1,20})(\D*)")


def first_of(entries: Mapping[str, Path], *names: str) -> Path | None:
    return next((entries[name] for name in names if name in entries), None)


def beside_or_above(folder: Path, name: str) -> Path | None:
    above = folder.resolve().parent / name
    return list_folder(folder).get(name) or (above if above.exists() else None)


def intrinsics_file(folder: Path) -> Path | None:
    names = (INTRINSICS, "camera_intrinsics.txt", "intrinsics.txt", "intrinsic.txt")
    return first_of(list_folder(folder), *names) or beside_or_above(folder, INTRINSICS)


def by_stem(folder: Path | None, suffixes: Sequence[str]) -> dict[str, Path]:
    """The folder's files with one of `suffixes`, by their stems in lower case."""
    groups: dict[str, dict[str, Path]] = {suffix: {} for suffix in suffixes}
    for name, path in ({} if folder is None else list_folder(folder)).items():
        stem, _, suffix = name.rpartition(".")
        groups.get(f".{suffix}", {})[stem] = path
    return {stem: path for group in reversed(groups.values()) for stem, path in group.items()}


def by_number(folder: Path | None, suffixes: Sequence[str], prefix: str = "") -> dict[int, Path]:
    """The files whose names start with `prefix` and hold one number, in numeric order."""
    found: dict[int, Path] = {}
    for stem, path in by_stem(folder, suffixes).items():
        # Semantic-NeRF keeps a picture, vis_*, beside each label image.
        wanted = stem.startswith(prefix) and not stem.startswith("vis_")
        if wanted and (match := _NUMBERED.fullmatch(stem)):
            first = found.setdefault(int(match[2]), path)
            if first != path:
                raise InputError(f"{first} and {path}: both have the number {int(match[2])}")
    return dict(sorted(found.items()))


def numbered_depths(folder: Path, prefix: str = "") -> dict[int, Path]:
    if not (depths := by_number(folder, DEPTH_SUFFIXES, prefix)):
        raise InputError(f"{folder}: holds no numbered depth images, such as {prefix}0.png")
    return depths


def label_folder(entries: Mapping[str, Path]) -> Path | None:
    return first_of(entries, *_LABEL_FOLDERS)


def numbered_labels(entries: Mapping[str, Path], numbers: Collection[int]) -> dict[int, Path]:
    folder = label_folder(entries)
    labels = by_number(folder, LABEL_SUFFIXES)
    if labels and labels.keys().isdisjoint(numbers):
        raise InputError(
            f"{folder}: none of its {len(labels):,} files has the number of one of the "
            f"{len(numbers):,} depth images"
        )
    return labels


def labels_for(frames: Sequence[tuple[Path | None, Path]], folder: Path) -> list[Path | None]:
    """The file in `folder` that is named like each frame's colour image, or else its depth image.

    If no name matches, numbers do.
    """
    named = by_stem(folder, LABEL_SUFFIXES)
    for names in zip(*frames, strict=True):
        keys = [(path.stem.lower(), path.name.lower()) if path else () for path in names]
        found = [first_of(named, *key) for key in keys]
        if any(found):
            return _each_once(found, frames)
    matches = [_NUMBERED.fullmatch(depth.stem) for _, depth in frames]
    numbered = by_number(folder, LABEL_SUFFIXES)
    found = [numbered.get(int(match[2])) if match else None for match in matches]
    if not any(found):
        raise InputError(
            f"{folder}: none of its {len(named):,} files is named like one of the {len(frames):,} "
            f"frames, as {(frames[0][0] or frames[0][1]).stem}.png would be"
        )
    return _each_once(found, frames)


def _each_once(
    labels: list[Path | None], frames: Sequence[tuple[Path | None, Path]]
) -> list[Path | None]:
    owners: dict[Path, Path] = {}
    for label, (colors, depth) in zip(labels, frames, strict=True):
        image = colors or depth
        if label is not None and owners.setdefault(label, image) != image:
            raise InputError(f"{label}: could label both {owners[label]} and {image}")
    return labels


def poses_by_row(
    path: Path, names: str | None, numbers: Collection[int]
) -> tuple[NDArray[np.float64], Convention]:
    """A row for each frame in turn if the counts agree, or else row N, from 0, for frame N."""
    trajectory, convention = read_poses(path, names, opengl=False)
    rows = rows_of(str(path), "poses", len(trajectory), len(numbers), numbers, "depth images")
    return trajectory.poses[rows], convention


def listed_file(folder: Path, name: str) -> Path:
    """The file that a list names, with either kind of slash."""
    if max(len(part.encode(errors="replace")) for part in re.split(r"[/\\]", name)) > 240:
        raise InputError(f"{folder}: {name[:40]!r}... is too long for the name of a file")
    return folder / name.strip().replace("\\", "/")
