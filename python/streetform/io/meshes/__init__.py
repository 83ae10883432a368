"""Writes a mesh, whole or in chunks, in the format that the file's name asks for."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from streetform.errors import InputError
from streetform.extras import require
from streetform.io.atomic import needing_room, replacing
from streetform.io.crs import metric_crs
from streetform.io.meshes.glb import write_glb
from streetform.io.meshes.las import write_las, write_laz
from streetform.io.meshes.obj import write_obj
from streetform.io.meshes.ply import write_mesh_ply
from streetform.mesh import Mesh
from streetform.validation import as_path

MOST_VERTICES = 2**31 - 1

_WRITERS = {
    "ply": write_mesh_ply,
    "glb": write_glb,
    "obj": write_obj,
    "las": write_las,
    "laz": write_laz,
}
FORMATS = tuple(_WRITERS)
_PACKAGES = {"las": ("laspy",), "laz": ("laspy", "lazrs")}


def require_format(name: str) -> str:
    """One of `FORMATS`, from a name or suffix in any case. Raises if it cannot be written."""
    format_ = name.strip().lower().removeprefix(".")
    if format_ not in FORMATS:
        raise InputError(f"{name!r} is not one of the formats {', '.join(FORMATS)}")
    for package in _PACKAGES.get(format_, ()):
        require(package, "las", f"writing {format_.upper()}")
    return format_


def format_of(path: Path) -> str:
    if path.suffix[1:].lower() not in FORMATS:
        raise InputError(f"{path}: the name must end in .{', .'.join(FORMATS)}")
    return require_format(path.suffix)


def write_mesh(path: str | Path, chunks: Iterable[Mesh]) -> None:
    """Write atomically, a chunk at a time.

    A chunk's faces index the vertices of all chunks so far, its own included. The first chunk
    with vertices gives the CRS, the up direction and the class names.
    """
    path = as_path(path)
    write = _WRITERS[format_of(path)]
    with_vertices = _checked(chunks)
    with needing_room(path), replacing(path) as partial:
        try:
            write(partial, *_peek(with_vertices))
        except InputError as error:
            raise InputError(f"{path}: {error}") from error


def _peek(chunks: Iterator[Mesh]) -> tuple[Mesh, Iterator[Mesh]]:
    """What describes the mesh, and all its chunks. Neither keeps the first one alive."""
    held = [next(chunks)]
    colors = None if held[0].image_colors is None else np.empty((0, 3), np.uint8)
    about = replace(
        Mesh.empty(),
        image_colors=colors,
        crs=held[0].crs,
        up=held[0].up,
        class_names=held[0].class_names,
    )
    if about.crs is not None:
        metric_crs(about.crs)

    def again() -> Iterator[Mesh]:
        yield held.pop()
        yield from chunks

    return about, again()


def _checked(chunks: Iterable[Mesh]) -> Iterator[Mesh]:
    """At least one chunk. The first has vertices, unless none has."""
    count, colored, chunk = 0, False, Mesh.empty()
    for chunk in chunks:
        if not count:
            colored = chunk.image_colors is not None
        count += len(chunk.vertices)
        if count > MOST_VERTICES:
            raise InputError(f"32-bit indices allow at most {MOST_VERTICES:,} vertices")
        if len(chunk.faces) and not 0 <= chunk.faces.min() <= chunk.faces.max() < count:
            raise InputError(f"a face refers to a vertex that is not among the {count:,} so far")
        if not np.isfinite(chunk.vertices).all():
            raise InputError("some vertices are NaN or infinite")
        if colored != (chunk.image_colors is not None):
            if len(chunk.vertices):
                raise InputError("either all chunks or none must have image colours")
            chunk = replace(chunk, image_colors=chunk.class_colors if colored else None)
        if count:
            yield chunk
    if not count:
        yield chunk
