"""Makes a model's report on another thread, while its mesh is being written."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Self

from streetform.mesh import Mesh
from streetform.model import Model
from streetform.report.page import write_report
from streetform.report.view import MeshView


class SideReport:
    """Takes the mesh's pieces, then `finish`. The file exists by the end of the `with` block."""

    def __init__(self, path: Path, model: Model) -> None:
        self._path, self._model = path, model
        self._view = MeshView(model.settings, model.classes)
        self._thread = ThreadPoolExecutor(1)
        self._latest: Future[None] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        try:
            if failure is None and self._latest is not None:
                self._latest.result()
        finally:  # Also after Ctrl-C, nothing may be written once the folder is unlocked.
            self._thread.shutdown()

    def add(self, piece: Mesh) -> None:
        self._start(partial(self._view.add, piece))

    def finish(self) -> None:
        self._start(partial(write_report, self._path, self._model, self._view))

    def _start(self, work: Callable[[], None]) -> None:
        """Waits for the work before, so that no pieces pile up."""
        if self._latest is not None:
            self._latest.result()
        self._latest = self._thread.submit(work)
