"""The ways in which a pose file can differ from `world_from_sensor` with OpenCV's axes."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from streetform.errors import InputError

NAMES = {
    "world-from-sensor": ("inverted", False),
    "sensor-from-world": ("inverted", True),
    "opencv": ("opengl", False),
    "opengl": ("opengl", True),
    "xyzw": ("scalar_first", False),
    "wxyz": ("scalar_first", True),
    "camera-frame": ("lidar_frame", False),
    "lidar-frame": ("lidar_frame", True),
}


def split_names(names: str | None) -> list[str]:
    """What --pose-convention lists, spelt as in `NAMES`."""
    return list(filter(None, (names or "").lower().replace(" ", "").split(",")))


@dataclass(frozen=True)
class Convention:
    """A field that is None does not apply to the layout."""

    inverted: bool | None = False
    opengl: bool | None = None
    """The camera's y is up and its z backward."""
    scalar_first: bool | None = None
    """Quaternions are w, x, y, z."""
    lidar_frame: bool | None = None
    """KITTI poses are the LiDAR's own, not camera 0's."""

    def named(self, names: str | None) -> "Convention":
        """This one, changed by names that are separated by commas."""
        changes: dict[str, bool] = {}
        for name in split_names(names):
            field, value = NAMES.get(name, ("", False))
            if getattr(self, field, None) is None:
                fitting = [key for key, (own, _) in NAMES.items() if vars(self)[own] is not None]
                raise InputError(
                    f"--pose-convention takes {', '.join(fitting)} for this input, not {name!r}"
                )
            if changes.setdefault(field, value) != value:
                raise InputError(f"--pose-convention {names} contradicts itself")
        return replace(self, **changes)

    def __str__(self) -> str:
        """As `named` takes it. Every choice is spelt out, so it holds whatever the layout's are."""
        return ",".join(name for name, (own, value) in NAMES.items() if vars(self)[own] == value)

    def poses(self, written: NDArray[np.float64]) -> NDArray[np.float64]:
        """`world_from_sensor` from rigid (..., 4, 4) matrices as the file has them."""
        poses = written.copy()
        with np.errstate(invalid="ignore"):
            if self.inverted:
                poses[..., :3, :3] = np.swapaxes(written[..., :3, :3], -1, -2)
                poses[..., :3, 3:] = -poses[..., :3, :3] @ written[..., :3, 3:]
        if self.opengl:
            poses[..., :3, 1:3] *= -1
        return poses


def rolled_quaternions(poses: NDArray[np.float64], shift: int) -> NDArray[np.float64]:
    """Finite poses, as if read with the quaternions' parts rolled. It needs no SciPy."""
    turn = poses[:, :3, :3]
    trace = np.trace(turn, axis1=1, axis2=2)
    outer = np.empty((len(poses), 4, 4))  # 4 q q^T - I, for q = (x, y, z, w)
    outer[:, :3, :3] = turn + turn.swapaxes(1, 2) - trace[:, None, None] * np.eye(3)
    outer[:, 3, :3] = outer[:, :3, 3] = (turn - turn.swapaxes(1, 2))[:, (2, 0, 1), (1, 2, 0)]
    outer[:, 3, 3] = trace
    quaternions = np.roll(np.linalg.eigh(outer).eigenvectors[..., -1], shift, axis=1)
    cross = np.cross(np.eye(3), quaternions[:, None, :3])
    rolled = poses.copy()
    rolled[:, :3, :3] = np.eye(3) + 2 * (quaternions[:, 3, None, None] * cross + cross @ cross)
    return rolled
