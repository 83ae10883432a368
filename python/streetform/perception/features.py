"""Describes each cell of a grid over an image by colour, texture, position and context.

A saved classifier's trees index these features, so any change here needs a new file version.
"""

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage

from streetform.perception.context import Maps, along_lines, box, neighbours, on_the_way

CELLS = 4800
"""Every image is scaled to about this many cells, so its size changes neither time nor meaning."""
_CELL = 6  # pixels along a cell's side
_DARK = 0.1  # of the mean brightness: keeps logarithms of noise small
_BOXES = (3, 7, 17)  # in cells
_OFFSETS = {3: 2, 7: 7}  # how far off a box of each size is also looked at


def grid_shape(height: int, width: int) -> tuple[int, int]:
    rows = int(np.clip(round((CELLS * height / width) ** 0.5), 1, CELLS))
    return rows, int(np.clip(round(rows * width / height), 1, CELLS))


def scaled(image: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """The image at the size at which it is described."""
    rows, columns = grid_shape(*image.shape[:2])
    size = (columns * _CELL, rows * _CELL)
    return np.asarray(Image.fromarray(image).resize(size, Image.Resampling.BICUBIC, None, 3.0))


def describe(image: NDArray[np.uint8]) -> NDArray[np.float32]:
    """(F, rows, columns) from (H, W, 3)."""
    light, *tints = _normalised(scaled(image))
    color = np.stack([_means(channel, _CELL) for channel in (light, *tints)])
    texture, summary = _texture(light)
    spread = np.sqrt(np.maximum(_means(light * light, _CELL) - color[0] ** 2, 0))
    local = np.concatenate([color, summary])
    maps = [color, texture, summary, spread[None], _position(*color.shape[1:]), _rank(color[0])]
    for size in _BOXES:
        near = box(local, size)
        maps += [near, color - near[:3], box(texture, size)]
        if size in _OFFSETS:
            maps += neighbours(near[:5], _OFFSETS[size])
    maps += along_lines(box(local[:6], 3))
    # Lines along a street slant towards the middle, so their slant changes sign there.
    slant = texture[1::4] * np.sign(np.linspace(-1, 1, color.shape[2], dtype=np.float32))
    strength = np.exp(summary[::2])
    grooves = ndimage.grey_closing(color[0], 5) - color[0]
    edges = np.stack([*(slant * strength)[:2], strength[1], grooves])
    maps += [slant, box(slant, 3), box(slant, 7), *on_the_way(edges, color)]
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


def _position(rows: int, columns: int) -> Maps:
    """Down, across and off the middle as shares of the image, and the bearing from its centre."""
    y, x = np.mgrid[:rows, :columns] + 0.5
    bearing = np.arctan2(np.abs(x - columns / 2), y - rows / 2)
    return np.stack([y / rows, x / columns, np.abs(x / columns - 0.5), bearing])


def _rank(light: Maps) -> Maps:
    """The share of the image that is darker, and how far the brightest part is."""
    ordered = np.sort(light, axis=None)
    return np.stack([ordered.searchsorted(light) / light.size, ordered[-1] - light])
