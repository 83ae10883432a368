"""A labelled mesh as the columns of a PLY file."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from streetform.io.meshes.crs import crs_comments
from streetform.io.meshes.ply_file import Columns, stream_ply
from streetform.mesh import Mesh


def write_mesh_ply(path: Path, about: Mesh, chunks: Iterable[Mesh]) -> None:
    stream_ply(path, ((_columns(chunk), chunk.faces) for chunk in chunks), crs_comments(about.crs))


def _columns(mesh: Mesh) -> Columns:
    columns: Columns = {
        **dict(zip("xyz", np.asarray(mesh.vertices, np.float64).T, strict=True)),
        **dict(zip(("red", "green", "blue"), mesh.class_colors.T, strict=True)),
        "label": np.asarray(mesh.labels, np.int32),
        "confidence": np.asarray(mesh.confidence, np.float32),
        "observed": mesh.observed.view(np.uint8),
    }
    if mesh.image_colors is None:
        return columns
    names = ("image_red", "image_green", "image_blue")
    return {**columns, **dict(zip(names, mesh.image_colors.T, strict=True))}
