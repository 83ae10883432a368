"""Gathers each pair's area by tilt from city models, labelled meshes and reconstructions."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from streetform.classes import FREE, ClassSet
from streetform.defaults import MODEL_NAME
from streetform.errors import InputError
from streetform.io.source import list_folder
from streetform.io.surfaces.polygons import area_vectors
from streetform.mesh import Mesh
from streetform.model import Model
from streetform.surfaces.tilts import Floats, area_by_tilt

_SUFFIXES = (".json", ".jsonl", ".cityjson", ".ply")


class Pair(NamedTuple):
    """Two classes, or two kinds. Normals point from `below` into `above`."""

    below: str
    above: str
    of_kinds: bool = False


Areas = Iterator[tuple[Pair, Floats]]


def find_inputs(path: Path) -> list[Path]:
    """The files and saved models at or under `path`. An output folder gives only its model."""
    if not path.exists():
        raise InputError(f"{path}: does not exist")
    if not (found := list(_inputs(path))):
        raise InputError(
            f"{path}: neither is nor holds CityJSON (.json, .jsonl), a .ply mesh or a saved model"
        )
    return found


def _inputs(path: Path) -> Iterator[Path]:
    if not path.is_dir():
        yield from [path] if path.suffix.lower() in _SUFFIXES else []
    elif "zarr.json" in (entries := list_folder(path)):
        yield path
    elif MODEL_NAME in entries:
        yield entries[MODEL_NAME]
    else:
        for entry in entries.values():
            yield from _inputs(entry)


def file_areas(path: Path, classes: ClassSet, up: Floats) -> Areas:
    """`up` turns a mesh so that z is up."""
    if path.suffix.lower() == ".ply":
        from streetform.io.surfaces.labelled_ply import read_labelled_ply

        vectors, ids = read_labelled_ply(path)
        yield from _against_free(vectors @ up.T, ids, classes)
    else:
        from streetform.io.surfaces.cityjson import read_cityjson

        for kinds, vectors in read_cityjson(path):
            yield Pair(*kinds, of_kinds=True), area_by_tilt(vectors)


def mesh_areas(mesh: Mesh, classes: ClassSet, up: Floats) -> Areas:
    """Only the measured surface counts: the rest shows the prior that it was made with."""
    vectors = _triangles(mesh) @ up.T / 3
    for corner in mesh.faces.T:
        seen = mesh.observed[corner]
        yield from _against_free(vectors[seen], mesh.labels[corner[seen]], classes)


def model_areas(model: Model, classes: ClassSet) -> Areas:
    """The surface against free space, and those between solids, which only a model has."""
    up = model.settings.grid_from_world()
    yield from mesh_areas(model.mesh(), classes, up)
    names = {id_: solid.name for solid in classes.classes for id_ in solid.ids}
    present = model.classes.ids[model.volume.solid_labels()]
    for own in model.classes.classes:
        if own.ids[0] not in present or own.ids[0] not in names:
            continue
        mesh, name = model.mesh(only=own.name), names[own.ids[0]]
        vectors = _triangles(mesh)
        normals = vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-30)
        beyond = mesh.vertices[mesh.faces].mean(axis=1) + 0.6 * model.settings.voxel_size * normals
        ids = model.query(beyond).labels
        for id_ in np.unique(ids):
            if names.get(id_, name) != name:  # Each such surface is met from both of its sides.
                yield Pair(name, names[id_]), area_by_tilt(vectors[ids == id_] @ up.T) / 2


def _triangles(mesh: Mesh) -> Floats:
    return area_vectors(mesh.vertices[mesh.faces.ravel()], np.full(len(mesh.faces), 3))


def _against_free(vectors: Floats, ids: NDArray[Any], classes: ClassSet) -> Areas:
    for solid in classes.classes:
        yield Pair(solid.name, FREE), area_by_tilt(vectors[np.isin(ids, solid.ids)])
