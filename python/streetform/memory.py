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

_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")
_SAFE_SHARE = 0.8  # of what is free
_CACHE_SHARE = 0.1  # of the budget
_INTERPRETER = 120e6  # bytes that Python and the libraries take
_SIZE = re.compile(r"(\d+(?:\.\d*)?|\.\d+) *(?:([kmgt])(i?)b?|b)")

_turns = threading.Condition()
_reserved: list[float] = []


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
        return self.given or _SAFE_SHARE * available_bytes() + _INTERPRETER + sum(_reserved)

    @property
    def cache(self) -> float:
        """For records that are kept to be read again."""
        return _CACHE_SHARE * self.total

    @property
    def working(self) -> float:
        """For the tasks that run at once."""
        return (1 - _CACHE_SHARE) * self.total - _INTERPRETER

    @staticmethod
    def total_for(working: float) -> float:
        return (working + _INTERPRETER) / (1 - _CACHE_SHARE)

    @contextmanager
    def reserved(self, size: float, poll: Callable[[], None]) -> Iterator[None]:
        """Waits, calling `poll`, until `size` fits beside the other threads' or they are done."""
        with _turns:
            while _reserved and sum(_reserved) + size > self.working:
                _turns.wait(0.05)
                poll()
            _reserved.append(size)
        try:
            yield
        finally:
            with _turns:
                _reserved.remove(size)
                _turns.notify_all()
