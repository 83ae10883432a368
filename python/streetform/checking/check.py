"""All that can be said of an input from a few of its frames."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from streetform import defaults
from streetform.checking.findings import Check, Finding
from streetform.checking.size import check_memory, estimate_bytes
from streetform.checking.survey import NEEDS_CLASSES, Survey
from streetform.classes import ClassSet
from streetform.frames import DepthFrame, Frame
from streetform.memory import Budget
from streetform.rays import name_of_id

_LISTED_IDS = 10


def check(
    frames: Iterable[Frame],
    voxel_size: float = defaults.VOXEL_SIZE,
    *,
    classes: ClassSet | str | Path | None = None,
    up: str | Sequence[float] | None = None,
    crs: str | None = None,
    tile_size: int = defaults.TILE_SIZE,
    memory: str | float | None = None,
) -> Check:
    """What `reconstruct` would make of these arguments. It uses up a generator's first frames."""
    survey = Survey(frames, classes, up, crs, voxel_size, tile_size)
    findings = [_frames(survey), *survey.facts(), *survey.tests()]
    if not survey.lacks_labels:  # The facts say so.
        findings.append(_labels(survey))
    needed = 0
    if survey.views and all(finding.level != "problem" for finding in findings):
        needed, width = estimate_bytes(list(survey.views.values()), survey.poses, survey.settings)
        need = check_memory(needed, width, Budget.of(memory), survey.settings)
        if survey.sample.poses is None and len(survey.sample.frames) != survey.sample.count:
            need = replace(need, text=f"by the sampled frames alone, {need.text}")
        findings.append(need)
    return Check(tuple(findings), survey.settings.up, needed)


def _frames(survey: Survey) -> Finding:
    sample = survey.sample
    first = next(iter(sample.frames.values()))
    if isinstance(first, DepthFrame):
        kind = f"depth images of {first.depth.shape[1]} x {first.depth.shape[0]} pixels"
    else:
        kind = f"scans of about {len(first.points):,} points"
    count = f"{sample.count:,}" if sample.count else "an unknown number of"
    text = f"{count} {kind}, of which {len(sample.frames)} were sampled"
    whole = len(sample.frames) == sample.count
    if not len(survey.poses):
        certain = whole or sample.poses is not None
        return Finding(
            "frames", f"{text}; none has a finite pose", "", "problem" if certain else "note"
        )
    if not survey.views:
        text += "; all their points are missing, moving or sky"
        return Finding(
            "frames", text, "look at the files and --classes", "problem" if whole else "note"
        )
    if sample.poses is not None and (lost := sample.count - len(survey.poses)):
        return Finding("frames", f"{text}; {lost:,} have no finite pose", level="note")
    return Finding("frames", text)


def _labels(survey: Survey) -> Finding:
    if not survey.is_labelled:
        return Finding("labels", "the frames have no labels")
    if not survey.labels_known:
        return NEEDS_CLASSES
    unknown: Counter[int] = sum((Counter(v.unknown) for v in survey.views.values()), Counter())
    if not unknown:
        return Finding("labels", "the class set leaves no sampled id unexplained")
    listed = ", ".join(
        f"{name_of_id(id_)} ({count:,})" for id_, count in unknown.most_common(_LISTED_IDS)
    )
    more = f" and {len(unknown) - _LISTED_IDS:,} more" if len(unknown) > _LISTED_IDS else ""
    read = sum(view.read for view in survey.views.values())
    text = f"of {read:,} sampled points, some have ids that the class set lacks: {listed}{more}"
    return Finding("labels", text, "they give geometry only, unless --classes lists them", "note")
