"""Decodes a sensor_msgs/PointCloud2."""

from typing import Any

import numpy as np

from streetform.errors import InputError
from streetform.io.scans.cloud import Cloud, check_count, cloud_of

_TYPES = dict(enumerate(("i1", "u1", "i2", "u2", "i4", "u4", "f4", "f8", "i8", "u8"), start=1))


def decode_cloud(message: Any, label_field: str | None) -> Cloud:
    height, width, step = message.height, message.width, message.point_step
    check_count(height * width, step)
    # Some drivers leave row_step at 0, or stale after they have filtered the points.
    packed = height == 1 or len(message.data) == height * width * step
    row_step = width * step if packed else message.row_step
    if not height * width:
        return Cloud(np.empty((0, 3), np.float32))
    if row_step < width * step or len(message.data) < (height - 1) * row_step + width * step:
        raise InputError(
            f"is truncated: {len(message.data)} bytes do not hold {height} rows of {width} points "
            f"of {step} bytes"
        )
    columns = {}
    for field in message.fields:
        if field.datatype not in _TYPES or field.count > 1:
            continue
        kind = np.dtype((">" if message.is_bigendian else "<") + _TYPES[field.datatype])
        if field.offset + kind.itemsize > step:
            raise InputError(f"its field {field.name!r} ends beyond the {step} bytes of a point")
        grid = np.ndarray((height, width), kind, message.data, field.offset, (row_step, step))
        columns[field.name] = grid.reshape(-1)
    return cloud_of(columns, label_field)
