"""Reads the Point Cloud Library's PCD files."""

import struct
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from streetform.errors import InputError
from streetform.extras import require
from streetform.io.poses.trajectory import poses_from_quaternions
from streetform.io.scans.cloud import Cloud, cloud_of, reading
from streetform.io.scans.records import Records, bytes_left, header_lines, whole_number

_TYPES = {"f4", "f8", *(kind + size for kind in "iu" for size in "1248")}
_Header = dict[str, list[str]]


def check_pcd(path: Path) -> int:
    """The number of points, once the header and the file's size agree."""
    with reading(path), path.open("rb") as file:
        records, storage = _layout(_header(file))
        if storage == "binary":
            records.check_size(file)
        elif storage == "binary_compressed" and records.count:
            _compressed_size(file, records)
        return records.count


def read_pcd(path: Path, label_field: str | None) -> Cloud:
    with reading(path), path.open("rb") as file:
        records, storage = _layout(_header(file))
        if storage == "binary_compressed" and records.count:
            return cloud_of(_decompressed(file, records), label_field)
        read = records.from_text if storage == "ascii" else records.from_bytes
        return cloud_of(read(file), label_field)


def read_viewpoint(path: Path) -> NDArray[np.float64]:
    """The pose in the header, 4x4."""
    with reading(path), path.open("rb") as file:
        try:
            x, y, z, w, *axis = map(float, _header(file).get("viewpoint", list("0001000")))
            quaternion = np.reshape([*axis, w], (1, 4))
        except ValueError as error:
            raise InputError("its VIEWPOINT must be x y z qw qx qy qz") from error
        poses = poses_from_quaternions(np.array([[x, y, z]]), quaternion, "VIEWPOINT")
        return poses.reshape(4, 4)


def _header(file: BinaryIO) -> _Header:
    return {key: values for key, *values in header_lines(file, "DATA")}


def _layout(header: _Header) -> tuple[Records, str]:
    for key in ("fields", "size", "type", "width", "data"):
        if not header.get(key):
            raise InputError(f"its header has no {key.upper()}")
    names, sizes, kinds = header["fields"], header["size"], header["type"]
    widths = header.get("count", ["1"] * len(names))
    if not len(names) == len(sizes) == len(kinds) == len(widths):
        raise InputError("its FIELDS, SIZE, TYPE and COUNT differ in length")
    types = [kind.lower() + size for kind, size in zip(kinds, sizes, strict=True)]
    if unknown := set(types) - _TYPES:
        raise InputError(f"has a field of the unknown TYPE and SIZE {min(unknown)[:30]!r}")
    width, height = (whole_number(" ".join(header.get(key, "1"))) for key in ("width", "height"))
    if "points" in header and whole_number(" ".join(header["points"])) != width * height:
        raise InputError("its POINTS is not WIDTH times HEIGHT")
    storage = header["data"][0].lower()
    if storage not in ("ascii", "binary", "binary_compressed"):
        raise InputError(f"its DATA is {storage[:30]!r}, not ascii, binary or binary_compressed")
    fields = zip(names, ("<" + kind for kind in types), map(whole_number, widths), strict=True)
    return Records(list(fields), width * height), storage


def _compressed_size(file: BinaryIO, records: Records) -> int:
    require("lzf", "pcd", "a compressed PCD file")
    stored, size = struct.unpack("<II", file.read(8).ljust(8, b"\xff"))
    if size != records.count * records.dtype().itemsize or not 0 < stored <= bytes_left(file):
        raise InputError(f"is truncated or damaged: it does not hold its {records.count} points")
    return int(stored)


def _decompressed(file: BinaryIO, records: Records) -> dict[str, NDArray[Any]]:
    """The data is one field after another, not one point after another."""
    stored, size = _compressed_size(file, records), records.count * records.dtype().itemsize
    import lzf

    try:
        data = lzf.decompress(file.read(stored), size)
    except ValueError:
        data = None
    if data is None or len(data) != size:
        raise InputError("is damaged: its points cannot be decompressed")
    columns, offset = {}, 0
    for name, kind, width in records.fields:
        if width == 1:
            columns[name] = np.frombuffer(data, kind, records.count, offset)
        offset += records.count * width * np.dtype(kind).itemsize
    return columns
