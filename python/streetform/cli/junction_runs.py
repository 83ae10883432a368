"""Runs `streetform junction` on one case or one model, and writes what it finds."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from streetform.cli.junction_files import LAYOUT, MAPS, clear, require_replaceable
from streetform.errors import InputError
from streetform.io.junctions.cases import model_at, read_case
from streetform.io.maps.crs import Projection
from streetform.io.storage.shelf import require_visible
from streetform.junction.evidence import JunctionEvidence
from streetform.junction.inference import infer_junction
from streetform.junction.prior import JunctionPrior
from streetform.junction.result import Junction, JunctionSettings
from streetform.tasks import watch

Line = tuple[str, bool]
"""Text to print, and whether it is a problem."""


class Outcome(NamedTuple):
    lines: list[Line]
    arms: int | None = None
    """Of a single case."""
    failed: bool = False


def junction_folders(output: Path, model: str) -> list[Path]:
    """The folders that hold, or would hold, a model's junctions."""
    pattern = re.compile(re.escape(model) + r"-junction-[1-9]\d*")
    return [folder for folder in output.iterdir() if pattern.fullmatch(folder.name)]


@dataclass(frozen=True)
class Run:
    output: Path
    settings: JunctionSettings
    prior: JunctionPrior
    report: bool
    formats: list[str] | None
    """None: with a report, those that can be written."""
    crs: str | None
    driven_only: bool

    def any(self, name: str, path: Path) -> Outcome:
        """One task of a batch. Bad input fails only itself."""
        require_visible(self.output)
        lines: list[Line] = []
        try:
            if (model := model_at(path)) is None:
                result, lines = self._case(name, path)
                return Outcome(lines, len(result.layout.widths))
            lines.extend(self._model(name, model))
        except InputError as error:
            lines.append((f"error: {name}: {error}", True))
            for folder in (self.output / name, *junction_folders(self.output, name)):
                if (folder / LAYOUT).exists():
                    lines.append((f"note: {folder} still holds an earlier result", True))
            return Outcome(lines, failed=True)
        return Outcome(lines)

    def _case(self, name: str, path: Path) -> tuple[Junction, list[Line]]:
        evidence = read_case(path, self.crs)
        result = infer_junction(evidence, prior=self.prior, **dict(self.settings))
        lines = self._write(name, evidence, result)
        if self.crs is None and result.crs is not None:
            (place,) = Projection(result.crs).to_degrees(np.array([complex(*result.layout.center)]))
            where = f"longitude {place.real:.5f}, latitude {place.imag:.5f}"
            lines.append((f"{name}: is at {where}; its metres are those of {result.crs}", False))
        return result, lines

    def _model(self, name: str, path: Path) -> Iterator[Line]:
        from streetform.io.storage.model_folder import load
        from streetform.pipeline.junctions import survey

        earlier, count = set(junction_folders(self.output, name)), 0
        for folder in earlier:
            require_replaceable(folder)
        if self.settings.observer is not None:
            yield f"note: {name}: --observer is not used, since a model holds its own path", True
        model = load(path)
        for count, found in enumerate(
            survey(model, self.settings, self.prior, lambda _, share: watch(share or 0), self.crs),
            1,
        ):
            numbered = f"{name}-junction-{count}"
            yield from self._write(
                numbered, found.evidence, found.junction, found.view.road_points()
            )
            earlier.discard(self.output / numbered)
        for folder in filter(lambda folder: (folder / LAYOUT).exists(), earlier):
            clear(self.output, folder.name)
            (folder / LAYOUT).unlink()
            if not any(folder.iterdir()):
                folder.rmdir()
        if not count:
            yield f"{name}: there is no junction along the drive", False

    def _write(
        self,
        name: str,
        evidence: JunctionEvidence,
        result: Junction,
        road: NDArray[np.float64] | None = None,
    ) -> list[Line]:
        clear(self.output, name)
        result.save(self.output / name / LAYOUT)
        if self.report:
            from streetform.cli.junction_reports import write_case_report

            write_case_report(self.output / name, evidence, result, road)
        arms = len(result.layout.widths)
        chance, verdict = result.arm_count_probability[arms], result.diagnostics.verdict
        notes = [(f"note: {name}: {note}", True) for note in result.notes]
        notes += self._write_maps(name, result)
        return [(f"{name}: {arms} arms, with probability {chance:.2f}. {verdict}", False), *notes]

    def _write_maps(self, name: str, result: Junction) -> list[Line]:
        usual = list(MAPS) if self.report else []
        try:
            for format_ in usual if self.formats is None else self.formats:
                path = self.output / name / MAPS[format_]
                result.save(path, name=name, driven_only=self.driven_only)
        except InputError as error:
            if self.formats is not None:
                raise
            return [(f"note: {name}: no maps are written: {error}", True)]
        return []
