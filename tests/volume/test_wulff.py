import cvxpy as cp
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import streetform as sf
from oracle import surface_cost
from streetform import _core
from streetform.volume.solver import pair_cost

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
)
costs = st.builds(pair_cost, shapes, st.booleans())
points = st.tuples(*[st.floats(-8, 8)] * 3).map(np.array)
TOLERANCE = 2e-4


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
    assert nearest @ direction <= _core.support(cost, direction) + 10 * TOLERANCE
    assert nearest @ away == pytest.approx(_core.support(cost, away), abs=10 * TOLERANCE)


@given(shapes, points)
def test_support_function_matches_a_cone_program(shape, normal):
    expected = cp.Problem(cp.Minimize(surface_cost(shape, cp.Constant(normal[None])))).solve()
    assert _core.support(pair_cost(shape), normal) == pytest.approx(expected, rel=1e-4, abs=1e-4)
    assert _core.support(pair_cost(shape, True), -normal) == pytest.approx(
        expected, rel=1e-4, abs=1e-4
    )
