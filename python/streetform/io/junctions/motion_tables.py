"""Reads flow vectors and tracks from CSV files."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from streetform.errors import InputError
from streetform.io.junctions.columns import Columns, CsvFile, require_small
from streetform.io.maps.crs import Points, Projection
from streetform.io.source import list_folder
from streetform.junction.evidence import MOST_ROWS

Kind = Literal["flow", "tracks"]

_NAMES = {
    "x": ("x", "xCenter", "position_x", "pos_x", "center_x", "easting"),
    "y": ("y", "yCenter", "position_y", "pos_y", "center_y", "northing"),
    "vx": ("vx", "xVelocity", "velocity_x", "vel_x"),
    "vy": ("vy", "yVelocity", "velocity_y", "vel_y"),
    "track_id": ("track_id", "track", "vehicle_id", "object_id", "agent_id", "id"),
    "t": ("t", "timestep", "timestamp", "time", "frame", "frame_id"),
    "recording": ("case_id", "recordingId", "scenario_id"),
    "longitude": ("longitude", "lon", "long", "lng", "longitude_deg", "lon_deg"),
    "latitude": ("latitude", "lat", "latitude_deg", "lat_deg"),
    "type": ("agent_type", "object_type", "class", "type", "category", "label"),
}
_OFF_THE_LANES = re.compile(
    r"(?<![a-z])(?<!motor[ _-])"
    r"(ped|pedestrian|person|people|walker|bicycle|bicyclist|bike|cyclist|stroller|wheelchair)s?"
    r"(?![a-z])"
)


@dataclass(frozen=True, eq=False)
class MotionTable:
    path: Path
    kind: Kind
    positions: Points
    """x + iy, or longitude + i latitude."""
    in_degrees: bool
    others: NDArray[np.float64]
    """(N, 2): vx and vy for flow, or id and t for tracks."""

    def middle(self) -> complex:
        """Made of values that occur, so that it is right across the antimeridian."""
        parts = self.positions.real, self.positions.imag
        return complex(*np.quantile(parts, 0.5, axis=1, method="lower"))

    def rows(self, projection: Projection | None) -> NDArray[np.float64]:
        """x, y, vx, vy for flow, or id, t, x, y for tracks. A table in degrees is projected."""
        positions, others = self.positions, self.others
        if self.in_degrees and projection:
            middle = self.middle()
            if not projection.covers(middle):
                raise InputError(
                    f"longitude {middle.real:g}, latitude {middle.imag:g} is outside the area of "
                    "--crs; are the two columns swapped?"
                )
            positions = projection.to_metres(positions)
            if self.kind == "flow":
                velocities = (others[:, 0] + 1j * others[:, 1]) * projection.east(self.positions)
                others = np.column_stack([velocities.real, velocities.imag])
        xy = np.column_stack([positions.real, positions.imag])
        return np.hstack([xy, others] if self.kind == "flow" else [others, xy])


def read_motion(path: Path, kind: Kind | None = None) -> MotionTable:
    """Without `kind`, a file holds flow if it has velocities and lacks ids or times."""
    file = _open(path)
    has_degrees = file.has("longitude") or file.has("latitude")
    in_degrees = has_degrees and not (file.has("x") and file.has("y"))
    place = ("longitude", "latitude") if in_degrees else ("x", "y")
    if kind is None:
        has_velocity = file.has("vx") or file.has("vy")
        kind = "flow" if has_velocity and not (file.has("track_id") and file.has("t")) else "tracks"
    optional = filter(file.has, ["type"] if kind == "flow" else ["type", "recording"])
    wanted = (*place, "vx", "vy") if kind == "flow" else ("track_id", "t", *place)
    columns = file.read([*wanted, *optional], MOST_ROWS)

    if kind == "flow":
        xy, others = np.hsplit(columns.numbers(*wanted), 2)
        left_out = _typed_off_the_lanes(columns)
    else:
        ids = columns.labels("track_id")
        if "recording" in columns.cells:  # Each recording counts its tracks anew.
            ids += columns.labels("recording") * len(ids)
        others, xy = np.hsplit(np.column_stack([ids, columns.numbers("t", *place)]), 2)
        # A detector may change its mind along a track, so most of its rows decide.
        track = np.unique(ids, return_inverse=True)[1]
        votes = np.bincount(track, _typed_off_the_lanes(columns) | _listed_off_the_lanes(columns))
        left_out = (2 * votes > np.bincount(track))[track]
    if len(xy) and left_out.all():
        raise InputError(f"{path}: holds only pedestrians and cyclists, which follow no lanes")
    if in_degrees:
        _check_degrees(columns, xy)
        left_out |= ~xy.any(axis=1)  # A receiver without a fix gives 0, 0.
    positions = (xy[:, 0] + 1j * xy[:, 1])[~left_out]
    return MotionTable(path, kind, positions, in_degrees and len(positions) > 0, others[~left_out])


def _open(path: Path) -> CsvFile:
    require_small(path, MOST_ROWS)
    return CsvFile(path, _NAMES)


def _check_degrees(columns: Columns, degrees: NDArray[np.float64]) -> None:
    for row, index in np.argwhere(np.abs(degrees) > (360, 90))[:1]:
        swapped = (np.abs(degrees) <= (90, 180)).all()
        hint = "are the two columns swapped?" if swapped else "name columns in metres x and y"
        column = ("longitude", "latitude")[index]
        raise columns.bad_cell(row, column, f"a {column} in degrees; {hint}")


def _typed_off_the_lanes(columns: Columns) -> NDArray[np.bool_]:
    """The rows whose type is a pedestrian's or a cyclist's."""
    if (types := columns.cells.get("type")) is None:
        return np.zeros(len(columns.lines), bool)
    named = {name for name in set(types) if _OFF_THE_LANES.search(name.casefold())}
    return np.fromiter(map(named.__contains__, types), bool, len(types))


def _listed_off_the_lanes(columns: Columns) -> NDArray[np.bool_]:
    """inD and its relatives give the types of 00_tracks.csv in 00_tracksMeta.csv."""
    path = columns.path
    meta = list_folder(path.parent).get(f"{path.stem}meta{path.suffix}".lower())
    if meta is None or not (file := _open(meta)).has("type"):
        return np.zeros(len(columns.lines), bool)
    keys = ["track_id", *(key for key in ["recording"] if key in columns.cells and file.has(key))]
    types = file.read([*keys, "type"], MOST_ROWS)
    listed, rows = (zip(*map(of.cells.__getitem__, keys), strict=True) for of in (types, columns))
    named = {key for key, off in zip(listed, _typed_off_the_lanes(types), strict=True) if off}
    return np.fromiter(map(named.__contains__, rows), bool, len(columns.lines))
