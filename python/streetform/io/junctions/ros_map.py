"""Reads a ROS map_server map: a YAML file that names an image and places it in the world."""

import math
from pathlib import Path
from typing import Any

import numpy as np
import yaml
from numpy.typing import NDArray

from streetform.errors import InputError
from streetform.io.images import open_image
from streetform.io.text import read_text
from streetform.junction.evidence import (
    FREE_BELOW,
    MOST_CELLS,
    OCCUPIED_ABOVE,
    UNKNOWN,
    OccupancyGrid,
    states_from_probability,
)

_MOST_BYTES = 100_000
_SAVED_SHADES = (0, 205, 254)  # What map_saver writes for occupied, unknown and free.
_WHITE = 3 * 255  # Brightness is the sum of red, green and blue, which keeps their mean exact.


def read_ros_map(path: Path) -> OccupancyGrid:
    """The map that the YAML file at `path` describes."""
    keys = _read_keys(path)
    origin = keys["origin"]
    if not isinstance(origin, list) or len(origin) != 3:
        raise InputError(f"{path}: origin must be [x, y, yaw], with decimal points")
    x, y, yaw = (_number(path, "origin", value) for value in origin)
    resolution = _number(path, "resolution", keys["resolution"])
    if not isinstance(keys["image"], str):
        raise InputError(f"{path}: image must be the name of a file")
    brightness, transparent = _read_image(path.parent / keys["image"])
    cells = _state_by_brightness(path, keys, brightness)[brightness]
    cells[transparent] = UNKNOWN
    try:
        return OccupancyGrid(cells[::-1], resolution, (x, y), math.degrees(yaw))
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def _read_keys(path: Path) -> dict[str, Any]:
    if path.is_file() and path.stat().st_size > _MOST_BYTES:
        raise InputError(f"{path}: is not a ROS map file: it is larger than 100 kB")
    text = read_text(path)
    try:
        document = yaml.safe_load(text)
    # PyYAML lets other errors through for a tag that does not suit its value, as in `!!bool 1`.
    except (yaml.YAMLError, AttributeError, LookupError, RecursionError, ValueError) as error:
        raise InputError(f"{path}: is not valid YAML ({' '.join(str(error).split())})") from error
    given = document if isinstance(document, dict) else {}
    keys = {str(key).lower(): value for key, value in given.items() if value is not None}
    if missing := [key for key in ("image", "resolution", "origin") if key not in keys]:
        raise InputError(f"{path}: is not a ROS map file: it lacks {', '.join(missing)}")
    return keys


def _number(path: Path, key: str, value: Any) -> float:
    # PyYAML takes 5e-2 for text, where ROS reads a number.
    try:
        number = math.nan if isinstance(value, bool) else float(value)
    except (TypeError, ValueError, OverflowError):
        number = math.nan
    if not math.isfinite(number):
        raise InputError(f"{path}: {key} must be a finite number, not {_shown(value)}")
    return number


def _shown(value: Any) -> str:
    return "several values" if isinstance(value, list | dict) else repr(value)[:40]


def _read_image(path: Path) -> tuple[NDArray[np.uint16], NDArray[np.bool_]]:
    """Each pixel's brightness, and whether it is at all transparent."""
    with open_image(path, MOST_CELLS) as image:
        if image.mode == "F":
            raise InputError(f"{path}: holds floats; a map image must have 8 or 16 bits")
        if image.mode.startswith("I"):
            grey = np.asarray(image).clip(0, 65535) >> 8
        elif image.mode == "L" and not image.has_transparency_data:
            grey = np.asarray(image)
        else:
            rgba = np.asarray(image.convert("RGBA"))
            return rgba[..., :3].sum(axis=2, dtype=np.uint16), rgba[..., 3] < 255
    return 3 * grey.astype(np.uint16), np.zeros(grey.shape, bool)


def _state_by_brightness(
    path: Path, keys: dict[str, Any], brightness: NDArray[np.uint16]
) -> NDArray[np.int8]:
    mode, negate = keys.get("mode", "trinary"), keys.get("negate", 0)
    if not isinstance(mode, str) or (mode := mode.lower()) not in ("trinary", "scale", "raw"):
        raise InputError(f"{path}: mode must be trinary, scale or raw, not {_shown(mode)}")
    if negate not in (0, 1, "0", "1"):
        raise InputError(f"{path}: negate must be 0 or 1")
    negate = int(negate)
    free = _number(path, "free_thresh", keys.get("free_thresh", FREE_BELOW))
    occupied = _number(path, "occupied_thresh", keys.get("occupied_thresh", OCCUPIED_ABOVE))
    if not 0 <= free <= occupied <= 1:
        raise InputError(
            f"{path}: needs 0 <= free_thresh <= occupied_thresh <= 1, not {free:g} and {occupied:g}"
        )

    levels = np.arange(_WHITE + 1)
    if mode == "raw":
        percent = np.rint(levels / 3)
        probability = np.where(percent <= 100, percent / 100, np.nan)
    else:
        probability = (levels if negate else _WHITE - levels) / _WHITE
    states = states_from_probability(probability, free, occupied)

    # ROS 2 saves maps with free_thresh 0.25, under which its own grey for unknown reads as free.
    saved = 3 * np.array(_SAVED_SHADES)
    misread = mode == "trinary" and not negate and states[saved[1]] != UNKNOWN
    if misread and np.isin(brightness, saved).all():
        states[saved[1]] = UNKNOWN
    return states
