"""Reads a PLY mesh whose vertices or faces have a `label`."""

from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray
from trimesh.exchange.ply import load_ply

from streetform.errors import InputError
from streetform.io.file_errors import readable
from streetform.io.surfaces.polygons import area_vectors


def read_labelled_ply(path: Path) -> tuple[NDArray[np.float64], NDArray[Any]]:
    """Area vectors (N, 3) and their ids, without the surface that the file marks as inferred."""
    with readable(path), path.open("rb") as file:
        try:
            return _read(file)
        except InputError as error:
            raise InputError(f"{path}: {error}") from error
        except (LookupError, NameError, TypeError, ValueError) as error:
            raise InputError(
                f"{path}: cannot be read as a PLY mesh ({error}); "
                "a binary one needs faces that all have the same number of corners"
            ) from error


def _read(file: BinaryIO) -> tuple[NDArray[np.float64], NDArray[Any]]:
    elements = load_ply(file, fix_texture=False, skip_materials=True)["metadata"]
    vertex, face = (_columns(elements["_ply_raw"].get(name)) for name in ("vertex", "face"))
    rings = face.get("vertex_indices", face.get("vertex_index"))
    if rings is None:
        raise InputError("has no faces; a point cloud has no surface to learn from")
    if "label" not in vertex | face:
        raise InputError("has no `label` on its vertices or faces")
    if rings.dtype.names:  # Binary lists come as (count, items).
        rings = rings["f1"]
    if rings.dtype == object:
        sizes, corners = np.fromiter(map(len, rings), np.intp), np.concatenate(list(rings))
    else:
        sizes, corners = np.full(len(rings), rings.size // len(rings)), rings.ravel()
    points = np.column_stack([vertex[axis] for axis in "xyz"])
    vectors = area_vectors(points[corners], sizes)
    labels = (
        np.repeat(face["label"], sizes) if "label" in face else vertex["label"].ravel()[corners]
    )
    observed = vertex.get("observed", np.ones(len(points))).ravel()[corners] > 0
    shares = np.repeat(vectors / sizes[:, None], sizes, axis=0)
    return shares[observed], labels[observed]


def _columns(element: dict[str, Any] | None) -> dict[str, NDArray[Any]]:
    if not element or not element["length"]:
        return {}
    return {name: element["data"][name] for name in element["properties"]}
