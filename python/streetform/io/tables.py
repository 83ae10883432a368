"""Reads the small tables of numbers that hold poses and calibrations.

Cells are separated by spaces, tabs, commas or semicolons. A comma that does not separate cells is
a decimal comma. Comments, blank lines and titles above the numbers are skipped.
"""

import csv
import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from streetform.errors import InputError
from streetform.io.text import read_text

# A spreadsheet's errors, as #DIV/0! and #N/A, are damaged cells and not comments.
COMMENT = re.compile(r"(?:^|(?<=[\s,;]))(?!#N/A|#[A-Z/0]+[!?])(?:#|//|%).*")
_SEPARATING_COMMA = re.compile(r'(?:^|[\s",]),|,(?:$|[\s",])')
_FIRST_NUMBER = re.compile(r"^[ \t]*[-+.0-9]", re.MULTILINE)

MAX_LINES = 1_000_000
MAX_BYTES = 256 * 2**20

_Row = tuple[int, list[str]]  # line number, cells


def read_table(path: Path, columns: int, *other_columns: int) -> NDArray[np.float64]:
    """A table whose rows all have `columns` numbers, or all one of `other_columns`."""
    widths, text = (columns, *other_columns), _read(path)
    table = _plain_table(text)
    if table is not None and table.shape[1] in widths:
        return table
    rows = _data_rows(path, text)
    number, first = rows[0]
    if len(first) not in widths and other_columns:
        _numbers(path, rows[:1], len(first))
        wanted = " or ".join(map(str, widths))
        raise InputError(f"{path}: line {number} has {len(first)} numbers, not {wanted}")
    return _numbers(path, rows, len(first) if other_columns else columns)


def read_titles(path: Path) -> list[str]:
    """The cells of the last line above a table's numbers, be it a title row or a comment."""
    text = _read(path)
    start = _FIRST_NUMBER.search(text)
    above = text[: start.start()].strip() if start else ""
    line = re.sub(r"\s*[\[(].*?[\])]", "", above.rpartition("\n")[2])  # Without units.
    return _cells(line.lstrip("#%/ "))


def read_matrix(path: Path, *shapes: tuple[int, int]) -> NDArray[np.float64]:
    """A matrix of one of `shapes`, written as rows or all on one line."""
    rows = _data_rows(path, _read(path))
    table = _numbers(path, rows, len(rows[0][1]))
    for shape in shapes:
        if table.shape in (shape, (1, shape[0] * shape[1])):
            return table.reshape(shape)
    wanted = " or ".join(f"{height}x{width}" for height, width in shapes)
    raise InputError(
        f"{path}: expected a {wanted} matrix, but found {len(table)} rows of {table.shape[1]}"
    )


def read_entry(path: Path, key: str, count: int) -> NDArray[np.float64]:
    """The `count` numbers on the line that starts with `key`, as in "Tr: 1 0 0"."""
    rows = _entries(path, key)
    if len(rows) != 1:
        raise InputError(f"{path}: needs one line that starts with '{key}:', but has {len(rows)}")
    return _numbers(path, rows, count).ravel()


def has_entry(path: Path, key: str) -> bool:
    return bool(_entries(path, key))


def ambiguous_comma(place: str, cell: str) -> InputError:
    """The error for a comma that could be a decimal mark or a thousands separator."""
    return InputError(
        f"{place}: the comma in {cell!r} is ambiguous; use decimal points throughout and no "
        "thousands separators"
    )


def _entries(path: Path, key: str) -> list[_Row]:
    start = re.compile(rf'"?{re.escape(key)}(?=[\s:=",;])\s*[:=]?"?[\s,;]*', re.IGNORECASE)
    return [
        (number, _cells(line[found.end() :]))
        for number, line in _lines(_read(path))
        if (found := start.match(line))
    ]


def _read(path: Path) -> str:
    if path.is_file() and (size := path.stat().st_size) > MAX_BYTES:
        raise InputError(f"{path}: has {size:,} bytes; a table may have {MAX_BYTES:,}")
    text = read_text(path)
    if (lines := text.count("\n")) > MAX_LINES:
        raise InputError(f"{path}: has {lines:,} lines; a table may have {MAX_LINES:,}")
    return text


def _plain_table(text: str) -> NDArray[np.float64] | None:
    """The quick way, for comments and titles and then bare numbers with one kind of separator."""
    start = _FIRST_NUMBER.search(text)
    if start is None or any(_is_data(_cells(line)) for _, line in _lines(text[: start.start()])):
        return None
    body = text[start.start() :]
    delimiter = ";" if ";" in body else "," if "," in body else None
    if delimiter == ";" and "." not in body:
        body = body.replace(",", ".")
    try:
        return np.loadtxt(body.split("\n"), delimiter=delimiter, comments=None, ndmin=2)
    except ValueError:
        return None


def _is_data(cells: list[str]) -> bool:
    """A damaged first row must not pass for a title: dropping it would shift all the others."""
    words = " ".join(cells).replace(",", " ").split()
    mostly_numbers = 2 * sum(parse_number(word) is not None for word in words) > len(words)
    placeholders = len(cells) > 1 and len(set(cells)) == 1
    return mostly_numbers or placeholders


def _lines(text: str) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(text.split("\n"), start=1):
        yield number, COMMENT.sub("", line).strip()


def _cells(line: str) -> list[str]:
    if ";" in line:
        delimiter = ";"
    elif _SEPARATING_COMMA.search(line) or len(line.split()) == 1:
        delimiter = ","
    else:
        delimiter, line = " ", " ".join(line.split())
    try:
        cells = next(
            csv.reader([line.strip(delimiter)], delimiter=delimiter, skipinitialspace=True)
        )
    except csv.Error:
        return [line]
    cells = [cell.strip() for cell in cells]
    return cells if any(cells) else []


def parse_number(cell: str) -> float | None:
    """The number in a cell, written with either decimal mark; None if it holds none."""
    try:
        return float(cell.replace(",", ".").replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        return None


def _data_rows(path: Path, text: str) -> list[_Row]:
    rows = [(number, cells) for number, line in _lines(text) if (cells := _cells(line))]
    for index, (_, cells) in enumerate(rows):
        if _is_data(cells):
            return rows[index:]
    example = f"; line {rows[-1][0]} starts with {rows[-1][1][0][:30]!r}" if rows else ""
    raise InputError(f"{path}: holds no rows of numbers{example}")


def _numbers(path: Path, rows: list[_Row], columns: int) -> NDArray[np.float64]:
    has_points = any("." in cell for _, cells in rows for cell in cells)
    table = []
    for number, cells in rows:
        values = [parse_number(cell) for cell in cells]
        if None in values:
            cell = cells[values.index(None)]
            raise InputError(f"{path}: line {number}: {cell[:30]!r} is not a number")
        if has_points and (commas := [cell for cell in cells if "," in cell]):
            raise ambiguous_comma(f"{path}: line {number}", commas[0])
        if len(values) != columns:
            raise InputError(f"{path}: line {number} has {len(values)} numbers, not {columns}")
        table.append(values)
    return np.array(table, np.float64)
