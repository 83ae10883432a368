"""A frame as the flat arrays that the core takes, and the class evidence of each ray."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from streetform import _core
from streetform.classes import ClassSet
from streetform.pixels import pixel_directions
from streetform.prior import MAX_LABELS

MOVING, SKY = _core.MOVING, _core.SKY
CLIP = 3.0  # A class that is e^CLIP times less likely than the best one gets no support.
TOP_CLASSES = 3
NO_LABEL = -(1 << 15)  # The input id of a pixel that no label image covers.
FIRST_COLOR_ID = 1 << 30  # A label colour that has no id is this plus 0xRRGGBB.

_UNKNOWN = 253
_LARGEST_SCORE = 1e30  # Well within single precision, as is its inverse.
_TABLE_SIZE = 1 << 16
_BLOCK = 8192  # Rays whose scores are ranked together; a block stays in the cache.


@dataclass(frozen=True, eq=False)
class Rays:
    """One row for each pixel or point of a frame. Every array is C-contiguous."""

    ends: NDArray[np.float32]
    """The points, or with `intrinsics` an image of their z-depths."""
    intrinsics: NDArray[np.float64] | None
    labels: NDArray[np.uint8]
    """(N, T) solver labels, best first; 0 for no evidence. Column 0 may be MOVING or SKY."""
    support: NDArray[np.float32] | None
    """(N, T) in [0, 1]: how strongly the ray speaks for each of its labels. None is all ones."""
    unknown: dict[int, int]
    """How often each id that the class set lacks occurred. Such ids count as ignored."""
    colors: NDArray[np.uint8] | None
    """(N, 3) RGB."""
    confidence: NDArray[np.float32] | None
    """(N,) in [0, 1]: how far the range can be trusted. None is all ones."""

    @property
    def points(self) -> NDArray[np.float32]:
        """(N, 3) in the sensor's frame; zero or not finite if missing. For sky, a direction."""
        return self.points_at(slice(None))

    def points_at(self, rows: slice | NDArray[np.intp]) -> NDArray[np.float32]:
        if self.intrinsics is None:
            return self.ends[rows]
        depth = np.maximum(self.ends.ravel()[rows], np.float32(0))
        x, y = pixel_directions(self.ends.shape, self.intrinsics.tobytes())
        with np.errstate(invalid="ignore", over="ignore"):
            return np.column_stack([depth * x[rows], depth * y[rows], depth])

    def add_to(self, evidence: _core.Evidence, pose: NDArray[np.float64]) -> dict[str, int]:
        """Gives the number of rays by what became of them."""
        about = self.labels, self.support, self.colors, self.confidence
        return evidence.add(self.ends, self.intrinsics, *about, pose)


class Votes(NamedTuple):
    """The class evidence in `Rays`."""

    labels: NDArray[np.uint8]
    support: NDArray[np.float32] | None
    unknown: dict[int, int]


def votes_from_ids(ids: NDArray[np.integer[Any]], classes: ClassSet) -> Votes:
    """One label with full support for each of N input ids."""
    factor = classes.instance_factor
    if factor is not None and int(ids.max(initial=0)) >= factor:
        packed = (ids >= factor) & (ids // np.int64(1 << 24) != FIRST_COLOR_ID >> 24)
        ids = np.where(packed, ids // factor, ids)
    labels = _look_up(ids, classes)
    strange = labels == _UNKNOWN
    unknown = {}
    if strange.any():
        unknown = _tally(ids[strange])
        labels[strange] = 0
    return Votes(labels[:, None], None, unknown)


def name_of_id(id_: int) -> str:
    """An input id as its file has it: a number, or a colour."""
    return f"#{id_ - FIRST_COLOR_ID:06x}" if 0 <= id_ - FIRST_COLOR_ID < 1 << 24 else str(id_)


def votes_from_scores(scores: NDArray[Any], classes: ClassSet, *, logits: bool) -> Votes:
    """The best few labels for each row of (N, K) scores, whose column k is input id k.

    An unknown id is counted once for each ray in which it has the highest score.
    """
    solids = len(classes.classes)
    column_labels = _look_up(np.arange(scores.shape[1]), classes)
    strange = column_labels == _UNKNOWN
    # Rows of `mass`: ignored, the solid classes by their labels, moving, sky.
    rows = np.select(
        [strange, column_labels == MOVING, column_labels == SKY],
        [0, solids + 1, solids + 2],
        column_labels.astype(np.intp),
    )
    labels = np.empty((len(scores), min(TOP_CLASSES, solids)), np.uint8)
    support = np.empty(labels.shape, np.float32)
    for start in range(0, len(scores), _BLOCK):
        block = slice(start, start + _BLOCK)
        columns = _single_precision(scores[block], logits)
        if logits:
            columns -= np.maximum(columns.max(axis=0), np.finfo(np.float32).min)
            np.exp(columns, out=columns)
        mass = np.zeros((solids + 3, columns.shape[1]), np.float32)
        for row, column in zip(rows, columns, strict=True):
            mass[row] += column
        labels[block].T[:], support[block].T[:] = _rank(mass, labels.shape[1])
    unknown = {}
    if strange.any():
        best = scores.argmax(axis=1)
        unknown = _tally(best[strange[best]])
    return Votes(labels, support, unknown)


def _single_precision(scores: NDArray[Any], logits: bool) -> NDArray[np.float32]:
    """(K, n) from (n, K). A row that would overflow or vanish is taken relative to its best."""
    with np.errstate(over="ignore"):
        columns = scores.T.astype(np.float32, order="C")
        if scores.dtype.kind == "f" and scores.itemsize > columns.itemsize:
            size = np.abs(columns.max(axis=0))
            extreme = (size > _LARGEST_SCORE) | (size < (0 if logits else 1 / _LARGEST_SCORE))
            rows, limits = scores[extreme], np.finfo(scores.dtype)
            best = rows.max(axis=1, keepdims=True, initial=limits.min if logits else limits.tiny)
            columns.T[extreme] = rows - best if logits else rows / best
    return columns


def _rank(mass: NDArray[np.float32], count: int) -> tuple[NDArray[Any], NDArray[Any]]:
    """Labels and support, both (count, n), from the probability of each class and role."""
    ignored, solid, moving, sky = mass[0], mass[1:-2], mass[-2], mass[-1]
    best = solid.max(axis=0)

    # Floats that are not negative sort as their bits do. With the label in the lowest bits, a
    # vectorised maximum finds value and label at once, several times faster than argmax.
    low = MAX_LABELS - 1
    keys = solid.view(np.int32) | low
    keys -= np.arange(len(solid), dtype=np.int32)[:, None]
    top = np.empty((min(count + 1, len(solid)), len(best)), np.int32)
    rays = np.arange(len(best))
    for rank in top:
        keys.max(axis=0, out=rank)
        keys[~rank & low, rays] = -1
    labels = (~top[:count] & low) + 1
    log_p = np.log(np.maximum((top & ~low).view(np.float32), np.finfo(np.float32).tiny))

    # Support is measured from the best class left out, or from the worst if none is.
    support = np.maximum(1 + (log_p - log_p[0]) / np.float32(CLIP), 0)
    support = support[:count] - support[-1]
    support *= best >= np.maximum(ignored, np.maximum(moving, sky))
    labels *= support > 0

    # A role has to win outright, or a flat distribution would carve as sky does.
    rival = np.maximum(best, ignored)
    for role, own, other in ((MOVING, moving, sky), (SKY, sky, moving)):
        wins = own > np.maximum(rival, other)
        labels[0, wins], support[0, wins] = role, 1
    return labels, support


def _look_up(ids: NDArray[np.integer[Any]], classes: ClassSet) -> NDArray[np.uint8]:
    meanings, table = _meanings(classes)
    if ids.size == 0 or (int(ids.min()) >= NO_LABEL and int(ids.max()) < _TABLE_SIZE):
        return table.take(ids.astype(np.intp, copy=False))
    values, inverse = np.unique(ids, return_inverse=True)
    return np.array([meanings.get(id_, _UNKNOWN) for id_ in values.tolist()], np.uint8)[inverse]


@lru_cache(maxsize=8)
def _meanings(classes: ClassSet) -> tuple[dict[int, int], NDArray[np.uint8]]:
    """The label or role of each input id, and the same as a table for the small ids."""
    groups = {0: classes.ignored, MOVING: classes.moving, SKY: classes.sky}
    groups |= {label: solid.ids for label, solid in enumerate(classes.classes, start=1)}
    meanings = {NO_LABEL: 0} | {id_: label for label, ids in groups.items() for id_ in ids}
    table = np.full(_TABLE_SIZE - NO_LABEL, _UNKNOWN, np.uint8)  # negative ids count from the end
    for id_, label in meanings.items():
        if NO_LABEL <= id_ < _TABLE_SIZE:
            table[id_] = label
    return meanings, table


def _tally(ids: NDArray[np.integer[Any]]) -> dict[int, int]:
    values, counts = np.unique(ids, return_counts=True)
    return dict(zip(values.tolist(), counts.tolist(), strict=True))
