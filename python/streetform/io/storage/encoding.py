"""The files of a zarr 3 group. zarr reads them, but takes longer to write them than the disk."""

import json
import math
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

_CHUNK_BYTES = 1 << 22
_LEVEL = 5


def group_file(attributes: Mapping[str, Any]) -> bytes:
    return _metadata("group", attributes=attributes)


def array_files(values: NDArray[Any]) -> Iterator[tuple[str, bytes]]:
    """By their paths in the array's folder. Chunks are whole rows, compressed and checksummed."""
    import google_crc32c
    from numcodecs import blosc

    blosc.use_threads = False  # They would put the blocks in any order.
    row = values.shape[1:]
    rows = max(min(len(values), _CHUNK_BYTES // (values.itemsize * math.prod(row))), 1)
    compression = {"cname": "lz4", "clevel": _LEVEL, "shuffle": "shuffle", "blocksize": 0}
    yield (
        "zarr.json",
        _metadata(
            "array",
            shape=values.shape,
            data_type=values.dtype.name,
            chunk_grid=_named("regular", chunk_shape=(rows, *row)),
            chunk_key_encoding=_named("default", separator="/"),
            fill_value=values.dtype.type(0).item(),
            codecs=[
                _named("bytes", endian="little"),
                _named("blosc", typesize=values.itemsize, **compression),
                {"name": "crc32c"},
            ],
        ),
    )
    for index, start in enumerate(range(0, len(values), rows)):
        chunk = np.ascontiguousarray(values[start : start + rows], values.dtype.newbyteorder("<"))
        if len(chunk) < rows:
            chunk = np.pad(chunk, [(0, rows - len(chunk))] + [(0, 0)] * len(row))
        data = blosc.compress(chunk, b"lz4", _LEVEL, blosc.SHUFFLE)
        yield f"c/{index}" + "/0" * len(row), data + google_crc32c.value(data).to_bytes(4, "little")


def _named(name: str, **configuration: object) -> dict[str, object]:
    return {"name": name, "configuration": configuration}


def _metadata(node_type: str, **fields: object) -> bytes:
    return json.dumps({"zarr_format": 3, "node_type": node_type, **fields}).encode()
