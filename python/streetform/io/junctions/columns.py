"""Reads chosen columns of a CSV file by their names.

Cells are separated by commas, semicolons, tabs, bars or spaces. Titles above the header, comments
and blank rows are skipped. Names match in any letter case, with or without punctuation.
"""

import csv
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from operator import itemgetter
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from streetform.errors import InputError
from streetform.io.tables import COMMENT, ambiguous_comma, parse_number
from streetform.io.text import read_text

Names = Mapping[str, Sequence[str]]
"""For each column, the names that it may have in a file, the preferred one first."""

_DELIMITERS = ",;\t| "
_MOST_TITLE_LINES, _MOST_TITLE_LETTERS = 200, 1 << 20
_MOST_BYTES = 1 << 30
_COMMENT_MARKS = ("#", "//", "%")
_UNIT = re.compile(r"[(\[](?:m|m/s|s|ms|us|ns)[)\]]|_(?:m|mps|s|ms|us|ns)$")
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")
_NO_ID = re.compile(r"|nan|na|n/a|null|none|#n/a|#[a-z/0]+[!?]|totals?|sum|average", re.IGNORECASE)
_END_COMMENT = re.compile(r'(?<![,;\s]) +(?:#|//|%) [^"]*$')


@dataclass(frozen=True)
class Header:
    """The line of a file that names its columns."""

    line: int
    delimiter: str
    cells: list[str]

    def find(self, names: Sequence[str]) -> list[int]:
        """The positions of the first of `names` that is there."""
        keys = [_key(cell) for cell in self.cells]
        key = next((key for key in map(_key, names) if key in keys), None)
        return [index for index, other in enumerate(keys) if other == key]


@dataclass(frozen=True)
class Columns:
    """The cells of some columns, as text."""

    path: Path
    header: Header
    positions: dict[str, int]
    lines: list[int]
    cells: dict[str, list[str]]

    def numbers(self, *columns: str) -> NDArray[np.float64]:
        """(N, len(columns)) finite numbers."""
        try:
            table = np.array([self.cells[column] for column in columns], np.float64)
        except ValueError:
            self._check_commas(columns)
            parsed = [[parse_number(cell) for cell in self.cells[column]] for column in columns]
            table = np.array(parsed, np.float64)
        if not (finite := np.isfinite(table.T)).all():
            row, index = np.argwhere(~finite)[0]
            raise self.bad_cell(row, columns[index], "a finite number")
        return table.T

    def labels(self, column: str) -> NDArray[np.intp]:
        """(N,) the rank of each cell among the column's distinct values."""
        cells = [cell.strip() for cell in self.cells[column]]
        distinct = sorted(dict.fromkeys(cells), key=lambda cell: (len(cell), cell))
        if missing := [cell for cell in distinct if _NO_ID.fullmatch(cell)]:
            raise self.bad_cell(cells.index(missing[0]), column, "an id")
        ranks = {cell: rank for rank, cell in enumerate(distinct)}
        return np.array([ranks[cell] for cell in cells], np.intp)

    def _check_commas(self, columns: Sequence[str]) -> None:
        cells = [
            (row, column, cell.strip())
            for column in columns
            for row, cell in enumerate(self.cells[column])
            if "," in cell or "." in cell
        ]
        commas = [found for found in cells if "," in found[2]]
        has_points = any("." in cell for _, _, cell in cells)
        could_be_thousands = self.header.delimiter != ";" and all(
            _THOUSANDS.fullmatch(cell) for _, _, cell in commas
        )
        if commas and (has_points or could_be_thousands):
            row, column, cell = commas[0]
            raise ambiguous_comma(self._place(row, column), cell[:30])

    def bad_cell(self, row: int, column: str, wanted: str) -> InputError:
        cell = self.cells[column][row].strip()
        problem = f"{cell[:30]!r} is not {wanted}" if cell else "the cell is empty"
        return InputError(f"{self._place(row, column)}: {problem}")

    def _place(self, row: int, column: str) -> str:
        name = self.header.cells[self.positions[column]]
        return f"{self.path}: line {self.lines[row]}, column {name!r}"


class CsvFile:
    """A file whose header is the first line that has the most of the `known` columns."""

    def __init__(self, path: Path, known: Names) -> None:
        self.path = path
        self._text = read_text(path)
        self._known = known
        self.header = self._find_header()

    def has(self, column: str) -> bool:
        return bool(self.header.find(self._known[column]))

    def read(self, columns: Sequence[str], most_rows: int) -> Columns:
        """The cells of two or more of the known columns."""
        positions = self._positions(columns)
        if self._text.count("\n") - self.header.line > most_rows:
            raise _too_long(self.path, most_rows)
        pick, lines = itemgetter(*positions.values()), []
        picked: list[str] = []
        for line, row in self._rows():
            lines.append(line)
            picked += pick(row)
        cells = {column: picked[index :: len(columns)] for index, column in enumerate(columns)}
        return Columns(self.path, self.header, positions, lines, cells)

    def _find_header(self) -> Header:
        known = [{_key(name) for name in names} for names in self._known.values()]
        best, most = None, 0.0
        first_lines = self._text[:_MOST_TITLE_LETTERS].split("\n")[:_MOST_TITLE_LINES]
        for number, line in enumerate(first_lines, 1):
            if not any(map(str.isalpha, line)):
                if most and any(map(str.isdigit, line)):
                    break
                continue
            # NumPy writes its header as a comment. A plain line wins against an equal comment.
            bare = line.lstrip("#%/ ")
            weight = 1 if line.lstrip().startswith(_COMMENT_MARKS) else 1.01
            for delimiter in filter(bare.__contains__, _DELIMITERS):
                cells = _split(COMMENT.sub("", bare), delimiter)
                keys = set(map(_key, cells))
                if (score := weight * sum(not keys.isdisjoint(names) for names in known)) > most:
                    best, most = Header(number, delimiter, cells), score
        if best is None:
            first = self._text.lstrip()[:60].partition("\n")[0]
            found = f"it starts with {first!r}" if first else "the file is empty"
            raise InputError(f"{self.path}: has no header row that names its columns; {found}")
        return best

    def _positions(self, columns: Sequence[str]) -> dict[str, int]:
        place = f"{self.path}: line {self.header.line}"
        found = {column: self.header.find(self._known[column]) for column in columns}
        for column, positions in found.items():
            if not positions:
                raise InputError(
                    f"{place}: there is no column {column!r} among "
                    f"{', '.join(self.header.cells)[:200]}; "
                    f"it may be named {', '.join(self._known[column])}"
                )
            if len(positions) > 1:
                raise InputError(f"{place}: {len(positions)} columns are named like {column!r}")
        return {column: positions[0] for column, positions in found.items()}

    def _rows(self) -> Iterator[tuple[int, list[str]]]:
        header = self.header
        lines = self._text.split("\n")[header.line :]
        if any(mark in self._text for mark in _COMMENT_MARKS):
            lines = [_uncommented(line) for line in lines]
        delimiter = header.delimiter
        # Below a comment such as "# x, y", NumPy separates the numbers by spaces.
        first = next(filter(str.strip, lines), delimiter)
        if delimiter == " " or delimiter not in first:
            delimiter, lines = " ", [" ".join(line.split()) for line in lines]
        width = len(header.cells)
        reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
        try:
            for row in reader:
                if not "".join(row).strip():
                    continue
                line = header.line + reader.line_num
                if len(row) != width and (len(row) < width or "".join(row[width:]).strip()):
                    raise InputError(
                        f"{self.path}: line {line} has {len(row)} cells, but the header has {width}"
                    )
                if row[width - 1] != header.cells[-1] or row[:width] != header.cells:
                    yield line, row
        except csv.Error as error:
            raise InputError(
                f"{self.path}: line {header.line + reader.line_num}: broken quoting ({error})"
            ) from error


def require_small(path: Path, most_rows: int) -> None:
    """Refuse a table that is far too large, without holding it in memory."""
    if not path.is_file():
        return
    if path.stat().st_size > _MOST_BYTES:
        raise InputError(f"{path}: is larger than 1 GiB; keep the rows near the junction")
    lines = 0
    with suppress(OSError), path.open("rb") as file:  # Reading it in full reports the error.
        for block in iter(partial(file.read, 1 << 20), b""):
            if (lines := lines + block.count(b"\n")) > most_rows + _MOST_TITLE_LINES:
                raise _too_long(path, most_rows)


def _too_long(path: Path, most_rows: int) -> InputError:
    return InputError(f"{path}: has more than {most_rows:,} rows; keep those near the junction")


def _uncommented(line: str) -> str:
    """At the end of a row, a comment's mark stands between spaces: "car #1" is a cell."""
    return "" if COMMENT.match(line.lstrip()) else _END_COMMENT.sub("", line)


def _split(line: str, delimiter: str) -> list[str]:
    try:
        cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    except csv.Error:
        return []
    cells = [cell.strip() for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _key(name: str) -> str:
    return "".join(filter(str.isalnum, _UNIT.sub("", name.casefold())))
