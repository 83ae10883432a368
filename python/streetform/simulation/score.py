"""Scores a labelled mesh against the truth of a simulated drive."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.spatial import KDTree

from streetform.errors import InputError
from streetform.simulation.drive import CORRIDOR_HALF_WIDTH, Drive
from streetform.simulation.roadside import GROUND, MOVING_CAR
from streetform.simulation.solids import Floats

TOLERANCE = 0.1  # metres
UNSEEN = 0.3  # metres from the nearest measurement

_SAMPLES_PER_M2 = 12.0
_CANDIDATES = 8  # Triangles, nearest by centre, among which the nearest to a point is sought.


def score_mesh(
    drive: Drive, vertices: ArrayLike, faces: ArrayLike, labels: ArrayLike
) -> dict[str, float]:
    """Shares from 0 to 1, all within `Drive.in_corridor`. `labels` is each vertex's class id.

    precision         of all the mesh's area, inferred or not, what is within 10 cm of the truth
    recall            of all true surface that borders free space, seen by a ray or not, what is
                      within 10 cm of the mesh
    f_score           the harmonic mean of those two
    accuracy, miou    the mesh's labels, by area, against the class of the nearest true surface
    input_accuracy    of the scans' static points, those with the right label
    ground_unseen     of the true ground, what has no static measurement within 30 cm
    ground_completed  of that unseen ground, what is within 10 cm of the mesh

    Triangles should be small and of similar size, as those from a voxel grid are.
    """
    vertices, labels = np.asarray(vertices, np.float64), np.asarray(labels)
    faces = np.asarray(faces, np.intp)
    if vertices.shape[1:] != (3,) or faces.shape[1:] != (3,) or labels.shape != (len(vertices),):
        raise InputError(
            "a mesh needs vertices (V, 3), faces (F, 3) and labels (V,), "
            f"not {vertices.shape}, {faces.shape} and {labels.shape}"
        )
    corners = vertices[faces.T]
    centres = corners.mean(axis=0)

    scored = drive.in_corridor(centres)
    a, b, c = corners[:, scored]
    area = np.linalg.norm(np.cross(b - a, c - a), axis=1) / 2
    error, true_ids = drive.scene.nearest(centres[scored])
    precision = _share(area[np.abs(error) <= TOLERANCE].sum(), area.sum())

    rng = np.random.default_rng(0)
    samples, ids = drive.scene.sample(drive.centre_line, CORRIDOR_HALF_WIDTH, _SAMPLES_PER_M2, rng)
    inside = drive.in_corridor(samples)
    samples, ground = samples[inside], ids[inside] == GROUND
    found = _near_mesh(samples, corners, centres)
    recall = _share(found.sum(), len(found))

    points, given, truth = drive.labelled_points()
    static = truth != MOVING_CAR
    gap, _ = _tree(points[static]).query(samples[ground], distance_upper_bound=UNSEEN)
    unseen = np.isinf(gap)
    right = (given == truth)[static & drive.in_corridor(points)]
    return {
        "precision": precision,
        "recall": recall,
        "f_score": _share(2 * precision * recall, precision + recall),
        **_label_scores(labels[faces[scored].T], true_ids, area),
        "input_accuracy": _share(right.sum(), len(right)),
        "ground_unseen": _share(unseen.sum(), len(unseen)),
        "ground_completed": _share(found[ground][unseen].sum(), unseen.sum()),
    }


def _share(part: float | np.number[Any], whole: float | np.number[Any]) -> float:
    return float(part) / float(whole) if whole else 0.0


def _tree(points: Floats) -> Any:
    return KDTree(points, balanced_tree=False, compact_nodes=False)


def _label_scores(given: NDArray[Any], truth: NDArray[np.int32], area: Floats) -> dict[str, float]:
    """Each of a triangle's three corners, the rows of `given`, counts with the triangle's area."""
    ious = [
        _share(
            (area * ((given == id_) & (truth == id_))).sum(),
            (area * ((given == id_) | (truth == id_))).sum(),
        )
        for id_ in np.union1d(given, truth)
    ]
    return {
        "accuracy": _share((area * (given == truth)).sum(), 3 * area.sum()),
        "miou": _share(sum(ious), len(ious)),
    }


def _near_mesh(points: Floats, corners: Floats, centres: Floats) -> NDArray[np.bool_]:
    found = np.zeros(len(points), bool)
    if len(centres):
        _, nearest = _tree(centres).query(points, k=range(1, min(_CANDIDATES, len(centres)) + 1))
        for faces in nearest.T:
            left = ~found
            found[left] = _triangle_distance(points[left], corners[:, faces[left]]) <= TOLERANCE
    return found


def _triangle_distance(points: Floats, corners: Floats) -> Floats:
    """From each of points (N, 3) to its own triangle in corners (3, N, 3)."""
    edges, offsets = np.roll(corners, -1, axis=0) - corners, points - corners
    along = (offsets * edges).sum(axis=2) / np.maximum((edges * edges).sum(axis=2), 1e-30)
    to_edge = np.linalg.norm(offsets - along.clip(0, 1)[..., None] * edges, axis=2).min(axis=0)
    normal = np.cross(edges[0], edges[1])
    above = ((np.cross(edges, offsets) * normal).sum(axis=2) > 0).all(axis=0)
    height = (offsets[0] * normal).sum(axis=1) / np.maximum(np.linalg.norm(normal, axis=1), 1e-30)
    return np.asarray(np.where(above, np.abs(height), to_edge))
