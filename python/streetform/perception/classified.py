"""Gives frames the scores of a classifier, in place of any labels that they had."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from streetform.errors import InputError
from streetform.frames import DepthFrame, Frame, LidarScan
from streetform.io.images import read_colors
from streetform.perception.classifier import Classifier


def classified_frame(load: Callable[[], Frame], classifier: Classifier) -> DepthFrame:
    """From the frame's own colour image."""
    frame = load()
    if not isinstance(frame, DepthFrame) or frame.colors is None:
        raise InputError(f"{frame.name}: has no colour image for the classifier to look at")
    return replace(frame, labels=None, probabilities=None, logits=classifier.logits(frame.colors))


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
    scores[..., [id_ for id_ in classifier.classes.sky if id_ in classifier.ids]] = -np.inf
    with np.errstate(invalid="ignore", divide="ignore"):
        projected = scan.points @ pixel_from_sensor[:, :3].T + pixel_from_sensor[:, 3]
        across = (projected[:, 1::-1] / projected[:, 2:] + 0.5) / image.shape[:2]
    seen = (projected[:, 2] > 0) & ((across >= 0) & (across < 1)).all(axis=1)
    logits = np.full((len(seen), scores.shape[2]), -np.inf, np.float32)
    logits[seen] = scores[tuple((across[seen] * scores.shape[:2]).astype(np.intp).T)]
    return replace(scan, labels=None, logits=logits)
