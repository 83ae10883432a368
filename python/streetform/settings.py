"""The settings of a reconstruction. They are saved with each model."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, Field, FiniteFloat, field_validator

AXES = {"x": (1, 0, 0), "y": (0, 1, 0), "z": (0, 0, 1)}
AXES |= {f"-{name}": (-x, -y, -z) for name, (x, y, z) in AXES.items()}


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    voxel_size: FiniteFloat = Field(gt=0)
    """The side of a voxel, in metres. Every other length follows from it."""
    up: tuple[FiniteFloat, FiniteFloat, FiniteFloat]
    """The direction opposite to gravity, in the world's frame."""
    crs: str | None = None
    """The world's coordinate reference system, in a form that pyproj reads."""

    @field_validator("up", mode="before")
    @classmethod
    def _read_up(cls, up: object) -> object:
        if isinstance(up, str):
            up = AXES.get(up.strip().lower().removeprefix("+"), up.split(","))
        try:
            vector = np.asarray(up, np.float64).reshape(3)
        except (TypeError, ValueError):
            vector = np.zeros(3)
        if not vector.any():
            raise ValueError("must be an axis such as z or -y, or a direction X,Y,Z")
        return vector.tolist()

    def grid_from_world(self) -> NDArray[np.float64]:
        """(3, 3): the least rotation that takes `up` to z."""
        # Scaling by a power of two is exact, and keeps the squares in range.
        up = np.ldexp(self.up, -np.frexp(np.abs(self.up).max())[1])
        up /= np.linalg.norm(up)
        sine = np.hypot(up[0], up[1])
        x, y = (up[1] / sine, -up[0] / sine) if sine > 0 else (1.0, 0.0)
        cross = np.array([[0, 0, y], [0, 0, -x], [-y, x, 0]])
        return np.asarray(np.eye(3) + sine * cross + (1 - up[2]) * cross @ cross, np.float64)
