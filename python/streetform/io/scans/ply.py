"""Reads PLY point clouds. trimesh cannot check a header alone, and parses text row by row."""

from pathlib import Path
from typing import BinaryIO

from streetform.errors import InputError
from streetform.io.scans.cloud import Cloud, cloud_of, reading
from streetform.io.scans.records import Records, header_lines, whole_number

_ORDERS = {"ascii": "=", "binary_little_endian": "<", "binary_big_endian": ">"}
_TYPES = {
    name: kind
    for kind, names in {
        "i1": ("char", "int8"),
        "u1": ("uchar", "uint8"),
        "i2": ("short", "int16"),
        "u2": ("ushort", "uint16"),
        "i4": ("int", "int32"),
        "u4": ("uint", "uint32"),
        "i8": ("int64",),
        "u8": ("uint64",),
        "f4": ("float", "float32"),
        "f8": ("double", "float64"),
    }.items()
    for name in names
}


def check_ply(path: Path) -> int:
    """The number of points, once the header and the file's size agree."""
    with reading(path), path.open("rb") as file:
        records, is_text = _header(file)
        if not is_text:
            records.check_size(file)
        return records.count


def read_ply(path: Path, label_field: str | None) -> Cloud:
    with reading(path), path.open("rb") as file:
        records, is_text = _header(file)
        return cloud_of((records.from_text if is_text else records.from_bytes)(file), label_field)


def _header(file: BinaryIO) -> tuple[Records, bool]:
    order, count, element = "", None, ""
    fields = []
    for line in header_lines(file, "end_header"):
        match line:
            case ["format", name, _] if name in _ORDERS:
                order = _ORDERS[name]
            case ["element", "vertex", size] if count is None:
                element, count = "vertex", whole_number(size)
            case ["element", element, size] if element != "vertex":
                if element == "face" and whole_number(size):
                    raise InputError("is a mesh, not a scan")
                if count is None and whole_number(size):
                    raise InputError(f"has {element!r} before its vertices, which must come first")
            case ["property", kind, name] if element == "vertex" and kind in _TYPES:
                fields.append((name, order + _TYPES[kind], 1))
            case ["property", *_] if element != "vertex":
                pass
            case [keyword, *_] if keyword not in ("ply", "comment", "obj_info", "end_header"):
                raise InputError(f"its header line {' '.join(line)[:60]!r} is not a PLY scan's")
    if count is None or not order:
        raise InputError("its header lacks the format or the vertex element")
    return Records(fields, count), order == "="
