"""A reconstructed scene."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from streetform import _core
from streetform.classes import ClassSet
from streetform.errors import InputError
from streetform.mesh import Mesh
from streetform.motion import Motion
from streetform.prior import SurfacePrior
from streetform.prior_file import Surface
from streetform.progress import Progress, require_callback, silent
from streetform.settings import Settings
from streetform.summary import Summary
from streetform.validation import as_numbers, as_path
from streetform.volume.arrays import Volume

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
    volume: Volume
    motion: Motion = field(default_factory=Motion)
    convergence: NDArray[np.float64] = field(default_factory=lambda: np.empty((0, 2)))
    """(N, 2): the solver's energy after so many steps at full resolution."""

    def mesh(self, only: str | None = None, *, progress: Progress = silent) -> Mesh:
        """The surface between free space and all solids; or the closed surface of one class."""
        require_callback(progress)
        names = self.classes.names
        if only is not None and only not in names[1:]:
            raise InputError(f"{only!r} is not one of the classes {list(names[1:])}")
        volume, palette = self.volume, self.classes.colors
        vertices, faces, labels, confidence, observed, colors, colored = self._grid.surface(
            volume.labels,
            volume.shares,
            volume.measured_voxels,
            volume.measurements,
            palette,
            None if only is None else names.index(only),
            partial(progress, "meshing"),
        )
        return Mesh(
            vertices @ self._world_from_voxels.T,
            faces,
            self.classes.ids.take(labels),
            confidence,
            observed.view(np.bool_),
            palette.take(labels, axis=0),
            colors if colored else None,
            self.settings.crs,
            self.settings.up,
            dict(zip(self.classes.ids[1:].tolist(), names[1:], strict=True)),
        )

    def query(self, points: ArrayLike) -> Voxels:
        """The voxels that hold the points, (..., 3)."""
        positions = np.asarray(as_numbers(points, "points"), np.float64)
        if positions.shape[-1:] != (3,):
            raise InputError(f"points must have the shape (..., 3), but have {positions.shape}")
        if not np.isfinite(positions).all():
            raise InputError("points must be finite, but some are NaN or infinite")
        voxels = np.floor(positions @ self.settings.grid_from_world().T / self.settings.voxel_size)
        limit = np.iinfo(np.int32).max
        places = self._grid.locate(voxels.clip(-limit, limit).reshape(-1, 3).astype(np.int32))
        places = places.reshape(positions.shape[:-1])
        inside, volume = places >= 0, self.volume
        return Voxels(
            np.where(inside, self.classes.ids[volume.labels.take(places)], np.int32(OUTSIDE)),
            np.divide(inside * volume.shares.take(places), 255, dtype=np.float32),
            inside & (volume.observed.take(places) > 0),
        )

    def solid_voxels(self) -> tuple[NDArray[np.float64], Voxels]:
        """The centres, (N, 3), of all voxels that are not free, and what they hold."""
        centres = (self.volume.solid_voxels() + 0.5) @ self._world_from_voxels.T
        return centres, self.query(centres)

    def to_array(self) -> tuple[NDArray[np.int32], NDArray[np.float64]]:
        """The labels of the region's bounding box, (X, Y, Z), and the 4 x 4 `world_from_index`.

        That matrix takes an index (i, j, k, 1) to the centre of its voxel.
        """
        labels, corner = self.volume.dense(self.classes.ids, OUTSIDE)
        world_from_index = np.eye(4)
        world_from_index[:3] = self._world_from_voxels @ np.column_stack([np.eye(3), corner + 0.5])
        return labels, world_from_index

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the surface with matplotlib, with a legend of its classes."""
        from streetform.report.plots import plot_model

        return plot_model(self, ax)

    def save(self, path: str | Path) -> None:
        """Write a zarr folder. An earlier model there stays whole until the new one is."""
        from streetform.io.store import write_store

        description = {
            "settings": self.settings.model_dump(mode="json"),
            "classes": self.classes.model_dump(mode="json"),
            "prior": _surfaces(self.prior),
            "summary": self.summary.model_dump(mode="json"),
            "convergence": self.convergence.tolist(),
        }
        write_store(as_path(path), description, vars(self.volume) | vars(self.motion))

    def __getstate__(self) -> dict[str, object]:
        """For pickle and copy. The core's index is rebuilt when it is next needed."""
        return {name: value for name, value in vars(self).items() if name != "_grid"}

    def __repr__(self) -> str:
        return (
            f"Model({self.volume.labels.size:,} voxels of {self.settings.voxel_size:g} m, "
            f"{len(self.classes.names)} labels)"
        )

    @cached_property
    def _grid(self) -> _core.Grid:
        return _core.Grid(self.volume.bricks)

    @property
    def _world_from_voxels(self) -> NDArray[np.float64]:
        return self.settings.voxel_size * self.settings.grid_from_world().T


def load(path: str | Path) -> Model:
    """Read what `Model.save` wrote."""
    from streetform.io.store import read_store

    description, arrays = read_store(as_path(path))
    try:
        classes = ClassSet.model_validate(description["classes"])
        surfaces = map(Surface.model_validate, description["prior"])
        pairs = {(entry.between[0], entry.between[1]): entry.wulff_shape() for entry in surfaces}
        moved = vars(Motion()) if description["version"] > 1 else {}
        motion = Motion(**{name: arrays.pop(name) for name in moved})
        motion.check()
        volume = Volume(**arrays)
        volume.check(len(classes.names))
        return Model(
            Settings.model_validate(description["settings"]),
            classes,
            SurfacePrior(classes.names, pairs),
            Summary.model_validate(description["summary"]),
            volume,
            motion,
            np.array(description.get("convergence", ()), np.float64).reshape(-1, 2),
        )
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(f"{path}: is damaged: {error}") from error


def _surfaces(prior: SurfacePrior) -> list[dict[str, object]]:
    """Every pair of a prior, in the form of a class set's `[[surface]]` entries."""
    entries = (Surface.of(pair, shape) for pair, shape in prior.all_pairs().items())
    return [entry.model_dump(exclude_none=True) for entry in entries]
