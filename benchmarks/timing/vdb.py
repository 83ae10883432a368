"""The peer for scans: VDBFusion with space carving. It runs in the peer's Python."""

from importlib.metadata import version
from pathlib import Path

import numpy as np
from vdbfusion import VDBVolume

from timing.job import Figures, timed

BAND = 3  # voxels


def add(folder: str, voxel_size: float) -> Figures:
    scans = [dict(np.load(file)) for file in sorted(Path(folder).iterdir())]

    def work() -> VDBVolume:
        volume = VDBVolume(voxel_size, BAND * voxel_size, space_carving=True)
        for scan in scans:
            volume.integrate(scan["points"], scan["origin"])
        return volume

    return timed(work, len(scans))[1] | {"version": version("vdbfusion")}
