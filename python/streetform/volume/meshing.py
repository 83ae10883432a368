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
    """A tile's mesh, whole in itself. The arrays up to `image_colors` are those of a `Mesh`."""

    vertices: NDArray[np.float64]
    faces: NDArray[np.int32]
    labels: NDArray[np.int32]
    confidence: NDArray[np.float32]
    observed: NDArray[np.bool_]
    class_colors: NDArray[np.uint8]
    image_colors: NDArray[np.uint8]
    lent: NDArray[np.int32]
    """(N, 5): vertices that other tiles may borrow: the edge's lower voxel, its axis, the index."""
    borrowed: NDArray[np.int32]
    """The same for the last vertices, which belong to other tiles."""
    borrowing: NDArray[np.int64]
    """The places in the flattened `faces` that name those."""

    @property
    def owned(self) -> int:
        return len(self.vertices) - len(self.borrowed)


class Style(NamedTuple):
    """How voxels and labels appear in the mesh."""

    world_from_voxels: NDArray[np.float64]
    """(3, 4)."""
    ids: NDArray[np.int32]
    palette: NDArray[np.uint8]
    has_image_colors: bool


def welded_pieces(
    tiles: Tiles, style: Style, only: int | None, runner: Runner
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
        partial(_mesh, tiles.near(tiles.tiling.window(tile)), tile, style, only, runner.budget)
        for tile in order
    ]
    sizes = [solved.get(tile, 0) for tile in order]
    welder = _Welder(tiles.tiling, wanted)
    pieces = runner.map("meshing", tasks, sizes, result_bytes=_PIECE_BYTES * max(sizes, default=0))
    for tile, piece in zip(order, pieces, strict=True):
        yield piece, welder.faces(tile, piece)


def _mesh(tiles: Tiles, tile: Tile, style: Style, only: int | None, budget: Budget) -> Piece:
    core = tiles.tiling.core(tile)
    window, largest = core.grown(_MARGIN), max(entry.voxels for entry in tiles.entries.values())
    with budget.reserved(_WORKING_BYTES * largest, watch):
        parts = [(part.bricks, part.labels, part.shares) for part in tiles.near(window).each()]
        measured = tiles.measured(window, at_least=True)
        voxels, sums = measured.measured_voxels, measured.measurements
        return Piece(*_core.surface(parts, voxels, sums, *style, only, core, window, watch))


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
        lenders = [other for i, j in _STEPS if (other := (x + i, y + j)) in self._lent]
        lent = np.vstack([np.empty((0, 5), np.int64), *(self._lent[other] for other in lenders)])
        keys = _keys(lent, corner)
        order = np.argsort(keys)
        numbers = lent[order[np.searchsorted(keys, _keys(piece.borrowed, corner), sorter=order)], 4]
        faces = piece.faces + np.int32(self._count) if self._count else piece.faces
        faces.put(piece.borrowing, numbers[piece.faces.take(piece.borrowing) - piece.owned])

        self._lent[tile] = piece.lent + np.array([0, 0, 0, 0, self._count])
        self._waiting.remove(tile)
        for a, b in (tile, *lenders):
            if not any((a - i, b - j) in self._waiting for i, j in _STEPS):
                del self._lent[a, b]
        self._count += piece.owned
        return faces


def _keys(edges: NDArray[Any], corner: tuple[int, ...]) -> NDArray[np.int64]:
    """One number for each edge within two tiles' length from `corner`."""
    x, y, z, axis = edges[:, :4].astype(np.int64).T
    return np.asarray(((z * 4 + axis) << 30) + ((x - corner[0]) << 15) + (y - corner[1]))
