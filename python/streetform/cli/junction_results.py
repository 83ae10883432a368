"""The pictures and pages of `streetform junction`."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from typer import echo

from streetform.errors import InputError
from streetform.io.images import write_png
from streetform.io.junctions.cases import read_truth
from streetform.io.maps.formats import FORMATS
from streetform.junction.evidence import JunctionEvidence
from streetform.junction.result import Junction
from streetform.report.gallery import write_gallery
from streetform.report.junction_page import write_junction_report
from streetform.report.junction_picture import draw_junction

LAYOUT = "layout.json"
_PICTURE, _REPORT, _GALLERY = "picture.png", "report.html", "gallery.png"
MAPS = {name: f"layout{format_.suffix}" for name, format_ in FORMATS.items()}
_BESIDE_LAYOUT = (_PICTURE, _REPORT, *MAPS.values())


def parse_formats(text: str) -> list[str]:
    """The maps that --format names. The layout's JSON is always written."""
    names = dict.fromkeys(text.lower().replace(",", " ").split())
    if unknown := [name for name in names if name not in (*MAPS, "json")]:
        raise InputError(f"--format takes json, {', '.join(MAPS)}, not {unknown[0]!r}")
    return [name for name in names if name in MAPS]


def require_replaceable(folder: Path) -> None:
    """A file with no layout beside it is not this command's: it may be the input."""
    for path in (folder / name for name in _BESIDE_LAYOUT):
        if path.exists() and not (folder / LAYOUT).exists():
            raise InputError(
                f"{path}: exists and is not a junction's result, so it is not replaced; "
                "choose another output folder"
            )


def clear(output: Path, case: str) -> None:
    """Remove what shows an earlier layout of the case."""
    for outdated in (*(output / case / name for name in _BESIDE_LAYOUT), output / _GALLERY):
        outdated.unlink(missing_ok=True)


def write_case_report(
    folder: Path,
    evidence: JunctionEvidence,
    result: Junction,
    road: NDArray[np.float64] | None = None,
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
    write_png(folder / _PICTURE, picture, compression=2)
    write_junction_report(folder / _REPORT, folder.name, picture, result)


def write_gallery_of(
    output: Path, cases: Mapping[str, Path], arm_counts: Mapping[str, int]
) -> None:
    """Of the cases that have a truth. Nothing else reads it."""
    entries = []
    for name, count in arm_counts.items():
        try:
            if (truth := read_truth(cases[name])) is not None:
                entries.append((name, output / name / _PICTURE, len(truth.widths) == count))
        except InputError as error:
            echo(f"note: left out of the gallery: {error}", err=True)
    if entries:
        write_gallery(output / _GALLERY, entries)
        right = sum(entry[2] for entry in entries)
        echo(f"Wrote {output / _GALLERY}: {right} of {len(entries)} arm counts are right")
