"""Draws the library's progress reports."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from streetform.progress import Progress, silent


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A bar on standard error, if that is a terminal."""
    if not sys.stderr.isatty():
        yield silent
        return
    from rich import progress as bars
    from rich.console import Console

    console = Console(stderr=True)
    columns = (bars.TextColumn("{task.description:8}"), bars.BarColumn(), bars.TimeElapsedColumn())
    display = bars.Progress(*columns, console=console, transient=True)
    stages: dict[str, bars.TaskID] = {}

    def show(stage: str, share: float | None) -> None:
        if stage not in stages:
            for earlier in stages.values():
                display.update(earlier, total=1, completed=1)
            stages[stage] = display.add_task(stage, total=None)
        if share is not None:
            display.update(stages[stage], total=1, completed=share)

    with display:
        yield show
