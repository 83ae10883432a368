"""Finds the scan files of a folder, and what their names say."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from streetform.errors import InputError
from streetform.io.poses.trajectory import as_seconds
from streetform.io.source import list_folder, natural_order

_FORMATS = {".las": "las", ".laz": "las", ".ply": "ply", ".pcd": "pcd", ".bin": "bin"}
SUBFOLDERS = (
    *("scans", "lidar", "velodyne", "clouds", "pointclouds", "point_clouds", "points", "frames"),
    *("data", *(suffix[1:] for suffix in _FORMATS)),
)
_NUMBER = re.compile(r"(?:^|.*\D)(?<!\d\.)(\d+)(\.\d+)?\D*")
_SECONDS_AND_NANOSECONDS = re.compile(r"(?<!\d)(\d{10})[_-](\d{9})(?!\d)")
_FIRST_STAMP = 10**9  # A smaller whole number counts scans.


def format_of(path: Path) -> str | None:
    """A .bin file is a scan only if its name ends in a digit: many other things are .bin too."""
    found = _FORMATS.get(path.suffix.lower())
    return None if found == "bin" and not path.stem[-1].isdigit() else found


def scan_files(path: Path, entries: Mapping[str, Path]) -> list[Path]:
    """The file itself, or those in a subfolder of a usual name, or else those in the folder."""
    if path.is_file():
        return [path] if format_of(path) else []
    folders = (entries.get(name) for name in SUBFOLDERS)
    for listed in (*(list_folder(f) for f in folders if f and f.is_dir()), entries):
        if files := [file for file in listed.values() if format_of(file)]:
            return files
    return []


def in_order(
    files: Sequence[Path],
) -> tuple[list[Path], list[int] | None, NDArray[np.float64] | None]:
    """The files in numeric order, with the numbers or else the time stamps in their names."""
    if other := next((file for file in files if format_of(file) != format_of(files[0])), None):
        raise InputError(f"{other}: is of another format than {files[0].name}; move one away")
    found = {
        file: _NUMBER.fullmatch(_SECONDS_AND_NANOSECONDS.sub(r"\1.\2", file.stem)) for file in files
    }
    texts = {file: match[1] + (match[2] or "") for file, match in found.items() if match}
    if 2 * len(texts) > len(files) > len(texts):
        stray = next(file for file in files if file not in texts)
        raise InputError(f"{stray}: has no number, unlike the other scans; move it away")
    series = {re.sub(r"[\d._-]+", "", file.stem) for file in files}
    ordered = sorted(files, key=lambda file: natural_order(file.stem))
    values = [float(texts[file]) for file in texts]
    if len(set(values)) < len(files) or len(series) > 1:
        return ordered, None, None
    if min(values) >= _FIRST_STAMP or any("." in text for text in texts.values()):
        ordered.sort(key=lambda file: float(texts[file]))
        return ordered, None, as_seconds(sorted(values))
    numbers = [int(texts[file]) for file in ordered]
    return ordered, numbers if numbers == sorted(numbers) else None, None
