"""A model's labels, projected back onto a frame."""

from dataclasses import replace
from itertools import chain, count
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from streetform.classes import ClassSet
from streetform.errors import InputError
from streetform.frames import DepthFrame, Frame, LidarScan
from streetform.model import Model
from streetform.pixels import nearest_pixels
from streetform.projection.march import first_solids
from streetform.projection.nearby import solids_near
from streetform.rays import FIRST_COLOR_ID, MOVING, NO_LABEL, SKY, votes_from_ids


class Projection(NamedTuple):
    ids: NDArray[np.int32]
    matched: int
    """How many points or pixels lie on the model's surface, or see it."""
    changed: int


def project_labels(
    model: Model, frame: Frame, *, unmatched: int | None = None
) -> NDArray[np.int32]:
    """An id for each point of a scan, or each pixel of the label image, or else the depth image.

    A point takes the class of the surface that it lies on, and a pixel without depth that of the
    first surface on its ray. What is labelled as moving stays so, as does sky without depth.
    Where the model has no surface, the id is `unmatched`: by default the frame's own, or
    `ignored_id(model.classes)` if it has none.
    """
    return project(model, frame, unmatched).ids


def project(model: Model, frame: Frame, unmatched: int | None) -> Projection:
    if not isinstance(model, Model) or not isinstance(frame, DepthFrame | LidarScan):
        raise InputError("project_labels takes a Model, and then one DepthFrame or LidarScan")
    if unmatched is not None and not (isinstance(unmatched, Integral) and abs(unmatched) < 2**31):
        raise InputError(f"unmatched must be an id, not {unmatched!r}")
    grid = frame.depth.shape if isinstance(frame, DepthFrame) else (len(frame.points),)
    shape = grid if frame.labels is None else frame.labels.shape
    own = _own_ids(frame, shape, model.classes)
    claimed = votes_from_ids(own, model.classes).labels[:, 0]

    # Geometry is looked up once for each point or depth pixel, and `source` leads there.
    source = np.arange(own.size) if shape == grid else nearest_pixels(grid, shape)
    bare = replace(frame, labels=None, probabilities=None, logits=None, colors=None)
    points = bare.rays(model.classes).points
    lengths = np.abs(points[:, 0]) + np.abs(points[:, 1]) + np.abs(points[:, 2])
    measured = np.isfinite(lengths) & (lengths > 0)
    protected = (claimed == MOVING) | ((claimed == SKY) & ~measured[source])
    nearest, touching = np.zeros(len(points), np.uint8), np.zeros(len(points), np.uint64)
    if np.isfinite(pose := frame.pose).all():
        offsets = points.compress(measured, axis=0) @ pose[:3, :3].T
        nearest[measured], touching[measured] = solids_near(model, pose[:3, 3], offsets)
        if isinstance(frame, DepthFrame):
            wanted = np.bincount(source[~protected], minlength=len(points)) > 0
            holes = np.flatnonzero(wanted & ~measured)
            nearest[holes] = first_solids(model, frame, holes)

    # Where classes meet, the frame resolves the border more finely than the voxels do.
    found = nearest[source]
    agrees = (found == claimed) | (touching[source] >> claimed & np.uint64(1) > 0)
    ids = np.where(protected | agrees | (found == 0), own, model.classes.ids[found])
    if unmatched is not None:
        ids[(found == 0) & ~protected] = unmatched
    return Projection(ids.reshape(shape), int((found > 0).sum()), int((ids != own).sum()))


def ignored_id(classes: ClassSet) -> int:
    """The first id that the classes ignore; or else the first free one of 255, 65535, 256, ..."""
    taken = {*classes.sky, *classes.moving, *(id_ for c in classes.classes for id_ in c.ids)}
    choices = chain(classes.ignored, (255, 65535), count(256))
    return next(id_ for id_ in choices if id_ >= 0 and id_ not in taken)


def _own_ids(frame: Frame, shape: tuple[int, ...], classes: ClassSet) -> NDArray[np.int32]:
    """Flat: the frame's labels, or its best scores, or the ignored id where it says nothing."""
    ignored = ignored_id(classes)
    if frame.labels is not None:
        ids = frame.labels.astype(np.int32).ravel()
        ids[(ids == NO_LABEL) | (ids >> 24 == FIRST_COLOR_ID >> 24)] = ignored
        if factor := classes.instance_factor:
            ids[ids >= factor] //= factor
        return ids
    scores: NDArray[Any] | None = frame.probabilities if frame.logits is None else frame.logits
    if scores is None:
        return np.full(np.prod(shape), ignored, np.int32)
    best: NDArray[np.int32] = scores.argmax(axis=-1).astype(np.int32)
    best[(scores == scores[..., :1]).all(axis=-1)] = ignored
    return best.ravel() if best.shape == shape else best.take(nearest_pixels(best.shape, shape))
