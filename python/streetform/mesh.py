"""A labelled triangle mesh."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from matplotlib.axes import Axes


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
    up: tuple[float, float, float] = (0.0, 0.0, 1.0)
    """The direction opposite to gravity."""
    class_names: Mapping[int, str] = field(default_factory=dict)
    """By class id."""

    @classmethod
    def empty(cls) -> Mesh:
        return cls(
            np.empty((0, 3)),
            np.empty((0, 3), np.int32),
            np.empty(0, np.int32),
            np.empty(0, np.float32),
            np.empty(0, np.bool_),
            np.empty((0, 3), np.uint8),
            None,
        )

    @classmethod
    def joined(cls, chunks: Sequence[Mesh]) -> Mesh:
        """From chunks whose faces index the vertices of all of them."""
        if len(chunks) < 2:
            return chunks[0] if chunks else cls.empty()
        arrays: dict[str, Any] = {
            name: np.concatenate([getattr(chunk, name) for chunk in chunks])
            for name in chunks[0]._arrays()
        }
        return replace(chunks[0], **arrays)

    def chunk(self, count: int, faces: NDArray[np.int32]) -> Mesh:
        """The first `count` vertices, with other faces."""
        arrays: dict[str, Any] = {name: array[:count] for name, array in self._arrays().items()}
        arrays["faces"] = faces
        return replace(self, **arrays)

    def save(self, path: str | Path) -> None:
        """Write a .ply, .glb or .obj mesh, or its vertices as .las or .laz points, atomically."""
        from streetform.io.meshes import write_mesh

        write_mesh(path, [self])

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw it with matplotlib, with a legend of its classes."""
        from streetform.report.plots import plot_mesh

        return plot_mesh(self, ax)

    def description(self) -> dict[str, object]:
        """All but the arrays, ready for JSON."""
        names = {str(id_): name for id_, name in self.class_names.items()}
        return {"crs": self.crs, "up": list(map(float, self.up)), "classes": names}

    def _arrays(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if isinstance(value, np.ndarray)}

    def __repr__(self) -> str:
        return f"Mesh({len(self.vertices):,} vertices, {len(self.faces):,} faces)"
