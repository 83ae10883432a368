"""Binary PLY meshes. Written here because trimesh would round map coordinates to float32."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from streetform.io.atomic import replacing

FORMAT_VERSION = 1

_TYPES = {"float64": "double", "float32": "float", "int32": "int", "uint8": "uchar"}


def write_ply(path: Path, properties: Mapping[str, NDArray[Any]], faces: NDArray[np.int32]) -> None:
    """`properties` holds one column per vertex property, starting with x, y and z."""
    fields = [(name, column.dtype.newbyteorder("<")) for name, column in properties.items()]
    vertices = np.rec.fromarrays(list(properties.values()), dtype=fields)
    triangles = np.empty(len(faces), [("count", "u1"), ("corners", "<i4", 3)])
    triangles["count"], triangles["corners"] = 3, faces
    header = [
        "ply",
        "format binary_little_endian 1.0",
        f"comment streetform mesh {FORMAT_VERSION}",
        f"element vertex {len(vertices)}",
        *(f"property {_TYPES[dtype.name]} {name}" for name, dtype in fields),
        f"element face {len(faces)}",
        "property list uchar int vertex_indices",
        "end_header\n",
    ]
    with replacing(path) as partial, partial.open("wb") as file:
        file.writelines(["\n".join(header).encode("ascii"), vertices.data, triangles.data])
