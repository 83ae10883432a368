"""Runs `streetform junction` on one case or one model, and writes what it finds."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from streetform.cli.junction_results import LAYOUT, clear, require_replaceable, write_case_report
from streetform.io.cases import read_case
from streetform.junction.evidence import JunctionEvidence
from streetform.junction.inference import infer_junction
from streetform.junction.prior import JunctionPrior
from streetform.junction.result import Junction, JunctionSettings
from streetform.progress import Progress

Line = tuple[str, bool]
"""Text to print, and whether it is a problem."""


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

    def case(self, name: str, path: Path) -> tuple[Junction, list[Line]]:
        evidence = read_case(path)
        result = infer_junction(evidence, prior=self.prior, **dict(self.settings))
        return result, self._write(name, evidence, result)

    def model(self, name: str, path: Path, progress: Progress) -> Iterator[Line]:
        from streetform.io.model_folder import load
        from streetform.pipeline.junctions import survey

        earlier, count = set(junction_folders(self.output, name)), 0
        for folder in earlier:
            require_replaceable(folder)
        if self.settings.observer is not None:
            yield f"note: {name}: --observer is not used, since a model holds its own path", True
        for count, found in enumerate(survey(load(path), self.settings, self.prior, progress), 1):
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
            write_case_report(self.output / name, evidence, result, road)
        arms = len(result.layout.widths)
        chance, verdict = result.arm_count_probability[arms], result.diagnostics.verdict
        notes = [(f"note: {name}: {note}", True) for note in result.notes]
        return [(f"{name}: {arms} arms, with probability {chance:.2f}. {verdict}", False), *notes]
