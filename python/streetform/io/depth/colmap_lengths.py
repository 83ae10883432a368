"""Checks that a binary COLMAP file is as long as its counts say.

pycolmap reads on past the end of a truncated file: it hangs, or returns made-up numbers.
"""

from collections.abc import Callable
from mmap import ACCESS_READ, mmap
from pathlib import Path
from struct import error as StructError
from struct import unpack_from

from streetform.errors import InputError
from streetform.io.file_errors import readable

_POSE = 56  # bytes: a quaternion and a translation
_PARAMETERS = (3, 4, 4, 5, 8, 8, 12, 5, 4, 5, 12, 16)  # by the camera model's id


def check_length(path: Path) -> None:
    """For a file whose stem is in `RECORD_ENDS`."""
    record_end = RECORD_ENDS[path.stem]
    with readable(path), path.open("rb") as stream:
        try:
            with mmap(stream.fileno(), 0, access=ACCESS_READ) as data:
                at = 8
                for _ in range(_count("Q", data, 0)):
                    if path.stem == "cameras" and _count("I", data, at + 4) >= len(_PARAMETERS):
                        return  # A newer model, which pycolmap names.
                    at = record_end(data, at)
                whole = at == len(data)
        except (StructError, ValueError, OverflowError):
            whole = False
    if not whole:
        raise InputError(f"{path}: is truncated or damaged; its length does not fit its counts")


def _count(kind: str, data: mmap, at: int) -> int:
    return int(unpack_from(f"<{kind}", data, at)[0])


def _image_end(data: mmap, at: int) -> int:
    if (name_end := data.find(b"\0", at + 8 + _POSE)) < 0:
        raise ValueError("the name has no end")
    return name_end + 9 + 24 * _count("Q", data, name_end + 1)


def _rig_end(data: mmap, at: int) -> int:
    sensors = _count("I", data, at + 4)
    at += 16 if sensors else 8
    for _ in range(sensors - 1):
        at += 9 + _POSE * bool(_count("B", data, at + 8))
    return at


RECORD_ENDS: dict[str, Callable[[mmap, int], int]] = {
    "cameras": lambda data, at: at + 24 + 8 * _PARAMETERS[_count("I", data, at + 4)],
    "images": _image_end,
    "points3D": lambda data, at: at + 51 + 8 * _count("Q", data, at + 43),
    "rigs": _rig_end,
    "frames": lambda data, at: at + 12 + _POSE + 16 * _count("I", data, at + 8 + _POSE),
}
"""From where a record starts to where the next one does."""
