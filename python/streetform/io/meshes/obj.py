"""Wavefront OBJ, with a colour on each vertex and a group for each class."""

import json
import re
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from streetform.io.meshes.crs import crs_comments
from streetform.io.meshes.digits import Field, fixed, lines, whole
from streetform.io.meshes.spool import blocks
from streetform.mesh import Mesh

FORMAT_VERSION = 1

_DECIMALS = 6
_CHANNELS = np.array([f" {value / 255:.4f}" for value in range(256)], "S7")


def write_obj(path: Path, about: Mesh, chunks: Iterable[Mesh]) -> None:
    comments = [
        f"streetform mesh {FORMAT_VERSION}",
        *crs_comments(about.crs),
        "up " + " ".join(map(str, about.up)),
        *(f"class {id_} {json.dumps(name)}" for id_, name in about.class_names.items()),
    ]
    with path.open("wb") as file, tempfile.TemporaryFile(dir=path.parent) as all_labels:
        file.write("".join(f"# {line}\n" for line in comments).encode("ascii", "backslashreplace"))
        for chunk in chunks:
            file.writelines(_vertex_lines(chunk))
            all_labels.write(np.ascontiguousarray(chunk.labels, np.int32).data)
            all_labels.flush()
            if not len(chunk.faces):
                continue
            first, second, third = np.memmap(all_labels, np.int32, "r")[chunk.faces.T]
            ids = np.where(second == third, second, first)
            for id_ in np.unique(ids).tolist():
                name = re.sub(r"[^A-Za-z0-9-]+", "_", about.class_names.get(id_, "class"))
                file.write(f"g {name[:60]}_{id_}\n".encode("ascii"))
                file.writelines(_face_lines(chunk.faces.compress(ids == id_, axis=0)))


def _vertex_lines(mesh: Mesh) -> Iterator[bytes]:
    for block in blocks(len(mesh.vertices)):
        fields: list[Field | bytes] = [b"v"]
        for axis in np.asarray(mesh.vertices[block], np.float64).T:
            fields += [b" ", *fixed(axis, _DECIMALS)]
        colors = _CHANNELS.take(mesh.class_colors[block]).view(np.uint8)
        yield lines(len(colors), [*fields, colors, b"\n"])


def _face_lines(faces: NDArray[np.int32]) -> Iterator[bytes]:
    for block in blocks(len(faces)):
        a, b, c = (whole(corners + 1) for corners in faces[block].T)
        yield lines(len(a), [b"f ", a, b" ", b, b" ", c, b"\n"])
