"""Decodes one file of depth, of class evidence or of a mask."""

import re
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np
from numpy.typing import NDArray

from streetform.classes import ClassSet
from streetform.errors import InputError
from streetform.io.file_errors import readable
from streetform.io.images import MOST_PIXELS, open_image, refuse_large
from streetform.io.labels.images import read_frame_labels

MOST_DEPTH_PIXELS = 32_000_000
MOST_SCORES = 500_000_000

_SATURATED = 65535
_COLMAP_HEADER = re.compile(rb"(\d{1,9})&(\d{1,9})&(\d{1,9})&")
_ROUNDING = 1.01  # of probabilities in half precision


def read_depth(path: Path, integer_units: float, float_units: float) -> NDArray[np.float32]:
    """(H, W) in metres, from a file of integers or floats with so many units per metre."""
    if path.suffix.lower() == ".npy":
        values = _map_array(path, MOST_DEPTH_PIXELS)
    elif path.suffix.lower() == ".bin":
        values = _read_colmap_map(path)
    elif path.suffix.lower() == ".exr":
        raise InputError(f"{path}: OpenEXR is not read; save depth as .npy or float TIFF")
    else:
        with open_image(path, MOST_DEPTH_PIXELS) as image:
            if not image.mode.startswith(("I", "F")):
                raise InputError(
                    f"{path}: depth must be 16-bit grey or floats, but has mode {image.mode}"
                )
            values = np.asarray(image)
    if values.ndim != 2 or values.size == 0 or values.itemsize == 1:
        raise InputError(
            f"{path}: depth must be (H, W) and 16-bit or floats, but is {values.dtype} of shape "
            f"{values.shape}"
        )
    with np.errstate(all="ignore"):
        depth = np.array(values, np.float32, order="C")
        depth /= np.float32(float_units if values.dtype.kind == "f" else integer_units)
        depth[(values == _SATURATED) | ~np.isfinite(depth)] = 0
    return depth


def read_evidence(path: Path, classes: ClassSet | None) -> tuple[str, NDArray[Any]]:
    """The argument of `DepthFrame` that the file fills, and its array."""
    if path.suffix.lower() != ".npy":
        return "labels", read_frame_labels(path, classes)
    values = np.array(_map_array(path, MOST_SCORES))
    if values.ndim == 2 and values.size and (values.dtype.kind != "f" or _are_whole(values)):
        return "labels", values.astype(np.int64)
    if values.ndim != 3 or values.size == 0 or values.dtype.kind != "f":
        raise InputError(
            f"{path}: must be integer ids (H, W) or float scores (H, W, K), but is {values.dtype} "
            f"of shape {values.shape}"
        )
    if values.min() < 0:
        return "logits", values
    if values.max() > _ROUNDING:
        raise InputError(
            f"{path}: has scores above 1 and none below 0; divide probabilities by their sum, or "
            "subtract the largest from logits"
        )
    return "probabilities", values


def read_mask(path: Path) -> NDArray[np.bool_]:
    """(H, W): where the image is not black. A JPEG's ringing counts as black."""
    with open_image(path, MOST_PIXELS) as image:
        return np.asarray(image.convert("L")) > (127 if image.format == "JPEG" else 0)


def _are_whole(values: NDArray[Any]) -> bool:
    return bool((np.abs(values) < 2.0**15).all() and (values == np.rint(values)).all())


def _map_array(path: Path, most: int) -> NDArray[Any]:
    """A .npy file's numbers, not yet read, and without a last axis of length 1."""
    try:
        with np.errstate(over="ignore"):
            values: NDArray[Any] = np.lib.format.open_memmap(path, "r")
    except (OSError, ValueError, TypeError, OverflowError, SyntaxError, TokenError) as error:
        raise InputError(f"{path}: cannot be read as a NumPy array ({error})") from error
    if values.dtype.kind not in "iuf":
        raise InputError(f"{path}: must hold numbers, but has dtype {values.dtype}")
    if values.size > most:
        raise InputError(f"{path}: has shape {values.shape}, more than {most:,} values; shrink it")
    return values[..., 0] if values.shape[2:] == (1,) else values


def _read_colmap_map(path: Path) -> NDArray[np.float32]:
    """The header is "width&height&channels&"; then come little-endian floats row by row."""
    with readable(path):
        with path.open("rb") as stream:
            header = _COLMAP_HEADER.match(stream.read(32))
        if header is None or int(header[3]) != 1:
            raise InputError(
                f"{path}: does not start as a COLMAP depth map does, 'width&height&1&'"
            )
        width, height = int(header[1]), int(header[2])
        refuse_large(path, width, height, MOST_DEPTH_PIXELS)
        if (size := path.stat().st_size - header.end()) != 4 * width * height:
            raise InputError(
                f"{path}: has {size:,} bytes of depth, but {width} by {height} pixels need "
                f"{4 * width * height:,}; is it truncated?"
            )
        return np.fromfile(path, "<f4", offset=header.end()).reshape(height, width)
