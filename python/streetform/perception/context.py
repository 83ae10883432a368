"""Features of what surrounds a cell, from maps (F, rows, columns) of what is in each cell."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage, sparse
from scipy.sparse.csgraph import dijkstra

Maps = NDArray[Any]


def box(maps: Maps, size: int) -> Maps:
    return np.asarray(ndimage.uniform_filter(maps, (1, size, size), mode="reflect"))


def neighbours(maps: Maps, offset: int) -> list[Maps]:
    """How the maps differ above, below, to the left and to the right."""
    padded = np.pad(maps, ((0, 0), (offset, offset), (offset, offset)), mode="edge")
    rows, columns = maps.shape[1:]
    corners = ((0, offset), (2 * offset, offset), (offset, 0), (offset, 2 * offset))
    return [padded[:, y : y + rows, x : x + columns] - maps for y, x in corners]


def along_lines(maps: Maps) -> list[Maps]:
    """Means above, below and beside; contrasts to the row's middle and to the ground ahead."""
    above = _running_mean(maps, 1)
    below = _running_mean(maps[:, ::-1], 1)[:, ::-1]
    beside = np.broadcast_to(maps.mean(axis=2, keepdims=True), maps.shape)
    middle = maps[..., _middle(maps.shape[2])].mean(axis=2, keepdims=True)
    return [above, below, beside, maps - middle, maps - _ahead(maps)]


def on_the_way(edges: Maps, color: Maps) -> list[Maps]:
    """What lies between the ground ahead and a cell. A kerb there is all that marks a pavement."""
    near, tone = box(edges, 3), box(color, 3)
    tint = np.abs(color[1:] - _ahead(color[1:])).sum(axis=0)
    return [
        near,
        _outwards(near, np.maximum.accumulate),
        _outwards(near, _running_mean),
        _outwards(tone, _running_mean) - tone,
        _outwards(tone, np.minimum.accumulate) - tone,
        np.maximum.accumulate(near[:, ::-1], axis=1)[:, ::-1],
        np.stack([_cheapest_path(np.maximum(cost, 0)) for cost in (*edges[1:], tint)]),
    ]


def _middle(columns: int) -> slice:
    return slice(columns * 2 // 5, columns - columns * 2 // 5)


def _ahead(maps: Maps) -> Maps:
    """The typical value at the bottom, in the middle."""
    patch = maps[:, maps.shape[1] * 4 // 5 :, _middle(maps.shape[2])]
    return np.asarray(np.median(patch, axis=(1, 2), keepdims=True))


def _running_mean(maps: Maps, axis: int) -> Maps:
    return np.asarray(maps.cumsum(axis) / np.ones_like(maps[:1]).cumsum(axis))


def _outwards(maps: Maps, accumulate: Callable[[Maps, int], Maps]) -> Maps:
    """Accumulates along each row, from the middle to both ends."""
    left, right = np.split(maps, [maps.shape[2] // 2], axis=2)
    return np.concatenate([accumulate(left[..., ::-1], 2)[..., ::-1], accumulate(right, 2)], axis=2)


def _cheapest_path(costs: Maps) -> Maps:
    """The least sum of `costs` (rows, columns) on a path from the bottom middle to each cell."""
    rows, columns = costs.shape
    cells = np.arange(costs.size, dtype=np.int32).reshape(rows, columns)
    first = np.concatenate([cells[:, 1:], cells[1:]], axis=None)
    second = np.concatenate([cells[:, :-1], cells[:-1]], axis=None)
    steps = costs.take(first) + costs.take(second) + 1e-6  # zero would mean no step
    graph = sparse.csr_array((steps, (first, second)), shape=(costs.size, costs.size))
    starts = cells[rows * 9 // 10 :, _middle(columns)].ravel()
    lengths = dijkstra(graph, directed=False, indices=starts, min_only=True)
    return np.asarray(lengths).reshape(rows, columns)
