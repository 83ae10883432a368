"""Estimates which way is up. It is z unless the frames speak against that."""

from collections.abc import Sequence

import numpy as np

from streetform.checking.findings import Finding
from streetform.checking.view import Floats, View
from streetform.classes import ClassSet
from streetform.settings import AXES

_Z = np.array([0.0, 0.0, 1.0])
_SLOPE = 40  # degrees; ground or a sensor that leans less from z is taken to lean in a z-up world
_SNAP = 10
_LEVEL = 20
_LEAST_SHARE = 0.05  # of the normals, for a floor
_LEAST_NORMALS = 50


def estimate_up(views: Sequence[View], positions: Floats, classes: ClassSet) -> tuple[str, Finding]:
    """As `--up` takes it. `positions` are those of the sensor."""
    fix = "pass --up if that is wrong"
    guess = "z", Finding("up", "up is taken to be z, which is a guess", fix, "note")
    if not views:
        return guess
    normals, labels = map(np.concatenate, zip(*(view.normals() for view in views), strict=True))
    own = np.mean([-v.pose[:3, 1] if v.is_camera else v.pose[:3, 2] for v in views], axis=0)
    upright = own[2] > np.cos(np.radians(_SLOPE))
    facing_z = _share(normals, _Z)
    is_ground = np.array([False, *(solid.kind == "ground" for solid in classes.classes)])
    ground = normals[is_ground[labels]]

    if len(ground) >= max(_LEAST_NORMALS, _LEAST_SHARE * len(normals)) and (
        _share(ground, up := _mode(ground, ground.mean(axis=0))) > 0.5
    ):
        cue = "the ground's labels"
        if _within(up, _Z, _SLOPE):
            return "z", Finding("up", f"up is z, by {cue}")
        if upright and (views[0].is_camera or facing_z > _LEAST_SHARE):
            return guess
    elif upright:
        return "z", Finding("up", "up is z, by the sensor's attitude")
    else:
        cue, up = "the sensor's attitude and level surfaces", _mode(normals, own)
        floor = _share(normals, up)
        if facing_z > _LEAST_SHARE and _within(up, _Z, _SLOPE):
            return "z", Finding("up", f"up is z, by {cue}")
        # A camera may look down or lie on its side, and a scanner may hang upside down.
        z_has_floor = facing_z > floor or (facing_z > _LEAST_SHARE and not _climbs(positions))
        points_to_z = own[2] > 0.3 or up[2] > 0.5
        if z_has_floor or points_to_z or floor < _LEAST_SHARE or len(normals) < _LEAST_NORMALS:
            return guess

    axes = (name for name, axis in AXES.items() if _within(up, np.array(axis), _SNAP))
    name = next(axes, ",".join(f"{part:.3f}" for part in up))
    return name, Finding("up", f"up is estimated as {name}, from {cue}", fix, "note")


def _within(directions: Floats, axis: Floats, degrees: float) -> np.ndarray:
    return np.asarray(directions @ axis > np.cos(np.radians(degrees)))


def _share(normals: Floats, axis: Floats) -> float:
    return float(_within(normals, axis, _LEVEL).sum() / max(len(normals), 1))


def _mode(normals: Floats, start: Floats) -> Floats:
    """The commonest direction near `start`, by mean shift in a narrowing cone."""
    direction = start / max(float(np.linalg.norm(start)), 1e-9)
    for degrees in (45, 35, 25, 20, 15, 10, 10):
        if (total := normals[_within(normals, direction, degrees)].sum(axis=0)).any():
            direction = total / np.linalg.norm(total)
    return direction


def _climbs(positions: Floats) -> bool:
    """Whether the path runs along z more than people and vehicles go up and down."""
    spread = np.ptp(np.quantile(positions, (0.05, 0.95), axis=0), axis=0)
    return bool(spread[2] > 0.5 * spread.max())
