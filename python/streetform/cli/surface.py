"""A model's mesh as a stream of chunks, which can be read once for each format."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from streetform.mesh import Mesh
from streetform.model import Model
from streetform.tasks import Runner

if TYPE_CHECKING:
    from streetform.cli.side_report import SideReport


class Surface:
    """The first pass counts the mesh, and feeds the `report`."""

    def __init__(self, model: Model, runner: Runner, report: "SideReport | None") -> None:
        self._model, self._runner, self._report = model, runner, report
        self._is_counted = False
        self.vertices = self.faces = 0
        self.held: list[Mesh] = []
        """The chunks, if they are few enough."""

    def chunks(self) -> Iterator[Mesh]:
        if not self._is_counted:
            return self._first_pass()
        return iter(self.held) if self.held else (chunk for _, chunk in self._tiles())

    def _tiles(self) -> Iterator[tuple[Mesh, Mesh]]:
        return self._model.mesh_tiles(None, self._runner)

    def _first_pass(self) -> Iterator[Mesh]:
        is_small = self._model.volume.bytes <= self._runner.budget.cache
        for piece, chunk in self._tiles():
            self.vertices += len(chunk.vertices)
            self.faces += len(chunk.faces)
            self.held += [chunk] if is_small else []
            if self._report is not None:
                self._report.add(piece)
            yield chunk
        self._is_counted = True
        if self._report is not None:
            self._report.finish()
