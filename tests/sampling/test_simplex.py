import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from streetform.errors import InputError
from streetform.sampling import simplex


def reals(limit):
    return st.lists(st.floats(-limit, limit), min_size=1, max_size=6).map(np.array)


@given(reals(350))
def test_round_trip(v):
    o = simplex.from_real(v)
    assert o.sum() == pytest.approx(1, abs=1e-12)
    np.testing.assert_allclose(simplex.to_real(o), v, atol=1e-11)
    np.testing.assert_allclose(simplex.from_real(simplex.to_real(o)), o, rtol=1e-11)


@given(reals(4))
def test_jacobian_matches_finite_differences(v):
    steps = 1e-5 * np.eye(len(v))
    slopes = (simplex.from_real(v + steps) - simplex.from_real(v - steps))[:, :-1] / 2e-5
    assert simplex.log_jacobian(v) == pytest.approx(np.linalg.slogdet(slopes)[1], abs=1e-4)


@pytest.mark.parametrize("far", [700, 750, 1e4, 1e300])
@pytest.mark.parametrize("sign", [1, -1])
def test_near_the_boundary(far, sign):
    o = simplex.from_real([sign * far])
    assert (o > 0).all() and o.sum() == 1
    assert simplex.log_jacobian([sign * far]) == pytest.approx(-far)
    assert simplex.to_real(o)[0] == pytest.approx(sign * min(far, 708.4), abs=0.01)


@pytest.mark.parametrize("batch", [(), (0,), (5,), (2, 3)])
def test_works_over_the_last_axis(batch):
    v = np.random.default_rng(0).normal(size=(3, *batch)).T
    expected = np.exp(np.concatenate([v, np.zeros_like(v[..., :1])], -1))
    expected /= expected.sum(-1, keepdims=True)
    np.testing.assert_allclose(simplex.from_real(v), expected)
    np.testing.assert_allclose(simplex.to_real(expected), v)
    np.testing.assert_allclose(simplex.log_jacobian(v), np.log(expected).sum(-1))


def test_change_of_variables():
    v = np.linspace(-5, 5, 11)[:, None]
    on_real = simplex.log_density_on_real(lambda o: stats.uniform.logpdf(o[:, 0]), v)
    np.testing.assert_allclose(on_real, stats.logistic.logpdf(v[:, 0]))
    o = simplex.from_real(v)
    on_simplex = simplex.log_density_on_simplex(lambda v: stats.logistic.logpdf(v[:, 0]), o)
    np.testing.assert_allclose(on_simplex, 0, atol=1e-12)


@pytest.mark.parametrize(
    ("function", "argument", "message"),
    [
        (simplex.to_real, [0.5, 0.6], "sum to 1"),
        (simplex.to_real, [0, 1], "positive"),
        (simplex.to_real, [-0.5, 1.5], "positive"),
        (simplex.to_real, [1], "last axis"),
        (simplex.to_real, [np.nan, 0.5], "NaN"),
        (simplex.from_real, [np.inf], "infinity"),
        (simplex.from_real, 1.0, "last axis"),
        (simplex.log_jacobian, ["a"], "numbers"),
    ],
)
def test_bad_input(function, argument, message):
    with pytest.raises(InputError, match=message):
        function(argument)
