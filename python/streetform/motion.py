"""What moved while a model was measured."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

_COLUMNS = {"path": 4, "flow": 6, "tracks": 5}


@dataclass(frozen=True, eq=False)
class Motion:
    """In the world's frame, in metres and seconds. Any array may have no rows."""

    path: NDArray[np.float64] = field(default_factory=lambda: np.empty((0, _COLUMNS["path"])))
    """(N, 4) t, x, y, z: the sensor at each frame."""
    flow: NDArray[np.float64] = field(default_factory=lambda: np.empty((0, _COLUMNS["flow"])))
    """(N, 6) x, y, z, vx, vy, vz: the frames' own flow, and the vehicles' velocities."""
    tracks: NDArray[np.float64] = field(default_factory=lambda: np.empty((0, _COLUMNS["tracks"])))
    """(N, 5) id, t, x, y, z: the vehicles, by id and then time."""

    def check(self) -> None:
        """Raise ValueError unless the arrays have their form."""
        for name, rows in vars(self).items():
            if rows.shape[1:] != (_COLUMNS[name],) or not np.isfinite(rows).all():
                raise ValueError(f"its {name} has the wrong shape or is not finite")
