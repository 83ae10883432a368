"""The third stage: each tile meshes its part of the labels, and the parts are welded.

A tile reads its neighbours' labels, so both sides of a border find the same vertices there. Each
vertex belongs to one tile, and the tiles before it in x and y borrow it.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from streetform import _core
from streetform.errors import InputError
from streetform.memory import Budget
from streetform.tasks import Runner, watch
from streetform.volume.tiles import Tiles
from streetform.volume.tiling import Tile, Tiling

_MARGIN = 16  # voxels; smoothing hardly carries further
_PIECE_BYTES, _WORKING_BYTES = 10, 40  # for each voxel
_STEPS = ((0, 1), (1, 0), (1, 1))


class Piece(NamedTuple):
    """A tile's mesh, whole in itself. The vertices from `owned` on are borrowed."""

    vertices: NDArray[np.float64]
    """In voxels."""
    faces: NDArray[np.int32]
    labels: NDArray[np.uint8]
    confidence: NDArray[np.float32]
    observed: NDArray[np.uint8]
    colors: NDArray[np.uint8]
    edges: NDArray[np.int32]
    """(V, 4): a vertex is known by the lower voxel of the edge that it lies on, and its axis."""
    owned: int


def welded_pieces(
    tiles: Tiles, palette: NDArray[np.uint8], only: int | None, runner: Runner
) -> Iterator[tuple[Piece, NDArray[np.int32]]]:
    """Each piece, with its faces as indices into the owned vertices of all pieces so far."""
    solved = {tile: entry.voxels for tile, entry in tiles.entries.items() if entry.voxels}
    wanted = set(solved)
    if only is not None:  # A closed mesh also lies just outside the region.
        wanted |= {(x - i, y - j) for (x, y), (i, j) in product(solved, _STEPS)}
    order = sorted(wanted, reverse=True)
    if runner.client is not None:
        tiles.shelf.spill()
    tasks = [
        partial(_mesh, tiles.near(tiles.tiling.window(tile)), tile, palette, only, runner.budget)
        for tile in order
    ]
    sizes = [solved.get(tile, 0) for tile in order]
    welder = _Welder(tiles.tiling, wanted)
    pieces = runner.map("meshing", tasks, sizes, result_bytes=_PIECE_BYTES * max(sizes, default=0))
    for tile, piece in zip(order, pieces, strict=True):
        yield piece, welder.faces(tile, piece)


def _mesh(
    tiles: Tiles, tile: Tile, palette: NDArray[np.uint8], only: int | None, budget: Budget
) -> Piece:
    core = tiles.tiling.core(tile)
    window, largest = core.grown(_MARGIN), max(entry.voxels for entry in tiles.entries.values())
    with budget.reserved(_WORKING_BYTES * largest, watch):
        labelled, measured = tiles.labelled(window), tiles.measured(window)
        if labelled.labels.max(initial=0) >= len(palette):
            raise InputError(f"{tiles.shelf.folder}: is damaged: it has more labels than classes")
        arrays = labelled.labels, labelled.shares, measured.measured_voxels, measured.measurements
        return Piece(*_core.Grid(labelled.bricks).surface(*arrays, palette, only, core, watch))


class _Welder:
    """Numbers the vertices of tiles that come in descending order."""

    def __init__(self, tiling: Tiling, tiles: set[Tile]) -> None:
        self._tiling, self._waiting, self._count = tiling, set(tiles), 0
        self._lent: dict[Tile, NDArray[np.int64]] = {}  # rows of an edge and its vertex's number

    def faces(self, tile: Tile, piece: Piece) -> NDArray[np.int32]:
        if self._count + piece.owned > np.iinfo(np.int32).max:
            raise InputError("the mesh has over 2 billion vertices; use larger voxels")
        x, y = tile
        corner = self._tiling.core(tile)[:2]
        numbers = np.arange(self._count, self._count + len(piece.vertices), dtype=np.int32)
        lenders = [other for i, j in _STEPS if (other := (x + i, y + j)) in self._lent]
        lent = np.vstack([np.empty((0, 5), np.int64), *(self._lent[other] for other in lenders)])
        keys = _keys(lent, corner)
        order = np.argsort(keys)
        places = np.searchsorted(keys, _keys(piece.edges[piece.owned :], corner), sorter=order)
        numbers[piece.owned :] = lent[order[places], 4]

        own = piece.edges[: piece.owned]
        rim = np.flatnonzero((own[:, 0] == corner[0]) | (own[:, 1] == corner[1]))
        self._lent[tile] = np.column_stack([own[rim], numbers[rim]]).astype(np.int64)
        self._waiting.remove(tile)
        for a, b in (tile, *lenders):
            if not any((a - i, b - j) in self._waiting for i, j in _STEPS):
                del self._lent[a, b]
        self._count += piece.owned
        return numbers.take(piece.faces)


def _keys(edges: NDArray[Any], corner: tuple[int, ...]) -> NDArray[np.int64]:
    """One number for each edge within two tiles' length from `corner`."""
    x, y, z, axis = edges[:, :4].astype(np.int64).T
    return np.asarray(((z * 4 + axis) << 30) + ((x - corner[0]) << 15) + (y - corner[1]))
