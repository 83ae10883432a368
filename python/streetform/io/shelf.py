"""Where a reconstruction keeps its records: in memory while they are few, else in a folder."""

from __future__ import annotations

import math
import threading
from collections import OrderedDict
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from numpy.typing import NDArray

from streetform.errors import InputError
from streetform.io import records
from streetform.io.records import Arrays, Facts


class Shelf:
    """With a `folder`, every record is written there, and memory holds the last `room` bytes used.

    Without one, it takes a temporary folder once `room` is full. A copy for another process
    refers to the folder.
    """

    def __init__(self, folder: Path | None = None, room: float = math.inf) -> None:
        self.folder = None if folder is None else folder.absolute()
        self.is_lasting = folder is not None
        self._room, self._bytes = room, 0
        self._facts: dict[str, Facts] = {}
        self._arrays: OrderedDict[tuple[str, str], NDArray[Any]] = OrderedDict()
        self._lock = threading.RLock()

    def has(self, name: str) -> bool:
        if self.folder is None:
            return name in self._facts
        if not self.folder.is_dir():
            raise InputError(
                f"{self.folder}: is not there. On a cluster, every worker must see the input and "
                "the output under the same paths"
            )
        return (self.folder / name).is_dir()

    def put(self, name: str, arrays: Arrays, facts: Facts) -> None:
        with self._lock:
            folder = self.folder
            self._facts[name] = {**facts, "arrays": list(arrays)}
            self._hold({(name, key): array for key, array in arrays.items()})
        if folder is not None and not self.has(name):
            records.write_record(folder / name, arrays, facts)

    def facts(self, name: str) -> Facts:
        if name not in self._facts and self.folder is not None:
            self._facts[name] = records.read_facts(self.folder / name)
        return self._facts[name]

    def get(self, name: str, key: str) -> NDArray[Any]:
        with self._lock:
            if self.folder is None or (name, key) in self._arrays:
                self._arrays.move_to_end((name, key))
                return self._arrays[name, key]
        array = records.read_array(self.folder / name, key)
        with self._lock:
            self._hold({(name, key): array})
        return array

    def copy_from(self, other: Shelf, names: Iterable[str]) -> None:
        for name in names:
            if not self.has(name):
                facts = other.facts(name)
                self.put(name, {key: other.get(name, key) for key in facts["arrays"]}, facts)

    def discard(self, names: Iterable[str]) -> None:
        """They will not be read again in this run. A lasting folder keeps them for a rerun."""
        with self._lock:
            for name in names:
                for key in self._facts.pop(name, {}).get("arrays", ()):
                    self._bytes -= getattr(self._arrays.pop((name, key), None), "nbytes", 0)
                if self.folder is not None and not self.is_lasting:
                    records.remove_records([self.folder / name])

    def spill(self) -> None:
        """Make sure that the records are in a folder."""
        with self._lock:
            if self.folder is None:
                self._temporary = TemporaryDirectory(prefix="streetform-")
                for name, facts in self._facts.items():
                    arrays = {key: self._arrays[name, key] for key in facts["arrays"]}
                    records.write_record(Path(self._temporary.name, name), arrays, facts)
                self.folder = Path(self._temporary.name)

    def __getstate__(self) -> dict[str, Any]:
        held = {"_facts": self._facts, "_arrays": self._arrays} if self.folder is None else {}
        return {"folder": self.folder, **held}

    def __setstate__(self, state: dict[str, Any]) -> None:
        Shelf.__init__(self, state["folder"], math.inf if state["folder"] is None else 0)
        vars(self).update(state)

    def _hold(self, arrays: dict[tuple[str, str], NDArray[Any]]) -> None:
        self._bytes += sum(new.nbytes for key, new in arrays.items() if key not in self._arrays)
        self._arrays.update(arrays)
        if self._bytes > self._room:
            self.spill()
        while self._bytes > self._room:
            self._bytes -= self._arrays.popitem(last=False)[1].nbytes
