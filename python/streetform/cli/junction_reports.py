"""The pictures and pages of `streetform junction`."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from typer import echo

from streetform.cli.junction_files import GALLERY, PICTURE, REPORT
from streetform.errors import InputError
from streetform.io.images import write_png
from streetform.io.junctions.cases import read_truth
from streetform.junction.evidence import JunctionEvidence
from streetform.junction.result import Junction
from streetform.report.gallery import write_gallery
from streetform.report.junction_page import write_junction_report
from streetform.report.junction_picture import draw_junction


def write_case_report(
    folder: Path,
    evidence: JunctionEvidence,
    result: Junction,
    road: NDArray[np.float64] | None,
) -> None:
    layout = result.layout
    picture = draw_junction(
        evidence,
        layout,
        samples=result.samples,
        lanes=[(result.lanes[turn], result.turn_probability[turn]) for turn in result.turns()],
        arm_count_probability=result.arm_count_probability,
        observer=result.settings.observer,
        title=folder.name,
        road=road,
    )
    write_png(folder / PICTURE, picture, compression=2)
    write_junction_report(folder / REPORT, folder.name, picture, result)


def write_gallery_of(
    output: Path, cases: Mapping[str, Path], arm_counts: Mapping[str, int]
) -> None:
    """Of the cases that have a truth. Nothing else reads it."""
    entries = []
    for name, count in arm_counts.items():
        try:
            if (truth := read_truth(cases[name])) is not None:
                entries.append((name, output / name / PICTURE, len(truth.widths) == count))
        except InputError as error:
            echo(f"note: left out of the gallery: {error}", err=True)
    if entries:
        write_gallery(output / GALLERY, entries)
        right = sum(entry[2] for entry in entries)
        echo(f"Wrote {output / GALLERY}: {right} of {len(entries)} arm counts are right")
