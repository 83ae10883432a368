"""Names for work that change whenever anything that the work depends on does."""

import hashlib
import pickle
from pathlib import Path
from typing import Any

from streetform import _core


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


class _Walker(pickle.Pickler):
    """Pickle serves only to walk the values. Nothing is stored or loaded."""

    def persistent_id(self, value: object) -> str | None:
        if isinstance(value, set | frozenset):
            return repr(sorted(map(repr, value)))
        if not isinstance(value, Path):
            return None
        files = sorted(value.iterdir()) if value.is_dir() else [value]
        states = [file.stat() for file in files if file.is_file()]
        return repr([value, *((s.st_size, s.st_mtime_ns, s.st_ctime_ns) for s in states)])
