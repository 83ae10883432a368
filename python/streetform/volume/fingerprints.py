"""Names for work that change whenever anything that the work depends on does."""

import hashlib
import pickle
import secrets
from collections.abc import Callable
from functools import cache, cached_property
from pathlib import Path
from types import FunctionType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from streetform import _core
from streetform.rays import Rays

_KNOWN_CODE = ("streetform", "numpy", "scipy", "copyreg")
_MARKED_RAYS = 4096


class Fingerprint:
    """A running hash of values. A path counts by its file's size and times, without being read."""

    def __init__(self, *values: object) -> None:
        self._hash = hashlib.sha256()
        self.add(*values)

    def add(self, *values: object) -> None:
        walker = _Walker(self, protocol=5)
        walker.fast = True  # The memo would depend on which equal objects are the same one.
        walker.dump(values)

    def write(self, data: Any) -> None:
        self._hash.update(data)

    def __str__(self) -> str:
        return self._hash.hexdigest()[:32]


def program() -> Path:
    """Stands for this installation, whose results another may not reproduce."""
    return Path(_core.__file__)


def frame_mark(rays: Rays, pose: NDArray[np.float64]) -> int:
    """By which a model knows a frame again, whichever file it then comes from."""
    rows = slice(None, None, len(rays.labels) // _MARKED_RAYS + 1)
    sample = rays.points_at(rows), rays.labels[rows]
    digest = hashlib.sha256(b"".join(array.tobytes() for array in (pose, *sample)))
    return int.from_bytes(digest.digest()[:8])


class _Walker(pickle.Pickler):
    """Pickle serves only to walk the values. Nothing is stored or loaded."""

    def persistent_id(self, value: object) -> str | None:
        if isinstance(value, set | frozenset):
            return repr(sorted(map(repr, value)))
        if (
            isinstance(value, FunctionType)
            and str(value.__module__).split(".")[0] not in _KNOWN_CODE
        ):
            return secrets.token_hex(16)  # What it reads is unknown, so it is never the same.
        return self._state(value) if isinstance(value, Path) else None

    @cached_property
    def _state(self) -> Callable[[Path], str]:
        return cache(_file_state)  # Every frame of a bag names the same files.


def _file_state(path: Path) -> str:
    files = sorted(path.iterdir()) if path.is_dir() else [path]
    states = [file.stat() for file in files if file.is_file()]
    return repr([path, *((s.st_size, s.st_mtime_ns, s.st_ctime_ns) for s in states)])
