"""A model's folder: a zarr group whose attributes name the records that make the model.

Records never change, so one rename of the root's metadata switches from an old model to a new one,
and a crash leaves one of them whole. Records that the root does not name are unfinished work.
"""

import json
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from streetform.errors import InputError
from streetform.io import records
from streetform.io.atomic import LOCK, flush, locked, replacing

FORMAT = "streetform model"
FORMAT_VERSION = 2


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Keeps other writers out. Refuses a path that holds anything but a model or work on one."""
    if path.exists() and not _attributes(path):
        entries = path.iterdir() if path.is_dir() else [path]
        if not all(
            records.NAME.fullmatch(entry.name) or entry.suffix == ".partial" or entry.name == LOCK
            for entry in entries
        ):
            raise InputError(f"{path}: exists and is not a streetform model, so it is not replaced")
    with locked(path):
        yield


def commit(path: Path, description: Mapping[str, Any], kept: Collection[str]) -> None:
    """Switch to a model whose records, `kept`, are in place; then remove all others."""
    flush(path)
    attributes = {"format": FORMAT, "version": FORMAT_VERSION, **description}
    with replacing(path / "zarr.json") as partial:
        root = {"zarr_format": 3, "node_type": "group", "attributes": attributes}
        partial.write_text(json.dumps(root), encoding="utf-8")
    flush(path)
    found = [entry for entry in path.iterdir() if records.NAME.fullmatch(entry.name)]
    records.remove_records(entry for entry in found if entry.name not in kept)


def read_description(path: Path) -> dict[str, Any]:
    attributes = _attributes(path)
    if not attributes:
        if (path / LOCK).exists():
            raise InputError(f"{path}: holds an unfinished model; run its command again")
        raise InputError(
            f"{path}: is not a streetform model" if path.exists() else f"{path}: not found"
        )
    if (version := attributes.get("version")) not in range(1, FORMAT_VERSION + 1):
        raise InputError(
            f"{path}: has format version {version}, but this streetform reads versions "
            f"1 to {FORMAT_VERSION}; upgrade it"
        )
    return attributes


def _attributes(path: Path) -> dict[str, Any]:
    """The root's attributes, or nothing if it is not a model."""
    try:
        attributes = records.read_facts(path)
    except InputError:
        return {}
    return attributes if attributes.get("format") == FORMAT else {}
