"""A model's folder: a zarr group whose attributes name the records that make the model.

Records never change, so one rename of the root's metadata switches from an old model to a new one,
and a crash leaves one of them whole. Records that the root does not name are unfinished work.
"""

import json
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from streetform.errors import InputError
from streetform.io.atomic import flush, needing_room, replacing
from streetform.io.storage import records
from streetform.io.storage.encoding import group_file
from streetform.io.storage.lock import LOCK, locked

FORMAT = "streetform model"
FORMAT_VERSION = 2


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Keeps other writers out. Refuses a path that holds anything but a model or work on one."""
    if path.exists() and not _attributes(path) and _remains(path) is None:
        raise InputError(f"{path}: exists and is not a streetform model, so it is not replaced")
    with locked(path):
        yield


@contextmanager
def resuming(path: Path, job: str) -> Iterator[None]:
    """Marks the unfinished work as that of `job`. Another job's is removed if the disk is tight.

    Otherwise it stays until the next commit, since some may serve, or the command was mistyped.
    """
    marker, attributes = path / f"run-{job}", _attributes(path)
    if not marker.exists():
        unfinished = _unfinished(path, attributes)
        size = sum(file.stat().st_size for record in unfinished for file in record.rglob("*"))
        is_tight = size > shutil.disk_usage(path).free
        records.remove_records(old for old in unfinished if is_tight or old.match("run-*"))
        marker.mkdir()
    try:
        yield
    finally:
        if path.is_dir() and _unfinished(path, attributes) == [marker]:
            marker.rmdir()


@contextmanager
def undone_on_failure(path: Path) -> Iterator[None]:
    """Removes the records that the block wrote, if it fails before it commits."""
    earlier, before = root_of(path), set(path.iterdir())
    try:
        yield
    except BaseException:
        if root_of(path) == earlier:
            new = set(path.iterdir()) - before
            records.remove_records(entry for entry in new if records.NAME.fullmatch(entry.name))
        raise


def root_of(path: Path) -> bytes | None:
    """It changes exactly when the model does."""
    return (path / "zarr.json").read_bytes() if (path / "zarr.json").exists() else None


def commit(path: Path, description: Mapping[str, Any]) -> None:
    """Switch to a model whose records are in place, once they are flushed. Remove all others."""
    attributes = {"format": FORMAT, "version": FORMAT_VERSION, **description}
    root, earlier = path / "zarr.json", _named(_attributes(path))
    since = root.stat().st_mtime_ns if earlier else 0
    with needing_room(path):
        records.flush_records(
            path / name
            for name in sorted(_named(attributes))
            if (path / name).is_dir()
            and (name not in earlier or (path / name).stat().st_mtime_ns >= since)
        )
        flush(path)
        with replacing(root) as partial:
            partial.write_bytes(group_file(attributes))
    flush(path)
    with suppress(OSError):  # The model is saved, and the next save clears up.
        for litter in path.glob(".zarr.json.*.partial"):
            litter.unlink()
        records.remove_records(_unfinished(path, attributes))


def read_description(path: Path) -> dict[str, Any]:
    attributes = _attributes(path)
    if not attributes:
        if remains := _remains(path):
            if "zarr.json" in remains:
                raise InputError(f"{path}: is damaged: its zarr.json cannot be read")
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


def _named(attributes: Mapping[str, Any]) -> set[str]:
    return {found[0] for found in records.NAME.finditer(json.dumps(attributes))}


def _unfinished(path: Path, attributes: Mapping[str, Any]) -> list[Path]:
    """The records that the root, with these attributes, does not name."""
    named = _named(attributes)
    found = (entry for entry in path.iterdir() if records.NAME.fullmatch(entry.name))
    return [entry for entry in found if entry.name not in named]


def _remains(path: Path) -> set[str] | None:
    """The names in a folder that holds only parts of a model; else None."""
    if not path.is_dir():
        return None
    names = {entry.name for entry in path.iterdir()} - {".DS_Store"}
    own = set(filter(records.NAME.fullmatch, names))
    others = {name for name in names - own if not name.endswith(".partial")}
    return names if others <= ({LOCK, "zarr.json"} if own else {LOCK}) else None


def _attributes(path: Path) -> dict[str, Any]:
    """The root's attributes, or nothing if it is not a model."""
    try:
        attributes = records.read_facts(path)
    except InputError:
        return {}
    return attributes if attributes.get("format") == FORMAT else {}
