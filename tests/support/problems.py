"""Small labelling problems."""

import itertools

import numpy as np

import streetform as sf

STREET_PRIOR = sf.SurfacePrior(
    ["free", "ground", "building"],
    pairs={
        ("ground", "free"): sf.Cap(cost=0.15, radius=1.5, height=0.1),
        ("ground", "building"): sf.Cap(cost=0.15, radius=1.5, height=0.1),
        ("building", "free"): sf.Segment(cost=0.5, half_length=0.6),
    },
)


def random_shape(rng, kind):
    cost, size = rng.uniform(0, 0.5), rng.uniform(0.1, 0.8)
    if kind == "mixed":
        kind = rng.choice(["isotropic", "segment", "cap"])
    if kind == "polytope":
        corners = size * rng.normal(size=(rng.integers(3, 12), 3))
        return sf.Polytope(cost, corners - corners.mean(axis=0))
    if kind == "cap":
        return sf.Cap(cost, size, size * rng.uniform(0.05, 1))
    return sf.Segment(cost, size) if kind == "segment" else sf.Isotropic(cost + size)


def random_problem(seed, shape, count, kind="mixed"):
    rng = np.random.default_rng(seed)
    names = [f"label {i}" for i in range(count)]
    pairs = {
        pair[:: rng.choice([1, -1])]: random_shape(rng, kind)
        for pair in itertools.combinations(names, 2)
    }
    return 2 * rng.normal(size=(*shape, count)).astype(np.float32), sf.SurfacePrior(names, pairs)


def blobs(seed, shape, count, noise=0.5):
    """Voronoi cells seen through noise: the costs, and the true labels."""
    rng = np.random.default_rng(seed)
    centres = rng.uniform(0, shape, size=(count, 3))
    voxels = np.stack(np.indices(shape), axis=-1)
    truth = np.argmin([np.linalg.norm(voxels - centre, axis=-1) for centre in centres], axis=0)
    unary = noise * rng.normal(size=(*shape, count)) - np.eye(count)[truth]
    return unary.astype(np.float32), truth


def potts(count, cost=0.5):
    return sf.SurfacePrior([f"label {i}" for i in range(count)], default=sf.Isotropic(cost))


def two_houses():
    """A street between two houses, of which only the street and the facades were seen."""
    unary = np.zeros((64, 40, 24, 3), np.float32)
    free, ground, building = np.moveaxis(unary, -1, 0)
    free[24:40, :, 6:] = -0.5
    free[:, :, 21:] = -0.5
    free[:, 18:22, 9:] = -0.5  # rays passed along an alley, well above its ground
    ground[24:40, :, 4:6] = -3
    for facade in (slice(22, 24), slice(40, 42)):
        building[facade, :17, 6:18] = building[facade, 23:, 6:18] = -3
    return unary
