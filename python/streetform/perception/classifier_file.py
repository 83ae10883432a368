"""The classifier's file: JSON that holds LightGBM's text model, the ids and the class set."""

import hashlib
import json
from pathlib import Path

from streetform.classes import ClassSet
from streetform.errors import InputError
from streetform.io.atomic import replacing
from streetform.io.file_errors import readable

_FORMAT, _VERSION = "streetform-classifier", 1
_MOST_BYTES = 100_000_000


def write_classifier(path: Path, trees: str, ids: tuple[int, ...], classes: ClassSet) -> None:
    content = {"ids": ids, "classes": classes.model_dump(mode="json"), "trees": trees}
    header = {"format": _FORMAT, "version": _VERSION, "sha256": _checksum(content)}
    with replacing(path) as partial:
        partial.write_text(json.dumps(header | content) + "\n", encoding="utf-8")


def read_classifier(path: Path) -> tuple[str, tuple[int, ...], ClassSet]:
    """The trees, the ids and the class set."""
    foreign = f"{path}: is damaged, or not a file written by `streetform learn classifier`"
    with readable(path):
        data = path.read_bytes() if path.stat().st_size <= _MOST_BYTES else b""
    try:
        stored = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise InputError(foreign) from error
    if not isinstance(stored, dict) or stored.get("format") != _FORMAT:
        raise InputError(foreign)
    if stored.get("version") != _VERSION:
        raise InputError(
            f"{path}: has version {stored.get('version')!r}, which needs a newer streetform; "
            f"this one reads version {_VERSION}"
        )
    # LightGBM may end the process on garbled trees, so it must never see any.
    content = {key: stored.get(key) for key in ("ids", "classes", "trees")}
    if stored.get("sha256") != _checksum(content):
        raise InputError(f"{path}: is damaged or was edited: its checksum does not match")
    return stored["trees"], tuple(stored["ids"]), ClassSet.model_validate(stored["classes"])


def _checksum(content: object) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()
