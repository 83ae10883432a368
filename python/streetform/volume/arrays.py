"""The sparse arrays of a volume. docs/formats.md describes them.

Coordinates count voxels or bricks from the grid's origin, with z up.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, fields
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from streetform import _core
from streetform.errors import InputError
from streetform.io.storage.shelf import Shelf
from streetform.volume.tiling import Window

SIDE = _core.BRICK_SIDE
"""Voxels along each side of a brick."""

_VOXELS = SIDE**3
_FORMS: dict[str, tuple[int, Any]] = {
    "bricks": (3, np.int32),
    "labels": (_VOXELS, np.uint8),
    "shares": (_VOXELS, np.uint8),
    "observed": (_VOXELS, np.uint8),
    "measured_voxels": (3, np.int32),
    "measurements": (_core.MEASUREMENT_FLOATS, np.float32),
    "crossed_bricks": (3, np.int32),
    "passes": (_VOXELS, np.uint16),
}


@dataclass(frozen=True, eq=False)
class _Rows:
    """Arrays with a row for each of the coordinates in the first."""

    CUBE: ClassVar[int] = SIDE
    """The side in voxels of what a row stands for."""

    @classmethod
    def read(cls, shelf: Shelf, record: str) -> Self:
        arrays = {field.name: shelf.get(record, field.name) for field in fields(cls)}
        count = len(next(iter(arrays.values())))
        for name, array in arrays.items():
            if (array.shape, array.dtype) != ((count, _FORMS[name][0]), _FORMS[name][1]):
                raise InputError(f"{shelf.folder}: is damaged: {name} has the wrong shape or type")
        return cls(**arrays)

    @classmethod
    def joined(cls, parts: Iterable[Self]) -> Self:
        parts = list(parts)
        if len(parts) == 1:
            return parts[0]
        empty = {f.name: np.empty((0, _FORMS[f.name][0]), _FORMS[f.name][1]) for f in fields(cls)}
        return cls(**{k: np.vstack([v, *(vars(p)[k] for p in parts)]) for k, v in empty.items()})

    @property
    def coords(self) -> NDArray[np.int32]:
        return next(iter(vars(self).values()))  # type: ignore[no-any-return]

    def within(self, window: Window) -> Self:
        rows = window.rows(self.coords, self.CUBE)
        return self if len(rows) == len(self.coords) else self.take(rows)

    def take(self, rows: NDArray[np.intp]) -> Self:
        arrays: dict[str, Any] = {name: a.take(rows, axis=0) for name, a in vars(self).items()}
        return type(self)(**arrays)


@dataclass(frozen=True, eq=False)
class Labelled(_Rows):
    """The solved voxels."""

    bricks: NDArray[np.int32]
    """(B, 3), in lexicographic order."""
    labels: NDArray[np.uint8]
    """(B, 64): indices into the class set's names."""
    shares: NDArray[np.uint8]
    """(B, 64): each label's share of its voxel, out of 255."""
    observed: NDArray[np.uint8]
    """(B, 64): 1 where a ray crossed the voxel or ended in it."""

    def solid_voxels(self) -> NDArray[np.int64]:
        brick, *offset = np.nonzero(self.labels.reshape(-1, SIDE, SIDE, SIDE))
        return SIDE * self.bricks[brick].astype(np.int64) + np.column_stack(offset)


@dataclass(frozen=True, eq=False)
class Measured(_Rows):
    """Where rays ended."""

    CUBE: ClassVar[int] = 1

    measured_voxels: NDArray[np.int32]
    """(M, 3): the voxels that points fell in."""
    measurements: NDArray[np.float32]
    """(M, 26): the sums that place, colour and label the surface."""

    @property
    def frames(self) -> NDArray[np.float32]:
        """How many hit each voxel, each counting by its confidence."""
        return self.measurements[:, 0]

    @property
    def is_colored(self) -> bool:
        return bool(self.measurements[:, 17].any())

    def mean_points(self) -> NDArray[np.float64]:
        """(M, 3), in voxels."""
        offsets = self.measurements[:, 2:5] / self.measurements[:, 1:2]
        return np.asarray(self.measured_voxels + offsets)

    def best_votes(self) -> NDArray[np.uint8]:
        """The label with the most votes in each voxel; 0 without any."""
        votes, labels = self.measurements[:, 18:22], self.measurements[:, 22:26]
        return np.asarray(labels[np.arange(len(votes)), votes.argmax(axis=1)], np.uint8)


@dataclass(frozen=True, eq=False)
class Crossed(_Rows):
    """Where rays passed."""

    crossed_bricks: NDArray[np.int32]
    """(P, 3)."""
    passes: NDArray[np.uint16]
    """(P, 64): how many frames saw through each voxel."""


def evidence_arrays(evidence: _core.Evidence) -> tuple[Measured, Crossed]:
    voxels, measurements, bricks, passes = evidence.arrays()
    return Measured(voxels, measurements), Crossed(bricks, passes)


def merge_into(evidence: _core.Evidence, measured: Measured, crossed: Crossed) -> None:
    evidence.merge(
        measured.measured_voxels, measured.measurements, crossed.crossed_bricks, crossed.passes
    )
