"""What PLY and PCD share: a header of text, and then rows of numbers as text or bytes."""

import os
import warnings
from dataclasses import dataclass
from io import TextIOWrapper
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from streetform.errors import InputError
from streetform.io.scans.cloud import check_count

_LONGEST_HEADER = 2**16
_WIDEST_POINT = 2**14  # numbers


def header_lines(file: BinaryIO, last: str) -> list[list[str]]:
    """The words of each line, up to the one that starts with `last`. First words are lower case."""
    lines = []
    while file.tell() < _LONGEST_HEADER and (line := file.readline(_LONGEST_HEADER)):
        if words := line.decode("utf-8-sig", "replace").split():
            lines.append([words[0].lower(), *words[1:]])
            if lines[-1][0] == last.lower():
                return lines
    raise InputError(f"is truncated or of another format: its header has no {last} line")


def whole_number(word: str) -> int:
    if not (word.isascii() and word.isdecimal() and len(word) < 19):
        raise InputError(f"its header has {word[:30]!r} in place of a count")
    return int(word)


def bytes_left(file: BinaryIO) -> int:
    return os.fstat(file.fileno()).st_size - file.tell()


def _ends_inside_a_number(file: BinaryIO) -> bool:
    """A last line without its end is whole, unless it lacks decimals that all others have."""
    start = file.tell()
    file.seek(max(bytes_left(file) - _LONGEST_HEADER, 0), os.SEEK_CUR)
    tail = file.read()
    file.seek(start)
    if not tail or tail[-1:].isspace():
        return False
    ends = [words[-1] for line in tail.splitlines()[1:] if (words := line.split())]
    digits = [len(end.partition(b".")[2]) for end in ends if end[-1:] not in b"nNfF"]
    usual = set(digits[:-1])
    return len(digits) > 2 and len(usual) == 1 and digits[-1] < min(usual)


@dataclass(frozen=True)
class Records:
    """`count` points, with a name, a NumPy type and a number of values for each field."""

    fields: list[tuple[str, str, int]]
    count: int

    def __post_init__(self) -> None:
        if not 0 < sum(width for *_, width in self.fields) <= _WIDEST_POINT:
            raise InputError(f"its header must give a point 1 to {_WIDEST_POINT} numbers")
        check_count(self.count, self.dtype().itemsize)

    def dtype(self, of_all: str | None = None) -> np.dtype[np.void]:
        """Fields go by position, as padding repeats its name."""
        return np.dtype(
            [
                (f"f{index}", of_all or kind, () if width == 1 else (width,))
                for index, (_, kind, width) in enumerate(self.fields)
            ]
        )

    def check_size(self, file: BinaryIO) -> None:
        if (left := bytes_left(file)) < (needed := self.count * self.dtype().itemsize):
            raise InputError(
                f"is truncated: its {self.count} points take {needed} bytes, but it has {left}"
            )

    def from_bytes(self, file: BinaryIO) -> dict[str, NDArray[Any]]:
        self.check_size(file)
        return self._named(np.fromfile(file, self.dtype(), self.count))

    def from_text(self, file: BinaryIO) -> dict[str, NDArray[Any]]:
        """Floats keep all their digits, whatever precision the header declares."""
        dtype = self.dtype("f8")
        if bytes_left(file) < self.count * dtype.itemsize // 4 - 1:
            raise InputError(f"is truncated: it is too short for {self.count} points")
        if _ends_inside_a_number(file):
            raise InputError("is truncated: it ends inside its last number")
        try:
            with TextIOWrapper(file, "latin-1") as text, warnings.catch_warnings(action="ignore"):
                rows = np.loadtxt(text, dtype, max_rows=self.count, ndmin=1)
        except ValueError as error:
            cause = str(error).partition(";")[0]
            raise InputError(f"is truncated or damaged below its header: {cause}") from error
        if len(rows) < self.count:
            raise InputError(f"is truncated: it has {len(rows)} of its {self.count} points")
        columns = self._named(rows)
        for name in columns.keys() & {"rgb", "rgba"}:
            # Packed colours are printed as an integer, or as the float with the same bits.
            column = columns[name]
            whole = (column == np.rint(column)) & (column >= 0) & (column < 2**32)
            columns[name] = np.where(whole, column.astype("u4"), column.astype("f4").view("u4"))
        return columns

    def _named(self, rows: NDArray[np.void]) -> dict[str, NDArray[Any]]:
        return {name: rows[f"f{index}"] for index, (name, *_) in enumerate(self.fields)}
