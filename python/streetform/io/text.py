"""Reads a user's text file."""

from pathlib import Path

from streetform.errors import InputError
from streetform.io.file_errors import readable


def read_text(path: Path) -> str:
    """The file as UTF-8, without its byte-order mark and with plain line ends."""
    try:
        with readable(path):
            return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: is not UTF-8 text; save it as UTF-8") from error
