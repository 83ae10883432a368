"""Where the pixels of a pinhole image look, and which pixels of a resized one they meet."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

_ASPECT_TOLERANCE = 0.05


def same_aspect(shape: tuple[int, ...], original: tuple[int, ...]) -> bool:
    """Whether an image of `shape` could be `original` resized."""
    # Resizing rounds each side, which alone moves the ratio of a small image.
    rounding = 0.5 / shape[0] + 0.5 / shape[1]
    change = np.log(shape[0] * original[1] / (shape[1] * original[0]))
    return bool(abs(change) <= _ASPECT_TOLERANCE + rounding)


@lru_cache(maxsize=4)
def pixel_directions(
    shape: tuple[int, int], intrinsics: bytes
) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """x / z and y / z for each pixel, from the bytes of a 3x3 matrix of doubles."""
    fx, skew, cx, _, fy, cy = np.frombuffer(intrinsics)[:6]
    y = (np.arange(shape[0]) - cy) / fy
    x = ((np.arange(shape[1]) - cx) / fx).astype(np.float32)
    shift = (skew / fx * y).astype(np.float32)
    return (x - shift[:, None]).ravel(), np.repeat(y.astype(np.float32), shape[1])


@lru_cache(maxsize=4)
def nearest_pixels(source: tuple[int, int], target: tuple[int, int]) -> NDArray[np.intp]:
    """The flat index of the source pixel under each target pixel's centre."""
    rows, columns = (
        (2 * np.arange(new) + 1) * old // (2 * new) for old, new in zip(source, target, strict=True)
    )
    return np.asarray(rows[:, None] * source[1] + columns, np.intp).ravel()
