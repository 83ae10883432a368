"""Writes files so that a crash leaves the old one or the new one, never a part."""

import errno
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from streetform.errors import InputError

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a name beside `path` to write to. It becomes `path` if the block succeeds."""
    if path.is_dir():
        raise InputError(f"{path}: is a folder, so no file can be written there")
    make_folder(path.parent)
    partial = path.with_name(f".{path.name[:50]}.{secrets.token_hex(4)}.partial")
    try:
        yield partial
        flush(partial)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def staging(path: Path) -> Iterator[Path]:
    """A folder in which several files are finished before any of them is put in its place.

    Yields `path`, empty, and removes it afterwards. What a killed run left there is dropped.
    """
    shutil.rmtree(path, ignore_errors=True)
    path.mkdir()
    try:
        yield path
    finally:
        shutil.rmtree(path, ignore_errors=True)


@contextmanager
def needing_room(path: Path) -> Iterator[None]:
    """Puts `path` in the error of a full disk, which names no file or a scratch one."""
    try:
        yield
    except OSError as error:
        if error.errno not in _NO_ROOM:
            raise
        reason = f"{os.strerror(error.errno)}; any earlier file is kept"
        raise OSError(error.errno, reason, str(path)) from error


def make_folder(path: Path) -> None:
    try:
        path.mkdir(parents=True, exist_ok=True)
    except (FileExistsError, NotADirectoryError) as error:
        raise InputError(f"{path}: cannot be a folder, because a file is in the way") from error


def flush(path: Path) -> None:
    """Wait until a file's or folder's contents are on the disk."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
