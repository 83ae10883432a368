"""Writes files so that a crash leaves the old one or the new one, never a part."""

import fcntl
import os
import secrets
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from streetform.errors import InputError

LOCK = ".lock"

_held: set[tuple[int, int, Path]] = set()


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


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Makes the folder, and keeps other writers out until the block or the process ends."""
    key = (os.getpid(), threading.get_ident(), folder.resolve())
    if key in _held:
        yield
        return
    make_folder(folder)
    with (folder / LOCK).open("a") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(f"{folder}: another run is writing here; wait for it") from None
        _held.add(key)
        try:
            yield
        finally:
            _held.remove(key)
            fcntl.flock(file, fcntl.LOCK_UN)  # A forked child may still have the file open.
