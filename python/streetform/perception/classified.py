"""Gives frames the scores of a classifier, in place of any labels that they had."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from streetform.errors import InputError
from streetform.frames import DepthFrame, Frame, LidarScan
from streetform.io.images import read_colors
from streetform.io.source import FrameSource
from streetform.perception.classifier import Classifier
from streetform.pixels import nearest_pixels

_TRUSTED = 0.02  # confidence
_GLARE = 240  # in all three channels


def classified_source(source: FrameSource, classifier: Classifier) -> FrameSource:
    loaders = [partial(_classified_frame, load, classifier) for load in source.loaders]
    return replace(source, loaders=loaders, classes=classifier.classes)


def _classified_frame(load: Callable[[], Frame], classifier: Classifier) -> DepthFrame:
    """From the frame's own colour image."""
    frame = load()
    if not isinstance(frame, DepthFrame) or frame.colors is None:
        raise InputError(f"{frame.name}: has no colour image for the classifier to look at")
    scores = classifier.logits(frame.colors)
    # Sky carves through whatever was measured, and a sunlit wall looks much like it.
    measured = frame.depth > 0 if frame.confidence is None else frame.confidence > _TRUSTED
    glare = _resized(frame.colors, scores.shape[:2]).min(axis=2) > _GLARE
    _forbid_sky(scores, _resized(measured, scores.shape[:2]) | glare, classifier)
    return replace(frame, labels=None, probabilities=None, logits=scores)


def classified_scan(
    load: Callable[[], LidarScan],
    classifier: Classifier,
    image_file: Path,
    pixel_from_sensor: NDArray[np.float64],
) -> LidarScan:
    """From an image taken with the scan, by a 3x4 projection. Points out of view get no class."""
    scan, image = load(), read_colors(image_file)
    scores = classifier.logits(image)
    # A return is never sky, whatever the pixel beside a roof or a branch says.
    _forbid_sky(scores, np.True_, classifier)
    with np.errstate(invalid="ignore", divide="ignore"):
        projected = scan.points @ pixel_from_sensor[:, :3].T + pixel_from_sensor[:, 3]
        across = (projected[:, 1::-1] / projected[:, 2:] + 0.5) / image.shape[:2]
    seen = (projected[:, 2] > 0) & ((across >= 0) & (across < 1)).all(axis=1)
    logits = np.full((len(seen), scores.shape[2]), -np.inf, np.float32)
    logits[seen] = scores[tuple((across[seen] * scores.shape[:2]).astype(np.intp).T)]
    return replace(scan, labels=None, logits=logits)


def _forbid_sky(scores: NDArray[np.float32], where: Any, classifier: Classifier) -> None:
    for id_ in set(classifier.classes.sky) & set(classifier.ids):
        np.copyto(scores[..., id_], -np.inf, where=where)


def _resized(image: NDArray[Any], shape: tuple[int, ...]) -> NDArray[Any]:
    rows = image.reshape(-1, *image.shape[2:])
    return rows[nearest_pixels(image.shape[:2], shape)].reshape(*shape, *image.shape[2:])
