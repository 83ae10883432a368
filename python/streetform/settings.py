"""The settings of a reconstruction. They are saved with each model."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, Field, FiniteFloat, field_validator

from streetform import defaults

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
    tile_size: int = Field(default=defaults.TILE_SIZE, ge=64, le=8192, multiple_of=64)
    """The side of a tile, in voxels."""
    origin: tuple[FiniteFloat, FiniteFloat, FiniteFloat] = (0.0, 0.0, 0.0)
    """The point of the world where voxel (0, 0, 0) has its lowest corner."""

    @field_validator("origin", mode="before")
    @classmethod
    def _read_origin(cls, origin: object) -> object:
        try:
            cells = origin.split(",") if isinstance(origin, str) else origin
            return np.asarray(cells, np.float64).reshape(3).tolist()
        except (TypeError, ValueError):
            raise ValueError("must be a point X,Y,Z") from None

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

    def to_voxels(self, points: NDArray[np.float64]) -> NDArray[np.float64]:
        """Points of the world, (..., 3), in the grid's frame and in voxels."""
        return np.asarray((points - self.origin) @ self.grid_from_world().T / self.voxel_size)

    def world_from_voxels(self) -> NDArray[np.float64]:
        """(3, 4)."""
        return np.column_stack([self.voxel_size * self.grid_from_world().T, self.origin])

    def from_voxels(self, voxels: NDArray[Any]) -> NDArray[np.float64]:
        points: NDArray[np.float64] = voxels @ self.world_from_voxels()[:, :3].T
        points += self.origin
        return points

    def grid_from_sensor(self, world_from_sensor: NDArray[np.float64]) -> NDArray[np.float64]:
        """A pose in the grid's frame, in metres."""
        pose = world_from_sensor.copy()
        # To a micrometre, so that the rounding of map coordinates changes nothing.
        pose[:3, 3] = np.round((pose[:3, 3] - self.origin) * 2**20) / 2**20
        pose[:3] = self.grid_from_world() @ pose[:3]
        return pose
