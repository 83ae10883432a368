"""Saves and opens models. docs/formats.md describes the folder."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from streetform import _core
from streetform.classes import ClassSet
from streetform.errors import InputError
from streetform.io.prior_file import Surface
from streetform.io.storage import records, store
from streetform.io.storage.shelf import Shelf
from streetform.memory import Budget
from streetform.model import Model
from streetform.motion import Motion
from streetform.prior import SurfacePrior
from streetform.settings import Settings
from streetform.summary import Summary
from streetform.validation import as_path
from streetform.volume.arrays import Crossed, Labelled, Measured
from streetform.volume.fingerprints import Fingerprint
from streetform.volume.tiles import Entry, Tiles
from streetform.volume.tiling import Tiling


def save(model: Model, path: Path) -> None:
    surfaces = (Surface.of(pair, shape) for pair, shape in model.prior.all_pairs().items())
    history = vars(model.motion) | {"frames": model.frame_marks}
    motion = f"motion-{Fingerprint(*((a.shape, a.tobytes()) for a in history.values()))}"
    description = {
        "settings": model.settings.model_dump(mode="json"),
        "classes": model.classes.model_dump(mode="json"),
        "prior": [surface.model_dump(exclude_none=True) for surface in surfaces],
        "summary": model.summary.model_dump(mode="json"),
        "tiles": [[*tile, *entry] for tile, entry in model.volume.entries.items()],
        "motion": motion,
    }
    with store.writing(path), store.undone_on_failure(path):
        shelf = Shelf(path, room=0)
        model.volume.moved_to(shelf)
        shelf.put(motion, history, {})
        store.commit(path, description)


def load(path: str | Path, *, memory: str | float | None = None) -> Model:
    """Read what `Model.save` wrote.

    A model that takes over a tenth of `memory` stays in its folder, and is read tile by tile.
    """
    path, budget = as_path(path), Budget.of(memory)
    model = replace(open_model(path, Shelf(path, budget.cache)), budget=budget)
    if model.volume.bytes > budget.cache:
        return model
    with _reading(path):
        volume = model.volume.moved_to(Shelf())
        volume.check(len(model.classes.names))
    return replace(model, volume=volume)


def open_model(path: Path, shelf: Shelf) -> Model:
    """The model whose tiles lie on `shelf`, the shelf of `path`. They are not read yet."""
    description = store.read_description(path)
    with _reading(path):
        settings = Settings.model_validate(description["settings"])
        classes = ClassSet.model_validate(description["classes"])
        surfaces = map(Surface.model_validate, description["prior"])
        pairs = {(entry.between[0], entry.between[1]): entry.wulff_shape() for entry in surfaces}
        prior = SurfacePrior(classes.names, pairs)
        summary = Summary.model_validate(description["summary"])
        tiling = Tiling(settings.tile_size)
        if description["version"] == 1:
            return Model(settings, classes, prior, summary, _version_1(shelf, description, tiling))
        return Model(settings, classes, prior, summary, *_version_2(shelf, description, tiling))


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise error if str(path) in str(error) else _damaged(path, error) from None
    except (KeyError, TypeError, ValueError) as error:
        raise _damaged(path, error) from error


def _version_2(
    shelf: Shelf, description: dict[str, Any], tiling: Tiling
) -> tuple[Tiles, Motion, NDArray[np.uint64]]:
    entries = {
        (int(x), int(y)): Entry(_record(shelf, record), int(voxels), bool(colored))
        for x, y, record, voxels, colored in description["tiles"]
    }
    record = _record(shelf, description["motion"])
    motion = Motion(**{field.name: shelf.get(record, field.name) for field in fields(Motion)})
    motion.check()
    return Tiles(tiling, shelf, entries), motion, shelf.get(record, "frames")


def _version_1(shelf: Shelf, description: dict[str, Any], tiling: Tiling) -> Tiles:
    """It is in one piece, and lacks the counts of free space.

    Frames that are added later need those. So a voxel that was seen and found free gets as many
    as outweigh the frames that hit it.
    """
    record = _record(shelf, description["contents"])
    labelled, measured = Labelled.read(shelf, record), Measured.read(shelf, record)
    hits = np.zeros(labelled.labels.shape, np.float32)
    hits.put(_core.Grid(labelled.bricks).locate(measured.coords), measured.frames)
    passes = (2 + 2 * hits).clip(max=65535) * ((labelled.labels == 0) & (labelled.observed > 0))
    crossed = Crossed(labelled.bricks, passes.astype(np.uint16))
    return Tiles.cut(tiling, labelled, measured, crossed, record)


def _record(shelf: Shelf, name: str) -> str:
    if not (records.NAME.fullmatch(name) and shelf.has(name)):
        raise ValueError(f"{name} is missing")
    return name


def _damaged(path: Path, error: Exception) -> InputError:
    return InputError(f"{path}: is damaged: {error}")
