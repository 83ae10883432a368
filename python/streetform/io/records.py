"""Records on disk: zarr groups of arrays that never change, and are whole or absent."""

import json
import math
import re
import secrets
import shutil
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from streetform.errors import InputError
from streetform.io.atomic import flush

Arrays = Mapping[str, NDArray[Any]]
Facts = Mapping[str, Any]
"""A record's attributes, which JSON must be able to hold."""

NAME = re.compile(
    r"(data|tile|motion|batch|evidence)-[0-9a-f]{16,}[-0-9_]*|\.[0-9a-f]{16}\.partial"
)

_CHUNK_BYTES = 1 << 22


def write_record(path: Path, arrays: Arrays, facts: Facts) -> None:
    """A name stands for its contents, so if another writer is first, nothing is lost."""
    import zarr
    from zarr.codecs import BloscCodec, Crc32cCodec

    partial = _scratch_name(path)
    try:
        group = zarr.create_group(partial, attributes={**facts, "arrays": list(arrays)})
        for name, values in arrays.items():
            row_bytes = values.itemsize * math.prod(values.shape[1:])
            rows = max(min(len(values), _CHUNK_BYTES // row_bytes), 1)
            group.create_array(
                name,
                data=values,
                chunks=(rows, *values.shape[1:]),
                compressors=[BloscCodec(cname="lz4", clevel=5, shuffle="shuffle"), Crc32cCodec()],
                config={"write_empty_chunks": True},
            )
        for entry in (*partial.rglob("*"), partial):
            flush(entry)
        partial.rename(path)
    except OSError:
        if not path.is_dir():
            raise
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def read_facts(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads((path / "zarr.json").read_bytes())["attributes"])
    except (OSError, KeyError, TypeError, ValueError) as error:
        raise _damaged(path, error) from error


def read_array(record: Path, name: str) -> NDArray[Any]:
    import zarr

    try:
        array = zarr.open_array(record / name, mode="r", zarr_format=3)
        chunks = sum(entry.is_file() for entry in (record / name / "c").rglob("*"))
        if chunks < array.nchunks:  # zarr would read zeros
            raise ValueError(f"files of the array {name!r} are missing")
        return np.asarray(array)
    except (OSError, KeyError, TypeError, ValueError, RuntimeError) as error:
        raise _damaged(record, error) from error


def remove_records(paths: Iterable[Path]) -> None:
    """Each loses its name first, so that a crash leaves no part of one that looks whole."""
    for path in paths:
        if path.exists():
            shutil.rmtree(path.rename(_scratch_name(path)), ignore_errors=True)


def _scratch_name(path: Path) -> Path:
    return path.with_name(f".{secrets.token_hex(8)}.partial")


def _damaged(record: Path, error: Exception) -> InputError:
    return InputError(f"{record.parent}: is damaged, or was replaced meanwhile: {error}")
