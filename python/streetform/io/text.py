"""Reads a user's text file."""

from pathlib import Path

from streetform.errors import InputError


def read_text(path: Path) -> str:
    """The file as UTF-8, without its byte-order mark and with plain line ends."""
    try:
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror})") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: is not UTF-8 text; save it as UTF-8") from error
