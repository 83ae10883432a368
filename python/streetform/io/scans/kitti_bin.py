"""Reads KITTI's .bin scans and SemanticKITTI's .label files."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from streetform.errors import InputError
from streetform.io.scans.cloud import Cloud, check_count, cloud_of, reading

_POINT = np.dtype([(name, "<f4") for name in ("x", "y", "z", "intensity")])
_LABEL = np.dtype([("id", "<u2"), ("instance", "<u2")])


def check_bin(path: Path) -> int:
    """The number of points."""
    return _count(path, _POINT)


def check_labels(path: Path, scan: Path, points: int) -> None:
    if (count := _count(path, _LABEL)) != points:
        raise InputError(f"{path}: has {count} labels, but {scan.name} has {points} points")


def read_rows(path: Path) -> NDArray[np.float32]:
    """(N, 4): x, y, z and intensity."""
    count = check_bin(path)
    with reading(path):
        return np.fromfile(path, "<f4", 4 * count).reshape(-1, 4)


def read_bin(path: Path, label_field: str | None) -> Cloud:
    columns = dict(zip(_POINT.names or (), read_rows(path).T, strict=True))
    with reading(path):
        return cloud_of(columns, label_field)


def read_labels(path: Path) -> NDArray[np.uint16]:
    with reading(path):
        return np.fromfile(path, _LABEL)["id"]


def _count(path: Path, record: np.dtype[np.void]) -> int:
    with reading(path):
        size = path.stat().st_size
        if size == 0 or size % record.itemsize:
            raise InputError(
                f"is truncated: it has {size} bytes, and each point takes {record.itemsize}"
            )
        check_count(size // record.itemsize, record.itemsize)
    return size // record.itemsize
