"""Binary PLY meshes. Written here because trimesh would round map coordinates to float32."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from streetform.io.meshes.spool import Spool, blocks

FORMAT_VERSION = 1

_TYPES = {"float64": "double", "float32": "float", "int32": "int", "uint8": "uchar"}
_COUNT_DIGITS = 26  # of the two counts together

Columns = Mapping[str, NDArray[Any]]


def stream_ply(
    path: Path, parts: Iterable[tuple[Columns, NDArray[np.int32]]], comments: Sequence[str] = ()
) -> None:
    """From one or more parts with the same columns, whose faces index all vertices so far.

    There is one column per vertex property, starting with x, y and z.
    """
    vertex_count = face_count = 0
    with path.open("wb") as file, Spool(path.parent) as waiting:
        for properties, faces in parts:
            fields = [(name, column.dtype.newbyteorder("<")) for name, column in properties.items()]
            if not file.tell():
                file.write(_header(fields, 0, 0, comments))
            for block in blocks(len(properties["x"])):
                columns = [column[block] for column in properties.values()]
                file.write(np.rec.fromarrays(columns, dtype=fields).data)
            waiting.add(faces)
            vertex_count += len(properties["x"])
            face_count += len(faces)
        for faces in waiting:
            triangles = np.empty(len(faces), [("count", "u1"), ("corners", "V12")])
            triangles["count"] = 3
            triangles["corners"] = np.ascontiguousarray(faces, "<i4").view("V12")[:, 0]
            file.write(triangles.data)
        file.seek(0)
        file.write(_header(fields, vertex_count, face_count, comments))


def _header(
    fields: Sequence[tuple[str, np.dtype[Any]]], vertices: int, faces: int, comments: Sequence[str]
) -> bytes:
    """Its length does not depend on the counts, so that they can be filled in last."""
    lines = [
        "ply",
        "format binary_little_endian 1.0",
        f"comment streetform mesh {FORMAT_VERSION}",
        *(f"comment {comment}" for comment in comments),
        "comment " + "-" * (_COUNT_DIGITS - len(f"{vertices}{faces}")),
        f"element vertex {vertices}",
        *(f"property {_TYPES[dtype.name]} {name}" for name, dtype in fields),
        f"element face {faces}",
        "property list uchar int vertex_indices",
        "end_header\n",
    ]
    return "\n".join(lines).encode("ascii", "backslashreplace")
