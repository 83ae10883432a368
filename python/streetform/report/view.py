"""The mesh that a report shows: any number of pieces, simplified to a bounded size."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from streetform import _core
from streetform.classes import ClassSet
from streetform.errors import InputError
from streetform.mesh import Mesh
from streetform.settings import Settings

_GROUPS = 256
_FEWEST_TRIANGLES = 1000  # However wide the cells, a few meet at the origin.
_FINE_DOUBLINGS = 5  # From cells that only weld vertices to cells of two voxels.
_SLENDER_KINDS = ("object", "thin")


class Simplified(NamedTuple):
    """In the grid's frame, which has z up."""

    vertices: NDArray[np.float64]
    image_colors: NDArray[np.uint8]
    """(V, 3); the class colour where no image saw the vertex."""
    faces: NDArray[np.int32]
    """In the order of their groups. They have no front or back."""
    groups: NDArray[np.uint8]
    """For each face: twice its label, plus 1 if it is observed."""


class MeshView:
    """Merges the vertices in each cell of a grid, and doubles the cells to stay within `budget`.

    Objects and thin classes get cells of half the side, so that poles and cars keep a shape.
    """

    def __init__(self, settings: Settings, classes: ClassSet, budget: int = 450_000) -> None:
        if budget < _FEWEST_TRIANGLES:
            raise InputError(f"a view needs a budget of at least {_FEWEST_TRIANGLES} triangles")
        self.triangles = 0
        """In all the pieces, as they were given."""
        self.has_image_colors = False
        self._voxel_size, self._ids, self._budget = settings.voxel_size, classes.ids, budget
        slender = np.zeros((_GROUPS // 2, 2), bool)
        slender[1 : len(self._ids)].T[:] = [c.kind in _SLENDER_KINDS for c in classes.classes]
        self._clusters = _core.Clusters(
            settings.grid_from_world().tolist(),
            settings.voxel_size * 2 ** (1 - _FINE_DOUBLINGS),
            slender.ravel().tolist(),
        )

    def add(self, piece: Mesh) -> None:
        """Pieces join where their vertices coincide."""
        order = np.argsort(self._ids).astype(np.uint8)
        labels = order.take(np.searchsorted(self._ids[order], piece.labels), mode="clip")
        if (self._ids.take(labels) != piece.labels).any():
            raise InputError("the mesh has a label that is not in the view's class set")
        # Cells at which the piece alone is bound to be too large are not tried.
        while len(piece.faces) > self._budget * max(1, (self.cell / self._voxel_size) ** 2):
            self._coarsen()
        colors = piece.class_colors if piece.image_colors is None else piece.image_colors
        self._clusters.add(piece.vertices, 2 * labels + piece.observed, colors, piece.faces)
        self.triangles += len(piece.faces)
        self.has_image_colors |= piece.image_colors is not None
        while self._clusters.size > self._budget:
            self._coarsen()

    @property
    def cell(self) -> float:
        """The side of a cell, in metres."""
        return self._clusters.side

    @property
    def is_simplified(self) -> bool:
        return self.cell > self._voxel_size

    @property
    def areas(self) -> NDArray[np.float64]:
        """(L, 2): each label's inferred and observed square metres, before simplification."""
        return np.reshape(self._clusters.areas, (-1, 2))[: len(self._ids)]

    def simplified(self) -> Simplified:
        return Simplified(*self._clusters.result())

    def _coarsen(self) -> None:
        self._clusters.coarsen(1 if self.is_simplified else _FINE_DOUBLINGS)
