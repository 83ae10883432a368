"""Where a reconstruction keeps its records: in memory while they are few, else in a folder."""

from __future__ import annotations

import math
import threading
from collections import OrderedDict
from collections.abc import Callable, Iterable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from numpy.typing import NDArray

from streetform.errors import InputError
from streetform.io.storage import records
from streetform.io.storage.records import Arrays, Facts
from streetform.tasks import watch

_FACTS = ""  # Their key, beside those of a record's arrays.
_FACTS_BYTES = 10_000


def require_visible(folder: Path) -> None:
    """For a task to call before it writes to a folder that its caller made."""
    if not folder.is_dir():
        raise InputError(
            f"{folder}: is not there. On a cluster, every worker must see the input and the "
            "output (path=) under the same paths"
        )


class Shelf:
    """With a `folder`, records are written there, and memory holds the last `room` bytes used.

    Without one, it takes a temporary folder once `room` is full. A copy for another process
    refers to the folder.
    """

    def __init__(self, folder: Path | None = None, room: float = math.inf) -> None:
        self.folder = None if folder is None else folder.absolute()
        self.is_lasting = folder is not None
        self._room, self._bytes = room, 0
        self._held: OrderedDict[str, dict[str, Any]] = OrderedDict()
        self._unwritten: set[str] = set()
        self._lock = threading.RLock()

    def has(self, name: str) -> bool:
        with self._lock:
            if self.folder is None:
                return name in self._held
        require_visible(self.folder)
        return (self.folder / name).is_dir()

    def has_whole(self, name: str) -> bool:
        """Whether earlier work can be used. It is read to find out."""
        return self.has(name) and (self.folder is None or records.is_whole(self.folder / name))

    def put(self, name: str, arrays: Arrays, facts: Facts, *, lazily: bool = False) -> None:
        """A name stands for its contents, so only a damaged record is written again.

        What is put `lazily` is for this process alone, and is written only for lack of room.
        """
        with self._lock:
            folder, record = self.folder, {**arrays, _FACTS: {**facts, "arrays": list(arrays)}}
            if folder is None or lazily:
                self._unwritten.add(name)
            self._hold(name, record)
        if folder is not None and not lazily:
            _write(folder / name, record)

    def facts(self, name: str) -> Facts:
        facts: Facts = self._recall(name, _FACTS, records.read_facts)
        return facts

    def get(self, name: str, key: str) -> NDArray[Any]:
        array: NDArray[Any] = self._recall(name, key, lambda path: records.read_array(path, key))
        return array

    def copy_from(self, other: Shelf, names: Iterable[str]) -> None:
        is_there = self.has if other.folder == self.folder else self.has_whole
        for name in names:
            if not is_there(name):
                facts = other.facts(name)
                self.put(name, {key: other.get(name, key) for key in facts["arrays"]}, facts)

    def discard(self, names: Iterable[str]) -> None:
        """They will not be read again in this run. A lasting folder keeps them for a rerun."""
        for name in names:
            with self._lock:
                self._bytes -= _size(self._held.pop(name, {}))
                self._unwritten.discard(name)
            if self.folder is not None and not self.is_lasting:
                records.remove_records([self.folder / name])

    def spill(self) -> None:
        """Make sure that the records are in a folder."""
        with self._lock:
            folder = self.folder
            if folder is None:
                self._temporary = TemporaryDirectory(
                    prefix="streetform-", ignore_cleanup_errors=True
                )
                folder = Path(self._temporary.name)
            for name in sorted(self._unwritten):
                watch()
                _write(folder / name, self._held[name])
            self.folder, self._unwritten = folder, set()

    def __getstate__(self) -> dict[str, Any]:
        held = {"_held": self._held, "_unwritten": self._unwritten} if self.folder is None else {}
        return {"folder": self.folder, "is_lasting": self.is_lasting, **held}

    def __setstate__(self, state: dict[str, Any]) -> None:
        Shelf.__init__(self, state["folder"], math.inf if state["folder"] is None else 0)
        vars(self).update(state)

    def _recall(self, name: str, key: str, read: Callable[[Path], Any]) -> Any:
        with self._lock:
            if self.folder is None or key in self._held.get(name, ()):
                self._held.move_to_end(name)
                return self._held[name][key]
        value = read(self.folder / name)
        with self._lock:
            self._hold(name, {key: value})
        return value

    def _hold(self, name: str, parts: dict[str, Any]) -> None:
        before = self._held.pop(name, {})
        self._held[name] = before | parts
        self._bytes += _size(self._held[name]) - _size(before)
        if self._bytes > self._room:
            self.spill()
        while self._bytes > self._room:
            self._bytes -= _size(self._held.popitem(last=False)[1])


def _write(path: Path, record: dict[str, Any]) -> None:
    require_visible(path.parent)
    if not records.is_whole(path):
        records.remove_records([path])
        facts = record[_FACTS]
        records.write_record(path, {key: record[key] for key in facts["arrays"]}, facts)


def _size(parts: dict[str, Any]) -> int:
    return sum(getattr(part, "nbytes", _FACTS_BYTES) for part in parts.values())
