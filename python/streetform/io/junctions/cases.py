"""Finds junction cases on disk, and reads their evidence and their true layouts."""

import json
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel, Field, FiniteFloat, ValidationError

from streetform.defaults import MODEL_NAME
from streetform.errors import InputError
from streetform.io.junctions.motion_tables import Kind, read_motion
from streetform.io.junctions.ros_map import read_ros_map
from streetform.io.maps.crs import Projection, utm_zone
from streetform.io.source import list_folder, natural_order
from streetform.io.text import read_text
from streetform.junction.evidence import JunctionEvidence
from streetform.junction.layout import Layout
from streetform.validation import first_fault

_MAP_SUFFIXES = (".yaml", ".yml")
_TABLE_SUFFIXES = (".csv", ".tsv", ".txt")
_TABLES: dict[str, Kind] = {"flow.csv": "flow", "tracks.csv": "tracks"}
_TRUTH = "truth.json"


class _Arm(BaseModel):
    heading_deg: FiniteFloat
    width: float | None = Field(None, gt=0, allow_inf_nan=False)
    observed: bool = True


class _Truth(BaseModel):
    center: tuple[FiniteFloat, FiniteFloat]
    arms: list[_Arm]
    driven: list[tuple[int, int]] | None = None


def find_cases(paths: Iterable[str | Path]) -> dict[str, Path]:
    """The cases by name, in numeric order.

    Each path is a case folder, a folder of case folders, or one map, flow or tracks file. A model,
    or the folder that it was reconstructed into, counts as a case folder.
    """
    cases: dict[str, Path] = {}
    for path in paths:
        for case in _cases_at(Path(path)):
            # Links are not followed, so that a linked case keeps the name that the user gave it.
            whole = Path(os.path.normpath(case.absolute()))
            name = whole.name if case.is_dir() else whole.stem
            if model_at(case) == case:
                name = (whole.name == MODEL_NAME and whole.parent.name) or whole.stem
            if not cases.setdefault(name, case).samefile(case):
                raise InputError(
                    f"two cases are named {name!r}: {cases[name]} and {case}; rename one, or put "
                    "files that belong together into one folder and give that"
                )
    return {name: cases[name] for name in sorted(cases, key=natural_order)}


def model_at(path: Path) -> Path | None:
    """The model that a path is or holds, unless it is a case folder with evidence of its own."""
    if not path.is_dir() or _has_evidence(path):
        return None
    return path if (path / "zarr.json").exists() else list_folder(path).get(MODEL_NAME)


def read_case(path: str | Path, crs: str | None = None) -> JunctionEvidence:
    """The evidence in a case folder, or in one map, flow or tracks file.

    `crs` is the system that x and y are in. Longitude and latitude are projected to it, or
    without it to their UTM zone.
    """
    path = Path(path)
    parts: dict[str, Any] = {}
    tables = []
    for file in _case_files(path):
        if file.suffix.lower() in _MAP_SUFFIXES:
            parts["grid"] = read_ros_map(file)
        else:
            tables.append(read_motion(file, _TABLES.get(file.name.lower())))
    in_degrees = [table for table in tables if table.in_degrees]
    try:
        if in_degrees and crs is None:
            if parts or any(len(table.positions) and not table.in_degrees for table in tables):
                raise InputError(
                    f"{in_degrees[0].path.name} is in longitude and latitude, but the other "
                    "evidence is in metres; name their system with --crs"
                )
            crs = utm_zone(in_degrees[0].middle())
        projection = None if crs is None else Projection(crs)
        parts |= {table.kind: table.rows(projection) for table in tables}
        return JunctionEvidence(**parts, crs=crs)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def read_truth(path: str | Path) -> Layout | None:
    """The observed arms in a case folder's truth.json; None if there is no such file."""
    path = Path(path)
    file = list_folder(path).get(_TRUTH) if path.is_dir() else None
    if file is None:
        return None
    text = read_text(file)
    try:
        truth = _Truth.model_validate(json.loads(text))
    except ValidationError as error:
        raise InputError(f"{file}: {first_fault(error)}") from error
    except (RecursionError, ValueError) as error:
        raise InputError(f"{file}: is not valid JSON ({error})") from error
    turns = truth.driven or []
    if not all(0 <= arm < len(truth.arms) for turn in turns for arm in turn):
        raise InputError(f"{file}: driven must hold arm indices from 0 to {len(truth.arms) - 1}")
    kept = {old: arm for old, arm in enumerate(truth.arms) if arm.observed}
    new = {old: index for index, old in enumerate(kept)}
    driven = frozenset((new[a], new[b]) for a, b in turns if a in new and b in new)
    return Layout(
        center=np.array(truth.center),
        headings_deg=np.array([arm.heading_deg for arm in kept.values()]),
        widths=np.array([arm.width for arm in kept.values()], np.float64),
        driven=None if truth.driven is None else driven,
    )


def _cases_at(path: Path) -> list[Path]:
    if model_at(path) is not None:
        return [path]
    may_hold_cases = path.is_dir() and not _has_evidence(path)
    if may_hold_cases and (cases := sorted(filter(_is_case_folder, path.iterdir()))):
        return cases
    _case_files(path)
    return [path]


def _has_evidence(folder: Path) -> bool:
    """A stray YAML file beside case folders does not make their parent a case."""
    return not list_folder(folder).keys().isdisjoint(["map.yaml", *_TABLES])


def _is_case_folder(path: Path) -> bool:
    """A folder with a truth alone counts, so that its lack of evidence is reported."""
    if path.name.startswith(".") or not path.is_dir():
        return False
    return any(_candidates(path)) or _TRUTH in list_folder(path) or model_at(path) is not None


def _case_files(path: Path) -> list[Path]:
    if not path.exists():
        raise InputError(f"{path}: there is no such file or folder")
    if not path.is_dir():
        if path.suffix.lower() not in _MAP_SUFFIXES + _TABLE_SUFFIXES:
            raise InputError(
                f"{path}: is not a case; give a folder, a map's .yaml file, or a .csv file of "
                "flow or tracks"
            )
        return [path]
    maps, tables = _candidates(path)
    if len(maps) > 1:
        names = ", ".join(file.name for file in maps[:5])
        raise InputError(f"{path}: has several YAML files ({names}); name the map map.yaml")
    if not maps and not tables:
        raise InputError(f"{path}: holds no evidence: no map.yaml, flow.csv or tracks.csv")
    return maps + tables


def _candidates(folder: Path) -> tuple[list[Path], list[Path]]:
    """A folder's possible maps, and its tables."""
    entries = list_folder(folder)
    maps = [file for name, file in entries.items() if name.endswith(_MAP_SUFFIXES)]
    named = [file for file in maps if file.stem.lower() == "map"]
    return named or maps, [entries[name] for name in _TABLES if name in entries]
