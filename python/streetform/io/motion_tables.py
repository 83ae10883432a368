"""Reads flow vectors and tracks from CSV files."""

from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from streetform.errors import InputError
from streetform.io.columns import CsvFile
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
    "longitude": ("longitude", "lon", "long", "lng"),
    "latitude": ("latitude", "lat"),
}


def read_motion(path: Path, kind: Kind | None = None) -> tuple[Kind, NDArray[np.float64]]:
    """Rows of x, y, vx, vy for flow, or of id, t, x, y for tracks.

    Without `kind`, a file holds flow if it has velocities and lacks ids or times.
    """
    file = CsvFile(path, _NAMES)
    if file.has("longitude") and file.has("latitude") and not (file.has("x") and file.has("y")):
        raise InputError(
            f"{path}: has longitude and latitude, but x and y in metres are needed; "
            "project the positions first, to UTM for example"
        )
    if kind is None:
        has_velocity = file.has("vx") or file.has("vy")
        kind = "flow" if has_velocity and not (file.has("track_id") and file.has("t")) else "tracks"
    if kind == "flow":
        wanted = ("x", "y", "vx", "vy")
        return kind, file.read(wanted, MOST_ROWS).numbers(*wanted)

    recording = ["recording"] if file.has("recording") else []
    columns = file.read(["track_id", "t", "x", "y", *recording], MOST_ROWS)
    ids = columns.labels("track_id")
    if recording:  # Each recording counts its tracks anew.
        ids += columns.labels("recording") * len(ids)
    return kind, np.column_stack([ids, columns.numbers("t", "x", "y")])
