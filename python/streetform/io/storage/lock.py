"""Keeps two runs from writing to one folder."""

import fcntl
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from streetform.errors import InputError
from streetform.io.atomic import make_folder

LOCK = ".lock"

_held: set[tuple[int, int, Path]] = set()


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
