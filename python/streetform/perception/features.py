"""Describes each cell of a grid over an image by colour, texture, position and context.

A saved classifier's trees index these features, so any change here needs a new file version.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage

CELLS = 4800
"""Every image is scaled to about this many cells, so its size changes neither time nor meaning."""
_CELL = 6  # pixels along a cell's side
_DARK = 0.1  # of the mean brightness: keeps logarithms of noise small
_BOXES = (3, 7, 17)  # in cells
_OFFSETS = {3: 2, 7: 7}  # how far off a box of each size is also looked at

Maps = NDArray[np.float32]


def grid_shape(height: int, width: int) -> tuple[int, int]:
    rows = int(np.clip(round((CELLS * height / width) ** 0.5), 1, CELLS))
    return rows, int(np.clip(round(rows * width / height), 1, CELLS))


def scaled(image: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """The image at the size at which it is described."""
    rows, columns = grid_shape(*image.shape[:2])
    size = (columns * _CELL, rows * _CELL)
    return np.asarray(Image.fromarray(image).resize(size, Image.Resampling.BICUBIC, None, 3.0))


def describe(image: NDArray[np.uint8]) -> Maps:
    """(F, rows, columns) from (H, W, 3)."""
    light, *tints = _normalised(scaled(image))
    color = np.stack([_cell_means(channel) for channel in (light, *tints)])
    texture, summary = _texture(light)
    spread = np.sqrt(np.maximum(_cell_means(light * light) - color[0] ** 2, 0))
    local = np.concatenate([color, summary])
    maps = [color, texture, summary, spread[None], _position(*color.shape[1:]), _rank(color[0])]
    for size in _BOXES:
        near = _box(local, size)
        maps += [near, color - near[:3], _box(texture, size)]
        if size in _OFFSETS:
            maps += _neighbours(near[:5], _OFFSETS[size])
    maps += _along_lines(local[:5])
    return np.concatenate(maps, dtype=np.float32)


def _normalised(image: NDArray[np.uint8]) -> list[Maps]:
    """Log brightness and two opponent colours, which a gain on any channel leaves as they are."""
    channels = image.transpose(2, 0, 1).astype(np.float32, order="C")
    channels /= np.maximum(channels.mean(axis=(1, 2), keepdims=True), np.float32(1))
    red, green, blue = np.log(channels + np.float32(_DARK))
    light = (red + 2 * green + blue) / 4
    tints = (red - blue, green - (red + blue) / 2)
    return [light, *(tint - np.median(tint[::_CELL, ::_CELL]) for tint in tints)]


def _texture(light: Maps) -> tuple[Maps, Maps]:
    """For three scales: the share of edges in each direction. Then sums over directions."""
    shares, sums = [], []
    for step in (1, 2, 6):
        padded = np.pad(_means(light, step), 1, mode="edge")
        across = padded[1:-1, 2:] - padded[1:-1, :-2]
        down = padded[2:, 1:-1] - padded[:-2, 1:-1]
        ring = padded[1:-1, 2:] + padded[1:-1, :-2] + padded[2:, 1:-1] + padded[:-2, 1:-1]
        responses = (across, down, across + down, across - down, ring - 4 * padded[1:-1, 1:-1])
        x, y, rising, falling, spots = (_means(np.abs(r), _CELL // step) for r in responses)
        total = x + y + np.float32(0.004)
        shares += [(x - y) / total, (rising - falling) / total, (rising + falling) / total]
        shares.append(spots / total)
        sums.append([np.log(total), x - y])
    return np.stack(shares), np.stack([*sums[0], *sums[1], *sums[2]])


def _means(values: Maps, side: int) -> Maps:
    return values if side == 1 else np.asarray(Image.fromarray(values).reduce(side))


def _cell_means(values: Maps) -> Maps:
    return _means(values, _CELL)


def _box(maps: Maps, size: int) -> Maps:
    return np.asarray(ndimage.uniform_filter(maps, (1, size, size), mode="reflect"))


def _position(rows: int, columns: int) -> NDArray[Any]:
    """Down and across as shares of the image, and the bearing from its centre."""
    y, x = np.mgrid[:rows, :columns] + 0.5
    bearing = np.arctan2(np.abs(x - columns / 2), y - rows / 2)
    return np.stack([y / rows, x / columns, bearing])


def _rank(light: Maps) -> NDArray[Any]:
    """The share of the image that is darker, and how far the brightest part is."""
    ordered = np.sort(light, axis=None)
    return np.stack([ordered.searchsorted(light) / light.size, ordered[-1] - light])


def _neighbours(maps: Maps, offset: int) -> list[Maps]:
    """How the maps differ above, below, to the left and to the right."""
    padded = np.pad(maps, ((0, 0), (offset, offset), (offset, offset)), mode="edge")
    rows, columns = maps.shape[1:]
    corners = ((0, offset), (2 * offset, offset), (offset, 0), (offset, 2 * offset))
    return [padded[:, y : y + rows, x : x + columns] - maps for y, x in corners]


def _along_lines(maps: Maps) -> list[NDArray[Any]]:
    """Means over all that is above, below and beside, and the contrast to the ground ahead."""
    rows, columns = maps.shape[1:]
    maps = _box(maps, 3)
    counts = np.arange(1, rows + 1, dtype=np.float32)[:, None]
    above = maps.cumsum(axis=1) / counts
    below = (maps[:, ::-1].cumsum(axis=1) / counts)[:, ::-1]
    ahead = maps[:, rows * 4 // 5 :, columns // 3 : columns - columns // 3]
    beside = np.broadcast_to(maps.mean(axis=2, keepdims=True), maps.shape)
    return [above, below, beside, maps - ahead.mean(axis=(1, 2), keepdims=True)]
