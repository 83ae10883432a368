"""Records on disk: zarr groups of arrays that never change, and are whole or absent."""

import json
import math
import re
import secrets
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from streetform.errors import InputError
from streetform.io.atomic import flush, needing_room

Arrays = Mapping[str, NDArray[Any]]
Facts = Mapping[str, Any]
"""A record's attributes, which JSON must be able to hold."""

NAME = re.compile(
    r"(data|tile|motion|batch|evidence|run)-[0-9a-f]{16,}[-0-9_]*|\.[0-9a-f]{16}\.partial"
)

_CHUNK_BYTES = 1 << 22


def write_record(path: Path, arrays: Arrays, facts: Facts, *, durable: bool) -> None:
    """A name stands for its contents, so if another writer is first, nothing is lost.

    A `durable` record is also whole or absent after a power cut.
    """
    partial = _scratch_name(path)
    try:
        with needing_room(path.parent):
            partial.mkdir()
            for name, data in _files(arrays, facts):
                (partial / name).parent.mkdir(parents=True, exist_ok=True)
                (partial / name).write_bytes(data)
            for entry in (*partial.rglob("*"), partial) if durable else ():
                flush(entry)
            partial.rename(path)
    except OSError:
        if not path.is_dir():
            raise
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def _files(arrays: Arrays, facts: Facts) -> Iterator[tuple[str, Any]]:
    """zarr only encodes. Its own writes run on other threads, and go on after one has failed."""
    import zarr
    from zarr.codecs import BloscCodec, Crc32cCodec

    files: dict[str, Any] = {}
    group = zarr.create_group(files, attributes={**facts, "arrays": list(arrays)})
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
        for key in files.keys() - {"zarr.json"}:
            yield key, files.pop(key).as_numpy_array()
    yield "zarr.json", files["zarr.json"].as_numpy_array()


def is_whole(path: Path) -> bool:
    try:
        for name in read_facts(path)["arrays"]:
            read_array(path, name)
    except (InputError, KeyError, TypeError):
        return False
    return True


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
    except (OSError, AttributeError, KeyError, TypeError, ValueError, RuntimeError) as error:
        raise _damaged(record, error) from error


def remove_records(paths: Iterable[Path]) -> None:
    """Each loses its name first, so that a crash leaves no part of one that looks whole."""
    for path in paths:
        with suppress(FileNotFoundError):
            shutil.rmtree(path.rename(_scratch_name(path)), ignore_errors=True)


def _scratch_name(path: Path) -> Path:
    return path.with_name(f".{secrets.token_hex(8)}.partial")


def _damaged(record: Path, error: Exception) -> InputError:
    return InputError(
        f"{record.parent}: is damaged, or was replaced meanwhile: {record.name}: {error}"
    )
