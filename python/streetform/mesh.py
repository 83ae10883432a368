"""A labelled triangle mesh."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from streetform.errors import InputError
from streetform.io.ply import write_ply
from streetform.validation import as_path


@dataclass(frozen=True, eq=False)
class Mesh:
    """Every array but `faces` has one row per vertex."""

    vertices: NDArray[np.float64]
    """(V, 3) in the world's frame, metres."""
    faces: NDArray[np.int32]
    """(F, 3), counter-clockwise seen from outside."""
    labels: NDArray[np.int32]
    """The input's own class ids."""
    confidence: NDArray[np.float32]
    """0 to 1: how firmly the evidence backs the label. It ranks; it is not a probability."""
    observed: NDArray[np.bool_]
    """True where a sensor measured this side of the surface; False where it is inferred."""
    class_colors: NDArray[np.uint8]
    """(V, 3) RGB."""
    image_colors: NDArray[np.uint8] | None
    """(V, 3) RGB; the class colour where no image saw the vertex. None without any image."""
    crs: str | None = None
    """The world's coordinate reference system, if it is known."""

    def save(self, path: str | Path) -> None:
        """Write a binary PLY file, atomically."""
        path = as_path(path)
        if path.suffix.lower() != ".ply":
            raise InputError(f"{path}: meshes are written as PLY, so the name must end in .ply")
        columns = dict(zip("xyz", self.vertices.T, strict=True))
        properties = {
            **columns,
            **dict(zip(("red", "green", "blue"), self.class_colors.T, strict=True)),
            "label": self.labels,
            "confidence": self.confidence,
            "observed": self.observed.view(np.uint8),
        }
        if self.image_colors is not None:
            names = ("image_red", "image_green", "image_blue")
            properties |= dict(zip(names, self.image_colors.T, strict=True))
        write_ply(path, properties, self.faces)

    def __repr__(self) -> str:
        return f"Mesh({len(self.vertices):,} vertices, {len(self.faces):,} faces)"
