"""A model's mesh as a stream, from which the report is made on the side."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Self

from streetform.mesh import Mesh
from streetform.model import Model
from streetform.report.page import write_report
from streetform.report.view import MeshView
from streetform.tasks import Runner


class Surface:
    """The first pass counts the mesh. The `report` is written by the end of the `with` block."""

    def __init__(self, model: Model, runner: Runner, report: Path | None) -> None:
        self._model, self._runner, self._report = model, runner, report
        self._is_counted = False
        self._side = ThreadPoolExecutor(1)
        self._latest: Future[None] | None = None
        self.vertices = self.faces = 0
        self.held: list[Mesh] = []
        """The chunks, if they are few enough."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        try:
            if failure is None and self._latest is not None:
                self._latest.result()
        finally:  # Also after Ctrl-C, nothing may be written once the folder is unlocked.
            self._side.shutdown()

    def chunks(self) -> Iterator[Mesh]:
        if not self._is_counted:
            return self._first_pass()
        return iter(self.held) if self.held else (chunk for _, chunk in self._tiles())

    def _tiles(self) -> Iterator[tuple[Mesh, Mesh]]:
        return self._model.mesh_tiles(None, self._runner)

    def _first_pass(self) -> Iterator[Mesh]:
        model = self._model
        is_small = model.volume.bytes <= self._runner.budget.cache
        view = MeshView(model.settings, model.classes)
        for piece, chunk in self._tiles():
            self.vertices += len(chunk.vertices)
            self.faces += len(chunk.faces)
            self.held += [chunk] if is_small else []
            if self._report is not None:
                self._on_the_side(partial(view.add, piece))
            yield chunk
        self._is_counted = True
        if self._report is not None:
            self._on_the_side(partial(write_report, self._report, model, view))

    def _on_the_side(self, work: Callable[[], None]) -> None:
        """Waits for the work before, so that no pieces pile up."""
        if self._latest is not None:
            self._latest.result()
        self._latest = self._side.submit(work)
