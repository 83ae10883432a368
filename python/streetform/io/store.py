"""Named arrays and their description in a versioned zarr group, replaced atomically.

The arrays lie in a subgroup with a fresh name, and the root's metadata names that subgroup. So
one rename switches from the old contents to the new, and a crash leaves one of them whole.
"""

import json
import math
import re
import secrets
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import zarr
from numpy.typing import NDArray
from zarr.codecs import BloscCodec, Crc32cCodec

from streetform.errors import InputError
from streetform.io.atomic import flush, make_folder, replacing

FORMAT = "streetform model"
FORMAT_VERSION = 2

_CONTENTS = re.compile("data-[0-9a-f]{16}")
_CHUNK_BYTES = 1 << 22


def write_store(
    path: Path, description: Mapping[str, Any], arrays: Mapping[str, NDArray[Any]]
) -> None:
    require_replaceable(path)
    make_folder(path)
    name = f"data-{secrets.token_hex(8)}"
    attributes = {"format": FORMAT, "version": FORMAT_VERSION, "contents": name, **description}
    try:
        _write_arrays(path / name, arrays)
        with replacing(path / "zarr.json") as partial:
            root = {"zarr_format": 3, "node_type": "group", "attributes": attributes}
            partial.write_text(json.dumps(root), encoding="utf-8")
        flush(path)
    finally:
        current = _attributes(path).get("contents")
        for folder in path.glob("data-*"):
            if _CONTENTS.fullmatch(folder.name) and folder.name != current:
                shutil.rmtree(folder, ignore_errors=True)


def require_replaceable(path: Path) -> None:
    """Refuse a path that holds anything but a model, or the remains of an interrupted save."""
    if not path.exists() or _attributes(path):
        return
    if not path.is_dir() or not all(
        _CONTENTS.fullmatch(entry.name) or entry.suffix == ".partial" for entry in path.iterdir()
    ):
        raise InputError(f"{path}: exists and is not a streetform model, so it is not replaced")


def read_store(path: Path) -> tuple[dict[str, Any], dict[str, NDArray[Any]]]:
    attributes = _attributes(path)
    if not attributes:
        raise InputError(
            f"{path}: is not a streetform model" if path.exists() else f"{path}: not found"
        )
    if (version := attributes.get("version")) not in range(1, FORMAT_VERSION + 1):
        raise InputError(
            f"{path}: has format version {version}, but this streetform reads versions "
            f"1 to {FORMAT_VERSION}; upgrade it"
        )
    try:
        arrays = {}
        for name, array in zarr.open_group(path / attributes["contents"], mode="r").arrays():
            if array.nchunks_initialized != array.nchunks:  # zarr would read zeros
                raise ValueError(f"files of the array {name!r} are missing")
            arrays[name] = np.asarray(array)
    except (OSError, KeyError, TypeError, ValueError, RuntimeError) as error:
        raise InputError(f"{path}: is damaged: {error}") from error
    return attributes, arrays


def _write_arrays(folder: Path, arrays: Mapping[str, NDArray[Any]]) -> None:
    group = zarr.create_group(folder)
    for name, values in arrays.items():
        row_bytes = values.itemsize * math.prod(values.shape[1:])
        rows = max(min(len(values), _CHUNK_BYTES // row_bytes), 1)
        group.create_array(
            name,
            data=values,
            chunks=(rows, *values.shape[1:]),
            compressors=[BloscCodec(cname="zstd", clevel=1, shuffle="shuffle"), Crc32cCodec()],
            config={"write_empty_chunks": True},
        )
    for entry in (*folder.rglob("*"), folder):
        flush(entry)


def _attributes(path: Path) -> dict[str, Any]:
    """The root's attributes, or nothing if it is not a model."""
    try:
        attributes = dict(json.loads((path / "zarr.json").read_bytes())["attributes"])
    except (FileNotFoundError, NotADirectoryError, KeyError, TypeError, ValueError):
        return {}
    return attributes if attributes.get("format") == FORMAT else {}
