import cvxpy as cp
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import streetform as sf
from oracle import surface_cost
from problems import random_shape
from streetform import _core
from streetform.volume.costs import pair_cost

sizes = st.floats(0, 3)
shapes = st.one_of(
    st.builds(sf.Isotropic, sizes),
    st.builds(sf.Segment, sizes, sizes),
    st.builds(
        lambda cost, radius, share: sf.Cap(cost, radius, radius * share),
        sizes,
        st.floats(0.05, 3),
        st.floats(0.02, 1),
    ),
    st.integers(0, 999).map(lambda seed: random_shape(np.random.default_rng(seed), "polytope")),
)
costs = st.builds(pair_cost, shapes, st.booleans())
points = st.tuples(*[st.floats(-8, 8)] * 3).map(np.array)
TOLERANCE = 2e-4


def support(cost, normal):
    return _core.support(cost, normal[None])[0]


def project(cost, point):
    return np.array(_core.project(cost, point))


@given(costs, points)
def test_projection_is_idempotent(cost, point):
    once = project(cost, point)
    assert project(cost, once) == pytest.approx(once, abs=TOLERANCE)


@given(costs, points, points)
def test_projection_is_not_expansive(cost, a, b):
    assert np.linalg.norm(project(cost, a) - project(cost, b)) <= np.linalg.norm(a - b) + TOLERANCE


@given(costs, points, points)
def test_projection_agrees_with_the_support_function(cost, point, direction):
    nearest = project(cost, point)
    away = point - nearest
    assert nearest @ direction <= support(cost, direction) + 10 * TOLERANCE
    assert nearest @ away == pytest.approx(support(cost, away), abs=10 * TOLERANCE)


@given(shapes, points)
def test_support_function_matches_a_cone_program(shape, normal):
    expected = cp.Problem(cp.Minimize(surface_cost(shape, cp.Constant(normal[None])))).solve()
    assert support(pair_cost(shape), normal) == pytest.approx(expected, rel=1e-4, abs=1e-4)
    assert support(pair_cost(shape, True), -normal) == pytest.approx(expected, rel=1e-4, abs=1e-4)


@pytest.mark.parametrize(
    ("vertices", "same"),
    [
        ([(0, 0, -0.6), (0, 0, 0.6)], lambda n: 0.6 * abs(n[:, 2])),
        ([(x, y, 0) for x in (-1, 1) for y in (-1, 1)], lambda n: abs(n[:, :2]).sum(axis=1)),
        ([(0, 0, 0), (2, 2, 2)], lambda n: np.maximum(2 * n.sum(axis=1), 0)),
    ],
)
def test_flat_polytopes(vertices, same):
    normals = np.random.default_rng(0).normal(size=(50, 3))
    shape = sf.Polytope(0, vertices)
    assert shape.support(normals) == pytest.approx(same(normals), abs=1e-5)
    for point in 3 * normals:
        nearest = project(pair_cost(shape), point)
        away = point - nearest
        assert nearest @ away == pytest.approx(same(away[None])[0], abs=TOLERANCE)


@pytest.mark.parametrize(
    "vertices", [[], "abc", [(1, 2)], [(1, 1, 1), (2, 2, 2)], [(0, 0, np.nan)] * 4, [(0, 0, 0)] * 4]
)
def test_bad_polytopes_are_refused(vertices):
    with pytest.raises(sf.InputError, match="Polytope"):
        sf.Polytope(0.1, vertices)
