"""Opens a LAS or LAZ file with laspy, so that damage gives an InputError."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from streetform.errors import InputError
from streetform.extras import require
from streetform.io.scans.cloud import reading

_RECORD_HEADER = 54  # bytes
_POINT_LAYERS = 9


@contextmanager
def opened(path: Path) -> Iterator[Any]:
    require("laspy", "las", "a LAS file")
    if path.suffix.lower() == ".laz":
        require("lazrs", "las", "a LAZ file")
    import laspy

    with reading(path), path.open("rb") as stream:
        _check_counts(stream, path.stat().st_size)
        stream.seek(0)
        try:
            # The parallel decompressor's threads do not survive a fork.
            with laspy.open(stream, laz_backend=laspy.LazBackend.Lazrs) as file:
                yield file
        except (InputError, KeyboardInterrupt, SystemExit, GeneratorExit):
            raise
        except BaseException as error:  # A panic in lazrs is no Exception.
            raise InputError(f"is truncated, damaged or not LAS ({error})") from error


def _check_counts(stream: BinaryIO, size: int) -> None:
    """laspy loops over a damaged count of records, and lazrs aborts on one of chunks."""

    def number(offset: int, length: int) -> int:
        stream.seek(min(offset, size))
        return int.from_bytes(stream.read(length), "little")

    points_start, records = number(96, 4), number(100, 4)
    if number(25, 1) >= 4:  # The minor version; LAS 1.4 has records after the points too.
        records += number(243, 4)
    is_compressed = number(104, 1) & 0x80
    chunks = number(number(points_start, 8) + 4, 4) if is_compressed else 0
    if max(points_start, records * _RECORD_HEADER, chunks) > size:
        raise InputError("is truncated, damaged or not LAS: its header counts more than it holds")


def check_layers(path: Path, header: Any) -> None:
    """A chunk of LAZ 1.4 starts with the sizes of its layers, which lazrs allocates unchecked."""
    layout = header.point_format
    if not (header.are_points_compressed and layout.id >= 6 and header.point_count):
        return
    import lazrs  # type: ignore[import-untyped]

    record = lazrs.LazVlr(header.vlrs.get("LasZipVlr")[0].record_data)
    optional = {"red", "nir", "wavepacket_index"} & set(layout.standard_dimension_names)
    layers = _POINT_LAYERS + len(optional) + layout.num_extra_bytes
    with path.open("rb") as stream:
        stream.seek(header.offset_to_point_data)
        start = header.offset_to_point_data + 8
        for points, size in lazrs.read_chunk_table(stream, record):
            stream.seek(start + layout.size + 4)  # Past the first point and the count.
            if points and np.frombuffer(stream.read(4 * layers), "<u4").sum() > size:
                raise InputError("is damaged: a chunk counts more bytes than it holds")
            start += size
