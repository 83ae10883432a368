"""Holds the part of a file that must wait for another, without holding it in memory."""

import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

BLOCK = 1 << 15
"""Rows that are encoded together; a block stays in the cache."""


def blocks(count: int) -> Iterator[slice]:
    return (slice(start, start + BLOCK) for start in range(0, count, BLOCK))


class Spool(ExitStack):
    """Rows of one type. All but the last array added wait in a nameless file in `folder`."""

    def __init__(self, folder: Path) -> None:
        super().__init__()
        self._folder = folder
        self._file: IO[bytes] | None = None
        self._last: NDArray[Any] = np.empty(0)

    def add(self, rows: NDArray[Any]) -> None:
        if len(self._last):
            if self._file is None:
                self._file = self.enter_context(tempfile.TemporaryFile(dir=self._folder))  # noqa: SIM115
            self._file.write(np.ascontiguousarray(self._last).data)
        self._last = rows

    def __iter__(self) -> Iterator[NDArray[Any]]:
        """All rows in order, a block at a time."""
        last = self._last
        if self._file is not None:
            self._file.seek(0)
            row = np.dtype((last.dtype, last.shape[1:]))
            while data := self._file.read(BLOCK * row.itemsize):
                yield np.frombuffer(data, row)
        yield from (last[block] for block in blocks(len(last)))
