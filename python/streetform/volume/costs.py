"""A surface prior in the form that the core takes."""

from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from streetform.prior import Cap, Isotropic, Polytope, Segment, Shape, SurfacePrior


class PairCost(NamedTuple):
    numbers: tuple[float, float, float, float]
    """Isotropic, segment, radius, signed height."""
    faces: NDArray[np.float32] = np.empty((0, 4), np.float32)
    """A polytope is where normal . x <= offset for each row."""
    edges: NDArray[np.float32] = np.empty((0, 6), np.float32)
    """Its edges, as a start and the way to the end."""


def pair_cost(shape: Shape, flipped: bool = False) -> PairCost:
    """`flipped` prices the normal that points from the pair's second label into its first."""
    sign = -1 if flipped else 1
    if isinstance(shape, Cap):
        return PairCost((shape.cost, 0, shape.radius, sign * shape.height))
    if isinstance(shape, Polytope):
        return PairCost((shape.cost, 0, 0, 0), *_faces_and_edges(sign * np.array(shape.vertices)))
    return PairCost((shape.cost, shape.half_length if isinstance(shape, Segment) else 0, 0, 0))


def cost_table(prior: SurfacePrior) -> tuple[list[PairCost], NDArray[np.int32]]:
    """The distinct costs, and which prices the normal from one label into another, (L, L)."""
    index = {name: label for label, name in enumerate(prior.labels)}
    distinct: dict[tuple[Shape, bool], int] = {(Isotropic(0), False): 0}
    choice = np.zeros((len(index), len(index)), np.int32)
    for (below, above), shape in prior.all_pairs().items():
        for flipped, pair in ((False, (below, above)), (True, (above, below))):
            place = distinct.setdefault((shape, flipped), len(distinct))
            choice[index[pair[0]], index[pair[1]]] = place
    return [pair_cost(*key) for key in distinct], choice


def _faces_and_edges(
    vertices: NDArray[np.float64],
) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    hull = Polytope.hull(vertices)
    # Qhull cuts a face into triangles, which share its equation exactly.
    planes, face = np.unique(hull.equations, axis=0, return_inverse=True)
    owners: dict[tuple[int, ...], set[int]] = {}
    for corners, owner in zip(np.sort(hull.simplices).tolist(), face.ravel().tolist(), strict=True):
        for edge in combinations(corners, 2):
            owners.setdefault(edge, set()).add(owner)
    ends = hull.points[np.array([edge for edge, faces in owners.items() if len(faces) > 1])]
    edges = np.hstack([ends[:, 0], ends[:, 1] - ends[:, 0]])
    return (planes * (1, 1, 1, -1)).astype(np.float32), edges.astype(np.float32)
