"""From frames to a model: gather the evidence, then label the space around it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from streetform import _core, defaults
from streetform.checking.size import BYTES_PER_VOXEL, check_memory
from streetform.checking.survey import Survey
from streetform.classes import ClassSet, load_prior
from streetform.errors import InputError
from streetform.frames import Frame
from streetform.memory import available_bytes
from streetform.model import Model
from streetform.motion import Motion
from streetform.perception import traffic
from streetform.prior import SurfacePrior
from streetform.progress import Progress, require_callback, silent
from streetform.settings import Settings
from streetform.summary import Summary
from streetform.volume.arrays import Volume
from streetform.volume.costs import cost_table


class _Moment(NamedTuple):
    """What one frame adds to the model's motion."""

    time: float
    position: NDArray[np.float64]
    flow: NDArray[np.floating[Any]] | None
    detections: NDArray[np.float64]


def reconstruct(
    frames: Iterable[Frame],
    voxel_size: float = defaults.VOXEL_SIZE,
    *,
    classes: ClassSet | str | Path | None = None,
    prior: SurfacePrior | str | Path | None = None,
    up: str | Sequence[float] | None = None,
    crs: str | None = None,
    check: bool = True,
    progress: Progress = silent,
) -> Model:
    """Build a labelled model. `frames` is read once, one frame at a time.

    `classes` says what the frames' labels mean: a `ClassSet`, a built-in name or a TOML file.
    Readers that know bring their own, and frames without labels need none. `prior` replaces the
    class set's surface prior. `up` is an axis such as "-y", or a direction; without it, it is
    the layout's or is estimated. `check=False` goes on where the units or poses look wrong.
    """
    require_callback(progress)
    progress("checking", None)
    survey = Survey(frames, voxel_size, classes, up, crs)
    settings, class_set = survey.settings, survey.classes
    surface_prior = _prior_for(class_set, prior)
    remarks = survey.notes(check)

    evidence = _core.Evidence(settings.voxel_size)
    summary, motion = _gather(
        evidence, survey.frames(), survey.sample.count, class_set, settings, progress
    )
    summary = summary.model_copy(update={"remarks": remarks})
    region = evidence.region()
    _require_memory(region.voxels * BYTES_PER_VOXEL, available_bytes(), settings)
    progress("solving", None)
    bricks, labels, shares, observed, convergence = evidence.label(
        region, cost_table(surface_prior), partial(progress, "solving")
    )
    volume = Volume(bricks, labels, shares, observed, *evidence.measurements())
    return Model(settings, class_set, surface_prior, summary, volume, motion, convergence)


def _prior_for(classes: ClassSet, prior: SurfacePrior | str | Path | None) -> SurfacePrior:
    if prior is None:
        return classes.prior()
    if not isinstance(prior, SurfacePrior):
        return load_prior(prior, classes)
    if set(prior.labels) != set(classes.names):
        raise InputError(
            f"the prior has the labels {list(prior.labels)}, "
            f"but the classes are {list(classes.names)}"
        )
    return SurfacePrior(classes.names, prior.all_pairs())


def _gather(
    evidence: _core.Evidence,
    frames: Iterable[Frame],
    expected: int,
    classes: ClassSet,
    settings: Settings,
    progress: Progress,
) -> tuple[Summary, Motion]:
    grid_from_world = np.eye(4)
    grid_from_world[:3, :3] = settings.grid_from_world()
    counts: Counter[str] = Counter()
    unknown: Counter[int] = Counter()
    memory = available_bytes()
    moments: list[_Moment] = []
    for done, frame in enumerate(frames):
        progress("reading", done / expected if done < expected else None)
        if not np.isfinite(frame.pose).all():
            counts["skipped_frames"] += 1
            continue
        rays = frame.rays(classes)
        pose = grid_from_world @ frame.pose
        counts.update(
            evidence.add(
                rays.points, rays.labels, rays.support, rays.colors, rays.confidence, pose
            ),
            frames=1,
        )
        unknown.update(rays.unknown)
        time = done / defaults.FRAME_RATE if frame.time is None else frame.time
        moments.append(_Moment(time, frame.pose[:3, 3], frame.flow, traffic.detect(rays, pose)))
        if evidence.bytes > memory:
            so_far = evidence.bytes + evidence.region().voxels * BYTES_PER_VOXEL
            _require_memory(so_far * max(expected / (done + 1), 1), memory, settings)
    summary = Summary(**counts, unknown_ids=dict(sorted(unknown.items())))
    if not summary.frames:
        raise InputError(f"none of the {summary.skipped_frames} frames has a finite pose")
    if not summary.used:
        reach = _core.LONGEST_RAY * settings.voxel_size
        hint = f" (the range is {reach:g} m at this voxel size; are the units metres?)"
        raise InputError(f"nothing is usable. {summary}{hint if summary.out_of_range else ''}")
    return summary, _motion(moments, settings)


def _motion(moments: Sequence[_Moment], settings: Settings) -> Motion:
    times, positions, flows, detections = zip(*moments, strict=True)
    tracks, velocities = traffic.link(times, detections)
    to_world = settings.grid_from_world()
    tracks[:, 2:] = tracks[:, 2:] @ to_world
    tracked = np.hstack([tracks[:, 2:], velocities @ to_world])
    flow = np.vstack([*(given for given in flows if given is not None), tracked])
    return Motion(np.column_stack([times, positions]).astype(np.float64), flow, tracks)


def _require_memory(needed: float, free: int, settings: Settings) -> None:
    if needed > free:
        raise InputError(str(check_memory(needed, free, settings.voxel_size)))
