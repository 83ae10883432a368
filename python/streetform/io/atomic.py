"""Writes files so that a crash leaves the old one or the new one, never a part."""

import errno
import fcntl
import os
import secrets
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from streetform.errors import InputError

LOCK = ".lock"

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)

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


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Keeps other writers out until the block or the process ends.

    It makes the folder, and removes it again if nothing was put there.
    """
    key = (os.getpid(), threading.get_ident(), folder.resolve())
    if key in _held:
        yield
        return
    is_new, lock = not folder.exists(), folder.absolute() / LOCK
    with _take(lock):
        _held.add(key)
        try:
            yield
        finally:
            _held.remove(key)
            lock.unlink(missing_ok=True)
            if is_new:
                with suppress(OSError):
                    lock.parent.rmdir()


def _take(lock: Path) -> IO[str]:
    """Its holder removes the file, so a lock counts only if the file still has its name."""
    busy = InputError(f"{lock.parent}: another run is writing here; wait for it")
    while True:
        try:
            with suppress(FileExistsError):
                lock.parent.mkdir(parents=True)
            file = lock.open("a")
        except (FileNotFoundError, NotADirectoryError) as error:
            if isinstance(error, NotADirectoryError) or lock.parent.is_symlink():
                make_folder(lock.parent)  # It says that a file is in the way.
            raise busy from None  # It has just removed the folder.
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            file.close()
            raise busy from None
        with suppress(FileNotFoundError):
            if os.path.samestat(os.fstat(file.fileno()), lock.stat()):
                return file
        file.close()
