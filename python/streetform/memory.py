"""How much memory a job may take, and who may take it when."""

from __future__ import annotations

import re
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from numbers import Real
from pathlib import Path

import psutil

from streetform.errors import InputError

TASK_BYTES = 500e6
"""What a task may take before it knows its size."""

_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")
_SAFE_SHARE = 0.8  # of what is free
_CACHE_SHARE = 0.1  # of the budget
_WORKING_SHARE = 0.8  # The rest is for results that wait to be written.
_INTERPRETER = 120e6  # bytes that Python and the libraries take
_SIZE = re.compile(r"(\d+(?:\.\d*)?|\.\d+) *(?:([kmgt])(i?)b?|b)")

_turns = threading.Condition()
_reserved: dict[object, float] = {}
_free_when_idle = 0


def available_bytes() -> int:
    """What is free on the machine, or left under a container's limit if that is less."""
    free = psutil.virtual_memory().available
    for path in map(Path, _CONTAINER_LIMITS):
        if path.exists() and (limit := path.read_text().strip()).isdigit():
            free = min(free, int(limit) - psutil.Process().memory_info().rss)
    return free


@dataclass(frozen=True)
class Budget:
    """The memory of one process. It decides what runs at once, and never the result."""

    given: float | None = None
    """In bytes; None for a safe share of what is free on the machine that asks."""

    @classmethod
    def of(cls, memory: str | float | None) -> Budget:
        """From bytes, or from text such as "2GB" or "1.5 GiB"."""
        size: object = memory
        if isinstance(memory, str) and (found := _SIZE.fullmatch(memory.strip().lower())):
            power = "bkmgt".index(found[2] or "b")
            size = float(found[1]) * (1024 if found[3] else 1000) ** power
        if size is None:
            return cls()
        if not (isinstance(size, Real) and 2 * _INTERPRETER <= float(size) < float("inf")):
            raise InputError(
                f"memory must be a size with its unit, such as 2GB, and at least "
                f"{2 * _INTERPRETER / 1e6:.0f}MB, not {memory!r}"
            )
        return cls(float(size))

    @property
    def total(self) -> float:
        # While tasks run, what is free says little: they may or may not have taken their shares.
        return self.given or _INTERPRETER + _SAFE_SHARE * (
            _free_when_idle if _reserved else available_bytes()
        )

    @property
    def cache(self) -> float:
        """For records that are kept to be read again."""
        return _CACHE_SHARE * self.total

    @property
    def working(self) -> float:
        """For the tasks that run at once."""
        return _WORKING_SHARE * self.total - _INTERPRETER

    @staticmethod
    def total_for(working: float) -> float:
        return (working + _INTERPRETER) / _WORKING_SHARE

    @contextmanager
    def reserved(self, size: float, poll: Callable[[], None]) -> Iterator[Callable[[float], bool]]:
        """Waits, calling `poll`, until `size` fits beside the other threads' or they are done.

        Yields a function that changes the size if that fits now, and says whether it did.
        """
        key = object()

        def resize(size: float) -> bool:
            global _free_when_idle
            with _turns:
                if not _reserved:
                    _free_when_idle = available_bytes()
                others = sum(held for other, held in _reserved.items() if other is not key)
                if others and others + size > self.working:
                    return False
                _reserved[key] = size
                _turns.notify_all()
                return True

        try:
            while not resize(size):
                with _turns:
                    _turns.wait(0.05)
                poll()
            yield resize
        finally:
            with _turns:
                _reserved.pop(key, None)
                _turns.notify_all()
