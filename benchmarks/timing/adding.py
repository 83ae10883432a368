"""The job that adds frames to the evidence, for depth images and scans alike."""

import streetform as sf
from streetform import _core
from timing import inputs
from timing.job import Figures, timed


def add(folder: str, classes: str, voxel_size: float) -> Figures:
    frames, known = inputs.frames(folder, classes), sf.load_classes(classes)

    def work() -> _core.Evidence:
        evidence = _core.Evidence(voxel_size)
        for frame in frames:
            frame.rays(known).add_to(evidence, frame.pose)
        return evidence

    return timed(work, len(frames))[1] | {"frames": len(frames)}
