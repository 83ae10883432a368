"""A reconstructed scene."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from streetform.classes import ClassSet
from streetform.errors import InputError
from streetform.io.storage.shelf import Shelf
from streetform.memory import Budget
from streetform.mesh import Mesh
from streetform.motion import Motion
from streetform.prior import SurfacePrior
from streetform.progress import Progress, silent
from streetform.settings import Settings
from streetform.summary import Summary
from streetform.tasks import Runner
from streetform.validation import as_numbers, as_path
from streetform.volume.meshing import Style, welded_pieces
from streetform.volume.tiles import Tiles
from streetform.volume.tiling import Tiling

if TYPE_CHECKING:
    from matplotlib.axes import Axes

FREE = -1
"""The id of free space in a query's answer."""
OUTSIDE = -2
"""The id of space that was not solved for."""


class Voxels(NamedTuple):
    """What the model says of some voxels. The three arrays have one shape."""

    labels: NDArray[np.int32]
    """The input's own class ids, `FREE` or `OUTSIDE`."""
    share: NDArray[np.float32]
    """The label's share of the voxel in the solver's relaxed solution; 0 outside."""
    observed: NDArray[np.bool_]
    """Whether a ray crossed the voxel or ended in it."""


@dataclass(frozen=True, eq=False)
class Model:
    """A label for every voxel near the measurements. Positions are in the world's frame."""

    settings: Settings
    classes: ClassSet
    prior: SurfacePrior
    summary: Summary
    volume: Tiles
    motion: Motion = field(default_factory=Motion)
    frame_marks: NDArray[np.uint64] = field(default_factory=lambda: np.empty(0, np.uint64))
    """Sorted. By these, a frame that is added again is known and left out."""
    budget: Budget = field(default_factory=Budget)
    """For meshing. It is not saved."""

    @classmethod
    def empty(cls, settings: Settings, classes: ClassSet, prior: SurfacePrior) -> Model:
        return cls(
            settings, classes, prior, Summary(), Tiles(Tiling(settings.tile_size), Shelf(), {})
        )

    @property
    def convergence(self) -> NDArray[np.float64]:
        """(N, 2): the solver's energy, over all tiles, after so many steps at full resolution."""
        return self.volume.convergence()

    def mesh(self, only: str | None = None, *, progress: Progress = silent) -> Mesh:
        """The surface between free space and all solids; or the closed surface of one class."""
        return Mesh.joined(
            [chunk for _, chunk in self.mesh_tiles(only, Runner(self.budget, progress))]
        )

    def save_mesh(
        self, path: str | Path, only: str | None = None, *, progress: Progress = silent
    ) -> int:
        """Write the file that `mesh(only).save(path)` would, with only a few tiles in memory.

        Gives the number of vertices.
        """
        from streetform.io.meshes import write_mesh

        counts = []

        def chunks() -> Iterator[Mesh]:
            for _, chunk in self.mesh_tiles(only, Runner(self.budget, progress)):
                counts.append(len(chunk.vertices))
                yield chunk

        write_mesh(path, chunks())
        return sum(counts)

    def mesh_tiles(self, only: str | None, runner: Runner) -> Iterator[tuple[Mesh, Mesh]]:
        """Each tile's mesh twice: whole in itself, and as a chunk of the whole mesh.

        A chunk shares no vertex with another, and its faces index those of all chunks so far.
        """
        names = self.classes.names
        if only is not None and only not in names[1:]:
            raise InputError(f"{only!r} is not one of the classes {list(names[1:])}")
        colored = any(entry.colored for entry in self.volume.entries.values())
        label = None if only is None else names.index(only)
        style = Style(
            self.settings.world_from_voxels(), self.classes.ids, self.classes.colors, colored
        )
        for piece, faces in welded_pieces(self.volume, style, label, runner):
            mesh = Mesh(
                piece.vertices,
                piece.faces,
                piece.labels,
                piece.confidence,
                piece.observed,
                piece.class_colors,
                piece.image_colors if colored else None,
                self.settings.crs,
                self.settings.up,
                dict(zip(self.classes.ids[1:].tolist(), names[1:], strict=True)),
            )
            yield mesh, mesh.chunk(piece.owned, faces)

    def query(self, points: ArrayLike) -> Voxels:
        """The voxels that hold the points, (..., 3)."""
        positions = np.asarray(as_numbers(points, "points"), np.float64)
        if positions.shape[-1:] != (3,):
            raise InputError(f"points must have the shape (..., 3), but have {positions.shape}")
        if not np.isfinite(positions).all():
            raise InputError("points must be finite, but some are NaN or infinite")
        voxels = np.floor(self.settings.to_voxels(positions))
        limit = np.iinfo(np.int32).max
        inside, values = self.volume.look_up(
            voxels.clip(-limit, limit).reshape(-1, 3).astype(np.int32)
        )
        labels, shares, observed = values.reshape(3, *positions.shape[:-1])
        return Voxels(
            np.where(inside.reshape(labels.shape), self.classes.ids[labels], np.int32(OUTSIDE)),
            np.divide(shares, 255, dtype=np.float32),
            observed > 0,
        )

    def solid_voxels(self) -> tuple[NDArray[np.float64], Voxels]:
        """The centres, (N, 3), of all voxels that are not free, and what they hold."""
        voxels = np.vstack([part.solid_voxels() for part in self.volume.each()])
        centres = self.settings.from_voxels(voxels + 0.5)
        return centres, self.query(centres)

    def to_array(self) -> tuple[NDArray[np.int32], NDArray[np.float64]]:
        """The labels of the region's bounding box, (X, Y, Z), and the 4 x 4 `world_from_index`.

        That matrix takes an index (i, j, k, 1) to the centre of its voxel.
        """
        labels, corner = self.volume.dense(self.classes.ids, OUTSIDE)
        world_from_index = np.eye(4)
        world_from_index[:3, :3] = self.settings.world_from_voxels()[:, :3]
        world_from_index[:3, 3] = self.settings.from_voxels(corner + 0.5)
        return labels, world_from_index

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the surface with matplotlib, with a legend of its classes."""
        from streetform.report.plots import plot_model

        return plot_model(self, ax)

    def save(self, path: str | Path) -> None:
        """Write a zarr folder. An earlier model there stays whole until the new one is."""
        from streetform.io.storage.model_folder import save

        save(self, as_path(path))

    def __getstate__(self) -> dict[str, Any]:
        """For pickle and copy. The copy holds its own tiles, whatever becomes of the folder."""
        return vars(self) | {"volume": self.volume.moved_to(Shelf())}

    def __repr__(self) -> str:
        return (
            f"Model({self.volume.voxels:,} voxels of {self.settings.voxel_size:g} m, "
            f"{len(self.classes.names)} labels)"
        )
