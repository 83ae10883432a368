"""Checks and normalises arrays and settings."""

from os import PathLike
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pydantic import BaseModel, ValidationError

from streetform.errors import InputError

# On the entries of R R^T - I. Rotations printed with three decimals pass; a scale of 1.003 fails.
_RIGID_TOLERANCE = 5e-3


Schema = TypeVar("Schema", bound=BaseModel)


def validated(model: type[Schema], **values: object) -> Schema:
    try:
        return model.model_validate(values)
    except ValidationError as error:
        first = error.errors()[0]
        name = str(first["loc"][0])
        problem = first["msg"].removeprefix("Value error, ").removeprefix("Input ")
        problem = "has too few values" if first["type"] == "missing" else problem
        raise InputError(f"{name} {problem}, but is {values[name]!r}") from error


def first_fault(error: ValidationError) -> str:
    """Where a JSON value is wrong, and how: "arms[0].width: field required"."""
    first = error.errors()[0]
    place = "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in first["loc"])
    cause = first["msg"][0].lower() + first["msg"][1:]
    return f"{place.removeprefix('.')}: {cause}" if place else cause


def as_path(path: object, what: str = "path") -> Path:
    if not isinstance(path, str | PathLike):
        raise InputError(f"{what} must be a str or a Path, not {type(path).__name__}")
    return Path(path)


def as_numbers(values: ArrayLike, what: str, *, kinds: str = "iuf") -> NDArray[Any]:
    """An array of integers or floats, not copied if it is one already. Masked floats are NaN."""
    try:
        array = np.asarray(values)
    except (TypeError, ValueError) as error:
        raise InputError(f"{what} must be an array of numbers ({error})") from error
    if array.dtype.kind not in kinds:
        raise InputError(f"{what} must be an array of numbers, but has dtype {array.dtype}")
    if isinstance(values, np.ma.MaskedArray) and (masked := np.ma.getmaskarray(values)).any():
        if array.dtype.kind != "f":
            raise InputError(f"{what} has masked entries; give them a value with .filled(...)")
        return np.where(masked, np.nan, array)
    return array


def as_pose(values: ArrayLike, what: str) -> NDArray[np.float64]:
    """A rigid 4x4 transform. One with NaN or infinity passes: that marks lost tracking."""
    given = as_numbers(values, what)
    if given.shape not in ((4, 4), (3, 4)):
        raise InputError(f"{what} must be 4x4 or 3x4, but has shape {given.shape}")
    pose = np.eye(4)
    pose[: len(given)] = given
    if not np.isfinite(pose).all():
        return pose
    if np.abs(pose[3] - (0, 0, 0, 1)).max() > _RIGID_TOLERANCE:
        raise InputError(
            f"{what} must end in the row 0 0 0 1, not {pose[3].tolist()}; is it transposed?"
        )
    rotation = pose[:3, :3]
    if np.abs(rotation @ rotation.T - np.eye(3)).max() > _RIGID_TOLERANCE:
        lengths = np.linalg.norm(rotation, axis=0).round(4).tolist()
        raise InputError(
            f"{what} is not rigid: it scales or shears (its axes have lengths {lengths})"
        )
    if np.linalg.det(rotation) < 0:
        raise InputError(f"{what} is not rigid: it mirrors (one axis is flipped)")
    return pose


def as_intrinsics(values: ArrayLike, what: str) -> NDArray[np.float64]:
    """A 3x3 pinhole matrix; a 4x4 one gives its top left corner."""
    given = as_numbers(values, what)
    if given.shape not in ((3, 3), (4, 4)):
        raise InputError(f"{what} must be 3x3 or 4x4, but has shape {given.shape}")
    matrix = given[:3, :3].astype(np.float64)
    triangular = np.allclose([matrix[1, 0], *matrix[2]], (0, 0, 0, 1))
    if not (np.isfinite(matrix).all() and triangular and matrix[0, 0] > 0 and matrix[1, 1] > 0):
        raise InputError(
            f"{what} must be [[fx, s, cx], [0, fy, cy], [0, 0, 1]] with fx and fy positive, "
            f"not {matrix.tolist()}"
        )
    return matrix
