"""Makes an InputError of a file that cannot be read."""

from collections.abc import Iterator
from contextlib import contextmanager

from streetform.errors import InputError


@contextmanager
def readable(name: object) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"{name}: cannot be read ({error.strerror or error})") from error
