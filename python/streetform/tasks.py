"""Runs independent tasks, on this process's threads or on a Dask cluster.

Both are a `concurrent.futures.Executor`, so the tasks and their order are the same.
"""

from __future__ import annotations

import logging
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import (
    FIRST_COMPLETED,
    CancelledError,
    Executor,
    Future,
    ThreadPoolExecutor,
    wait,
)
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from typing import Any, TypeVar

from streetform import _core
from streetform.errors import InputError
from streetform.extras import require
from streetform.memory import TASK_BYTES, Budget
from streetform.progress import Progress, require_callback, silent

Result = TypeVar("Result")

_QUEUED = 16  # results for each lane that may wait for a slow task before them
_CONNECT_SECONDS = 10
_local = threading.local()


class _StoppedError(Exception):
    """Ends a thread's task when its caller has given up."""


def watch(share: float = 0.0) -> None:
    """For a task to call often, with the share of it that is done. Raises if it is to stop."""
    if (listener := getattr(_local, "listener", None)) is not None:
        listener(share)


@dataclass(frozen=True)
class Runner:
    budget: Budget = field(default_factory=Budget)
    progress: Progress = silent
    client: Any = None
    """A `distributed.Client`, or None for this process."""

    def __post_init__(self) -> None:
        require_callback(self.progress)
        if self.client is not None and not hasattr(self.client, "get_executor"):
            raise InputError(f"client must be a distributed.Client, not {self.client!r:.60}")

    def map(
        self,
        stage: str,
        tasks: Sequence[Callable[[], Result]],
        sizes: Sequence[float] | None = None,
        span: tuple[float, float] = (0.0, 1.0),
        *,
        result_bytes: float = 0,
        mostly_serial: bool = False,
    ) -> Iterator[Result]:
        """The results in order. `sizes` guess each task's work.

        `span` is the part of the stage that these tasks are. Results of up to `result_bytes` are
        made only as far ahead as the budget can hold them. Tasks that are `mostly_serial` inside
        run side by side even if they are few.
        """
        sizes = [size + 1e-9 for size in sizes] if sizes else [1.0] * len(tasks)
        scale, done = (span[1] - span[0]) / (sum(sizes) or 1), span[0]
        with self._executor(sizes, mostly_serial) as (executor, lanes):
            upcoming, ahead = iter(tasks), _QUEUED * lanes
            if result_bytes:
                ahead = min(2 * lanes, max(int(self.budget.cache // result_bytes), 2))
            running: deque[Future[Result]] = deque()
            for size in sizes:
                report = partial(self._report, stage, done, size * scale)
                report(0.0)
                if executor is None:
                    yield _run(next(upcoming), report)
                else:
                    while not _top_up(running, map(executor, upcoming), ahead, lanes):
                        report(0.0)
                    yield running.popleft().result()
                done += size * scale

    def _report(self, stage: str, start: float, size: float, share: float) -> None:
        self.progress(stage, min(start + size * share, 1.0))

    @contextmanager
    def _executor(
        self, sizes: Sequence[float], mostly_serial: bool
    ) -> Iterator[tuple[Callable[[Callable[[], Result]], Future[Result]] | None, int]]:
        """A way to start a task, or None to run each in turn; and how many run at once."""
        pool: Executor
        if self.client is not None:
            from distributed import KilledWorker

            pool = self.client.get_executor(pure=False)
            try:
                yield partial(pool.submit, _run), max(sum(self.client.nthreads().values()), 1)
            except KilledWorker as error:
                raise InputError(
                    "one task killed several workers, most likely for lack of memory; give "
                    "--memory as what each worker may use. Finished tiles are kept"
                ) from error
            except CancelledError as error:
                raise InputError(
                    "the Dask scheduler went away, or cancelled the work. Finished tiles are kept"
                ) from error
            finally:
                pool.shutdown(wait=False)
            return

        # A task is parallel inside, but whole tasks side by side waste less, if they are many.
        threads = _core.threads()
        fitting = self.budget.working // TASK_BYTES
        count = sum(sizes) / max(sizes, default=1)
        lanes = int(min(threads, fitting, count + 0.25 if mostly_serial else count / 2))
        if lanes < 2:
            yield None, 1
            return
        stopped = threading.Event()

        def stop_if_asked(_: float) -> None:
            if stopped.is_set():
                raise _StoppedError

        pool = ThreadPoolExecutor(
            lanes, initializer=_core.set_threads, initargs=(threads // lanes,)
        )
        try:
            yield lambda task: pool.submit(_run, task, stop_if_asked), lanes
        finally:
            stopped.set()
            pool.shutdown(cancel_futures=True)


@contextmanager
def connected(scheduler: str | None) -> Iterator[Any]:
    """A client of the Dask scheduler at that address; None without one."""
    if scheduler is None:
        yield None
        return
    require("distributed", "cluster", "--scheduler")
    from distributed import Client

    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)  # It logs what it raises.
    try:
        client = Client(scheduler, timeout=_CONNECT_SECONDS)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {scheduler} ({error})") from error
    with client:
        yield client


def _top_up(
    running: deque[Future[Result]], starter: Iterator[Future[Result]], ahead: int, lanes: int
) -> bool:
    """Starts tasks as lanes come free, and waits a moment. Says whether the first is done.

    Dask would deal out a long queue at once, without knowing which tasks are large.
    """
    unfinished = [future for future in running if not future.done()]
    room = min(ahead - len(running), lanes + (lanes + 1) // 2 - len(unfinished))
    started = list(islice(starter, max(room, 0)))
    running += started
    if running[0].done():
        return True
    wait(unfinished + started, timeout=0.1, return_when=FIRST_COMPLETED)
    return False


def _run(task: Callable[[], Result], listener: Callable[[float], None] | None = None) -> Result:
    outer, _local.listener = getattr(_local, "listener", None), listener
    try:
        return task()
    finally:
        _local.listener = outer
