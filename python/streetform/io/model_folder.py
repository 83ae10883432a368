"""Saves and opens models. docs/formats.md describes the folder."""

from __future__ import annotations

from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np

from streetform import _core
from streetform.classes import ClassSet
from streetform.errors import InputError
from streetform.io import records, store
from streetform.io.shelf import Shelf
from streetform.memory import Budget
from streetform.model import Model
from streetform.motion import Motion
from streetform.prior import SurfacePrior
from streetform.prior_file import Surface
from streetform.settings import Settings
from streetform.summary import Summary
from streetform.validation import as_path
from streetform.volume.arrays import Crossed, Labelled, Measured
from streetform.volume.fingerprints import Fingerprint
from streetform.volume.tiles import Entry, Tiles
from streetform.volume.tiling import Tiling


def save(model: Model, path: Path) -> None:
    surfaces = (Surface.of(pair, shape) for pair, shape in model.prior.all_pairs().items())
    motion = f"motion-{Fingerprint(model.motion)}"
    description = {
        "settings": model.settings.model_dump(mode="json"),
        "classes": model.classes.model_dump(mode="json"),
        "prior": [surface.model_dump(exclude_none=True) for surface in surfaces],
        "summary": model.summary.model_dump(mode="json"),
        "tiles": [[*tile, *entry] for tile, entry in model.volume.entries.items()],
        "motion": motion,
        "batches": model.batches,
    }
    with store.writing(path):
        shelf = Shelf(path, room=0)
        model.volume.moved_to(shelf)
        shelf.put(motion, vars(model.motion), {})
        store.commit(path, description, {motion, *model.volume.records})


def load(path: str | Path, *, memory: str | float | None = None) -> Model:
    """Read what `Model.save` wrote.

    A model that takes over a tenth of `memory` stays in its folder, and is read tile by tile.
    """
    path, room = as_path(path), Budget.of(memory).cache
    description = store.read_description(path)
    try:
        settings = Settings.model_validate(description["settings"])
        classes = ClassSet.model_validate(description["classes"])
        surfaces = map(Surface.model_validate, description["prior"])
        pairs = {(entry.between[0], entry.between[1]): entry.wulff_shape() for entry in surfaces}
        read = _version_1 if description["version"] == 1 else _version_2
        volume, motion = read(Shelf(path, room), description, Tiling(settings.tile_size))
        if volume.bytes <= room:
            volume = volume.moved_to(Shelf())
            volume.check(len(classes.names))
        return Model(
            settings,
            classes,
            SurfacePrior(classes.names, pairs),
            Summary.model_validate(description["summary"]),
            volume,
            motion,
            tuple(description.get("batches", ())),
        )
    except InputError as error:
        raise error if str(path) in str(error) else _damaged(path, error) from None
    except (KeyError, TypeError, ValueError) as error:
        raise _damaged(path, error) from error


def _version_2(shelf: Shelf, description: dict[str, Any], tiling: Tiling) -> tuple[Tiles, Motion]:
    entries = {
        (int(x), int(y)): Entry(_record(shelf, record), int(voxels), bool(colored))
        for x, y, record, voxels, colored in description["tiles"]
    }
    record = _record(shelf, description["motion"])
    motion = Motion(**{field.name: shelf.get(record, field.name) for field in fields(Motion)})
    motion.check()
    return Tiles(tiling, shelf, entries), motion


def _version_1(shelf: Shelf, description: dict[str, Any], tiling: Tiling) -> tuple[Tiles, Motion]:
    """It is in one piece, and lacks the counts of free space.

    Frames that are added later need those. So a voxel that was seen and found free gets as many
    as outweigh the frames that hit it.
    """
    record = _record(shelf, description["contents"])
    labelled, measured = Labelled.read(shelf, record), Measured.read(shelf, record)
    hits = np.zeros(labelled.labels.shape, np.float32)
    hits.put(_core.Grid(labelled.bricks).locate(measured.coords), measured.measurements[:, 0])
    passes = (2 + 2 * hits).clip(max=65535) * ((labelled.labels == 0) & (labelled.observed > 0))
    crossed = Crossed(labelled.bricks, passes.astype(np.uint16))
    return Tiles.cut(tiling, labelled, measured, crossed), Motion()


def _record(shelf: Shelf, name: str) -> str:
    if not (records.NAME.fullmatch(name) and shelf.has(name)):
        raise ValueError(f"{name} is missing")
    return name


def _damaged(path: Path, error: Exception) -> InputError:
    return InputError(f"{path}: is damaged: {error}")
