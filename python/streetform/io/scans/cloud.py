"""What every format of scan is read into, and the meaning of a point's fields."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from streetform.errors import InputError
from streetform.io.file_errors import readable

MAX_POINTS = 20_000_000
MAX_BYTES = 2**30
LONGEST_SCAN = 0.5  # seconds

_LABELS = ("label", "labels", "class", "classification", "scalar_label", "scalar_classification")
_TIMES = ("t", "time", "timestamp", "time_stamp", "timestamps", "offset_time", "gps_time")

Fields = Mapping[str, NDArray[Any]]


@dataclass(frozen=True, eq=False)
class Cloud:
    """A scan as its file has it."""

    points: NDArray[np.floating[Any]]
    """(N, 3), in the file's precision; NaN where missing."""
    labels: NDArray[np.integer[Any]] | None = None
    colors: NDArray[np.uint8] | None = None
    times: NDArray[np.float64] | None = None
    """In the file's unit, from the file's zero."""


@contextmanager
def reading(name: object) -> Iterator[None]:
    """Puts the file's name on an InputError, and makes one of a failure to read."""
    with readable(name), np.errstate(invalid="ignore", over="ignore"):
        try:
            yield
        except InputError as error:
            raise InputError(f"{name}: {error}") from error


def check_count(points: int, point_bytes: int) -> None:
    if points > MAX_POINTS or points * point_bytes > MAX_BYTES:
        raise InputError(
            f"has {points:,} points of {point_bytes} bytes, but a scan may have {MAX_POINTS:,} "
            f"points and {MAX_BYTES:,} bytes; split it or thin it"
        )


def cloud_of(columns: Fields, label_field: str | None) -> Cloud:
    """From named columns of equal length. Names count in any letter case."""
    fields = {name.lower(): column for name, column in columns.items() if column.ndim == 1}
    for name in ("x", "y", "z", *([label_field.lower()] if label_field else [])):
        if name not in fields:
            raise InputError(f"has no field {name!r}; its fields are {', '.join(fields)}")
    exact = np.result_type(np.float32, *(fields[axis].dtype for axis in "xyz"))
    points = np.stack([fields[axis] for axis in "xyz"], axis=1, dtype=exact)
    points[(fields["x"] == 0) & (fields["y"] == 0) & (fields["z"] == 0)] = np.nan
    label = label_field.lower() if label_field else next((n for n in _LABELS if n in fields), None)
    times = next((fields[name].astype(np.float64) for name in _TIMES if name in fields), None)
    labels = None if label is None else _ids(fields[label], label, points)
    return Cloud(points, labels, _colors(fields), times)


def _ids(column: NDArray[Any], name: str, points: NDArray[Any]) -> NDArray[np.integer[Any]]:
    if column.dtype.kind != "f":
        return column.astype(column.dtype.newbyteorder("="))
    column = np.where(np.isfinite(points).all(axis=1), column, 0)
    if not ((column == np.rint(column)) & (np.abs(column) < 2**31)).all():
        raise InputError(f"its field {name!r} is not whole numbers; name another by --label-field")
    return column.astype(np.int32)


def _colors(fields: Fields) -> NDArray[np.uint8] | None:
    packed = fields.get("rgb", fields.get("rgba"))
    if packed is not None and packed.itemsize == 4:
        # Whatever the declared type, the bits are 0xAARRGGBB.
        bits = packed.view(packed.dtype.byteorder + "u4").astype("<u4")
        return np.ascontiguousarray(bits.view(np.uint8).reshape(-1, 4)[:, 2::-1])
    if not {"red", "green", "blue"} <= fields.keys():
        return None
    colors = np.stack([fields[name] for name in ("red", "green", "blue")], axis=1)
    brightest = colors.max(initial=0)
    if brightest == 0:
        return None
    if brightest > 255:
        colors = colors // 256
    elif colors.dtype.kind == "f" and brightest <= 1:
        colors = np.rint(colors * 255)
    return colors.astype(np.uint8)
