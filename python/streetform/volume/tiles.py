"""A solved volume as tiles on a shelf, which are read when they are needed."""

from __future__ import annotations

import secrets
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from streetform import _core
from streetform.errors import InputError
from streetform.io.storage.shelf import Shelf
from streetform.memory import available_bytes
from streetform.volume.arrays import SIDE, Crossed, Labelled, Measured
from streetform.volume.fingerprints import Fingerprint
from streetform.volume.tiling import HALO, Tile, Tiling, Window

_LABEL_BYTES, _EVIDENCE_BYTES = 3, 8  # for each voxel, in a street
_INDEXED_TILES = 12


class Entry(NamedTuple):
    """A tile's record holds the labels of its core, and the evidence of its whole window."""

    record: str
    voxels: int
    colored: bool


def shelve(
    shelf: Shelf, record: str, parts: tuple[Labelled, Measured, Crossed], **facts: Any
) -> Entry:
    entry = Entry(record, parts[0].labels.size, parts[1].is_colored)
    arrays = {name: array for part in parts for name, array in vars(part).items()}
    shelf.put(record, arrays, {"voxels": entry.voxels, "colored": entry.colored, **facts})
    return entry


@dataclass(frozen=True, eq=False)
class Tiles:
    tiling: Tiling
    shelf: Shelf
    entries: Mapping[Tile, Entry]

    @classmethod
    def cut(
        cls,
        tiling: Tiling,
        labelled: Labelled,
        measured: Measured,
        crossed: Crossed,
        name: str | None = None,
    ) -> Tiles:
        """From a volume in one piece. A `name` must stand for its contents."""
        shelf, entries, name = Shelf(), {}, name or secrets.token_hex(16)
        for tile in sorted(tiling.touched(labelled.bricks, SIDE)):
            core, window = tiling.core(tile), tiling.window(tile)
            parts = labelled.within(core), measured.within(window), crossed.within(window)
            entries[tile] = shelve(shelf, f"tile-{Fingerprint(name, tiling, tile)}", parts)
        return cls(tiling, shelf, entries)

    @property
    def voxels(self) -> int:
        return sum(entry.voxels for entry in self.entries.values())

    @property
    def bytes(self) -> int:
        """About what it takes in memory, with its evidence; its mesh takes less."""
        overlap = (1 + 2 * HALO / self.tiling.side) ** 2
        return int((_LABEL_BYTES + _EVIDENCE_BYTES * overlap) * self.voxels)

    @property
    def records(self) -> list[str]:
        return [entry.record for entry in self.entries.values()]

    def moved_to(self, shelf: Shelf) -> Tiles:
        shelf.copy_from(self.shelf, self.records)
        return replace(self, shelf=shelf)

    def near(self, window: Window) -> Tiles:
        """Only the tiles that the window meets."""
        return replace(self, entries={tile: self.entries[tile] for tile in self._meeting(window)})

    def each(self) -> Iterator[Labelled]:
        return (Labelled.read(self.shelf, e.record) for e in self.entries.values() if e.voxels)

    def labelled(self, window: Window) -> Labelled:
        parts = [part.within(window) for part in self.near(window).each()]
        whole = Labelled.joined(parts)
        return whole.take(np.lexsort(whole.bricks.T[::-1])) if len(parts) > 1 else whole

    def measured(self, window: Window, *, at_least: bool = False) -> Measured:
        """With `at_least`, rows beyond the window may come too, where that spares a copy."""
        tiles = self._meeting(window)
        for tile in tiles:
            if window.within(self.tiling.window(tile)) == window:
                whole = Measured.read(self.shelf, self.entries[tile].record)
                return whole if at_least else whole.within(window)
        return Measured.joined(
            Measured.read(self.shelf, self.entries[tile].record).within(
                window.within(self.tiling.core(tile))
            )
            for tile in tiles
        )

    def look_up(self, voxels: NDArray[np.int32]) -> tuple[NDArray[np.bool_], NDArray[np.uint8]]:
        """Whether each voxel was solved for; and (3, N): its label, share and `observed`, or 0."""
        inside, values = np.zeros(len(voxels), bool), np.zeros((3, len(voxels)), np.uint8)
        for tile, rows in self.tiling.groups(voxels):
            if (entry := self.entries.get(tile)) and entry.voxels:
                grid, part = self._indexed(entry.record)
                places = grid.locate(voxels[rows])
                inside[rows] = places >= 0
                for row, array in enumerate((part.labels, part.shares, part.observed)):
                    values[row, rows] = array.take(places)
        return inside, values * inside

    def solid_labels(self) -> list[int]:
        """Those that occur."""
        found = (np.flatnonzero(np.bincount(part.labels.ravel())).tolist() for part in self.each())
        return sorted({label for labels in found for label in labels} - {0})

    def check(self, label_count: int) -> None:
        """Raise unless every tile's arrays have their form."""
        for record in self.records:
            Measured.read(self.shelf, record)
            Crossed.read(self.shelf, record)
            if Labelled.read(self.shelf, record).labels.max(initial=0) >= label_count:
                raise ValueError("it has more labels than classes")

    def convergence(self) -> NDArray[np.float64]:
        """(N, 2): the summed energy after so many steps. A tile that is done keeps its last."""
        curves = [self.shelf.facts(record).get("convergence") for record in self.records]
        columns = [np.transpose(curve) for curve in curves if curve]
        steps = np.unique(np.concatenate([np.empty(0), *(curve[0] for curve in columns)]))
        energies = sum((np.interp(steps, *curve) for curve in columns), np.zeros(len(steps)))
        return np.column_stack([steps, energies])

    def dense(
        self, ids: NDArray[np.int32], outside: int
    ) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
        """`ids[label]` over the bounding box, and that box's lowest voxel."""
        ends = np.vstack(
            [(part.bricks.min(axis=0), part.bricks.max(axis=0)) for part in self.each()]
        )
        low = ends.min(axis=0)
        x, y, z = (ends.max(axis=0) - low + 1).tolist()
        if (needed := x * y * z * SIDE**3 * ids.itemsize) > available_bytes():
            raise InputError(
                f"a dense array of this model needs {needed / 1e9:.1f} GB, more than is free; "
                "use query() or solid_voxels()"
            )
        box = np.full((x, SIDE, y, SIDE, z, SIDE), outside, np.int32)
        for part in self.each():
            i, j, k = (part.bricks - low).T
            box[i, :, j, :, k, :] = ids[part.labels].reshape(-1, SIDE, SIDE, SIDE)
        return box.reshape(x * SIDE, y * SIDE, z * SIDE), SIDE * low

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name != "_indexed"}

    def _meeting(self, window: Window) -> list[Tile]:
        return [tile for tile in self.tiling.overlapping(window) if tile in self.entries]

    @cached_property
    def _indexed(self) -> Any:
        shelf = self.shelf  # and not `self`, which would then outlive its last use

        @lru_cache(_INDEXED_TILES)
        def indexed(record: str) -> tuple[_core.Grid, Labelled]:
            part = Labelled.read(shelf, record)
            return _core.Grid(part.bricks), part

        return indexed
