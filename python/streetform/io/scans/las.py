"""Reads LAS and LAZ files, and cuts one that covers a drive into scans by its `gps_time`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from streetform.errors import InputError
from streetform.extras import require
from streetform.io.scans.cloud import LONGEST_SCAN, Cloud, check_count, cloud_of
from streetform.io.scans.las_file import check_layers, opened

_SCANS_PER_SECOND = 10
_CHUNK = 500_000  # points
_MOST_REREADING = 20
_NOISE = (7, 18)
_UNIT_KEYS, _METRE = (3076, 4099), 9001  # GeoTIFF's horizontal and vertical units


@dataclass(frozen=True)
class LasScan:
    """The points `start` to `stop` of a file; with a `tick`, those in that tenth of a second."""

    path: Path
    start: int
    stop: int
    time: float | None
    tick: int | None = None

    def read(self, label_field: str | None, *, drop_noise: bool) -> Cloud:
        with opened(self.path) as file:
            rows = _rows(file, self.start, self.stop - self.start)
            if self.tick is not None:
                rows = rows[np.floor(rows.gps_time * _SCANS_PER_SECOND) == self.tick]
            label = (label_field or "classification").lower()
            wanted = {label, "red", "green", "blue", "gps_time"}
            names = list(rows.point_format.dimension_names)
            if label in map(str.lower, names):  # Otherwise the error lists them all.
                names = [name for name in names if name.lower() in wanted]
            columns = {name: np.asarray(rows[name]) for name in (*names, "x", "y", "z")}
            cloud = cloud_of(columns, label)
            cloud.points[np.asarray(rows.withheld, bool)] = np.nan
            if drop_noise:
                cloud.points[np.isin(rows.classification, _NOISE)] = np.nan
        return cloud if self.time is not None else replace(cloud, times=None)


def las_scans(path: Path) -> list[LasScan]:
    """One scan, unless the file's two ends were measured further apart than a scan lasts."""
    with opened(path) as file:
        header, count = file.header, file.header.point_count
        needed = header.offset_to_point_data + count * header.point_format.size
        if not header.are_points_compressed and path.stat().st_size < needed:
            raise InputError(f"is truncated: its {count} points need a file of {needed} bytes")
        check_layers(path, header)
        times = np.zeros(1)
        if count and "gps_time" in header.point_format.dimension_names:
            ends = (_rows(file, start, min(count, 64)) for start in (0, max(count - 64, 0)))
            times = np.concatenate([rows.gps_time for rows in ends])
        if np.ptp(times) > LONGEST_SCAN:
            return _cut(path, file)
        check_count(count, header.point_format.size)
        timed = times.any() and np.isfinite(times).all()
        return [LasScan(path, 0, count, float(times.min()) if timed else None)]


def las_crs(paths: Sequence[Path]) -> tuple[str | None, str | None]:
    """The files' common reference system, which must be in metres, and the up axis it fixes."""
    require("pyproj", "las", "a LAS file")
    found, seen = None, set()
    for path in paths:
        with opened(path) as file:
            records = [*file.header.vlrs, *(file.header.evlrs or ())]
            records = [record for record in records if record.user_id == "LASF_Projection"]
            if (key := tuple(record.record_data_bytes() for record in records)) in seen:
                continue
            seen.add(key)
            crs = file.header.parse_crs()
            axes = crs.axis_info if crs else []
            units = [
                a.unit_name for a in axes if crs.is_geographic or a.unit_conversion_factor != 1
            ]
            units += [
                "feet or another unit"
                for record in records
                for entry in getattr(record, "geo_keys", ())
                if entry.id in _UNIT_KEYS and entry.value_offset not in (0, _METRE)
            ]
            if units:
                raise InputError(
                    f"has coordinates in {units[0]}; reproject it and the poses to a system in "
                    "metres, such as UTM"
                )
            if found and crs and crs != found:
                raise InputError(f"is in {crs.name}, but the files before it are in {found.name}")
            found = found or crs
    return (found.to_string(), "z" if found.is_projected else None) if found else (None, None)


def _cut(path: Path, file: Any) -> list[LasScan]:
    count = file.header.point_count
    spans: dict[int, tuple[int, int, float]] = {}
    for start in range(0, count, _CHUNK):
        times = _rows(file, start, min(_CHUNK, count - start)).gps_time
        ticks = np.floor(times * _SCANS_PER_SECOND)
        if not np.isfinite(ticks).all():
            raise InputError("has a gps_time that is not finite")
        unique, firsts = np.unique(ticks, return_index=True)
        stops = len(ticks) - np.unique(ticks[::-1], return_index=True)[1]
        middles = (times[firsts] + times[stops - 1]) / 2
        for tick, first, stop, time in zip(map(int, unique), firsts, stops, middles, strict=True):
            begin = spans[tick][0] if tick in spans else start + int(first)
            spans[tick] = begin, start + int(stop), float(time)
        if sum(stop - begin for begin, stop, _ in spans.values()) > _MOST_REREADING * count:
            raise InputError("covers a drive, but not in the order of time; sort it by gps_time")
    check_count(
        max(stop - begin for begin, stop, _ in spans.values()), file.header.point_format.size
    )
    return [LasScan(path, *span, tick) for tick, span in sorted(spans.items())]


def _rows(file: Any, start: int, count: int) -> Any:
    if count:
        file.seek(start)
    rows = file.read_points(count)
    if len(rows) < count:
        raise InputError(f"is truncated: it lacks some of its {file.header.point_count} points")
    return rows
