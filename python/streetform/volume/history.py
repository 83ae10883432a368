"""What the batches of frames add to a model beside its voxels: the counts, and the motion."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from streetform import defaults
from streetform.io.storage.shelf import Shelf
from streetform.model import Model
from streetform.motion import Motion
from streetform.perception import traffic
from streetform.summary import Summary


def summary_of(
    earlier: Summary, shelf: Shelf, batches: Sequence[str], remarks: Sequence[str]
) -> Summary:
    counts = Counter(earlier.model_dump(exclude={"unknown_ids", "remarks"}))
    unknown = Counter(earlier.unknown_ids)
    for facts in map(shelf.facts, batches):
        counts.update(facts["counts"])
        unknown.update(dict(facts["unknown"]))
    return Summary(
        **counts,
        unknown_ids=dict(sorted(unknown.items())),
        remarks=tuple(dict.fromkeys([*earlier.remarks, *remarks])),
    )


def motion_of(base: Model, shelf: Shelf, batches: Sequence[str]) -> Motion:
    """The motion of `base`, followed by that of the batches."""
    if not batches:
        return base.motion
    start = base.summary.frames + base.summary.skipped_frames
    paths, flows, detections = [], [], []
    for batch in batches:
        time, index, *position = shelf.get(batch, "path").T
        time = np.where(np.isnan(time), (start + index) / defaults.FRAME_RATE, time)
        paths.append(np.column_stack([time, *position]))
        flows.append(shelf.get(batch, "flow"))
        found = shelf.get(batch, "detections")
        detections += [found[found[:, 0] == row, 1:] for row in range(len(time))]
        counts: Counter[str] = Counter(shelf.facts(batch)["counts"])
        start += counts["frames"] + counts["skipped_frames"]
    path, earlier = np.vstack(paths), base.motion
    tracks, velocities = traffic.link(path[:, 0].tolist(), detections)
    to_world = base.settings.grid_from_world()
    tracks[:, 0] += earlier.tracks[:, 0].max(initial=-1) + 1
    tracks[:, 2:] = tracks[:, 2:] @ to_world + base.settings.origin
    tracked = np.hstack([tracks[:, 2:], velocities @ to_world])
    return Motion(
        np.vstack([earlier.path, path]),
        np.vstack([earlier.flow, *flows, tracked]),
        np.vstack([earlier.tracks, tracks]),
    )
