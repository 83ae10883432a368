"""Records on disk: zarr groups of arrays that never change, and are whole or absent."""

import json
import re
import secrets
import shutil
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from streetform.errors import InputError
from streetform.io.atomic import flush, needing_room
from streetform.io.storage.encoding import array_files, group_file

Arrays = Mapping[str, NDArray[Any]]
Facts = Mapping[str, Any]
"""A record's attributes, which JSON must be able to hold."""

NAME = re.compile(
    r"(data|tile|motion|batch|evidence|run)-[0-9a-f]{16,}[-0-9_]*|\.[0-9a-f]{16}\.partial"
)

_FLUSHERS = 16  # A file system serves many waiting threads with one write to its journal.


def write_record(path: Path, arrays: Arrays, facts: Facts) -> None:
    """A name stands for its contents, so if another writer is first, nothing is lost.

    Until it is flushed, a power cut can damage it, which its checksums then show.
    """
    partial = _scratch_name(path)
    try:
        with needing_room(path.parent):
            partial.mkdir()
            for name, values in arrays.items():
                for key, data in array_files(values):
                    (file := partial / name / key).parent.mkdir(parents=True, exist_ok=True)
                    file.write_bytes(data)
            (partial / "zarr.json").write_bytes(group_file({**facts, "arrays": list(arrays)}))
            partial.rename(path)
    except OSError:
        if not path.is_dir():
            raise
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def flush_records(paths: Iterable[Path]) -> None:
    entries = (entry for path in paths for entry in (*path.rglob("*"), path))
    with ThreadPoolExecutor(_FLUSHERS) as pool:
        while batch := list(islice(entries, 32 * _FLUSHERS)):
            list(pool.map(flush, batch))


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
