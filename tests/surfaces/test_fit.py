import numpy as np
import pytest

import streetform as sf
from streetform.surfaces.fit import fit_shape as fit_plain
from streetform.surfaces.fit import tower, with_polytope
from streetform.surfaces.tilts import TILTS, area_by_tilt, jittered

RNG = np.random.default_rng(0)
SPHERE = RNG.normal(size=(300_000, 3))
SPHERE /= np.linalg.norm(SPHERE, axis=1, keepdims=True)
Z = SPHERE[:, 2]


def fit_shape(areas):
    return with_polytope(areas, fit_plain(areas))


def drawn(psi):
    """Rejection sampling from exp(-psi)."""
    keep = np.random.default_rng(1).random(len(psi)) < np.exp(psi.min() - psi)
    return area_by_tilt(SPHERE[keep])


def cap(r, h):
    big = (r * r + h * h) / (2 * h)
    upper = np.where(Z * big >= big - h, big - (big - h) * Z, r * np.sqrt(1 - Z * Z))
    return np.where(Z <= 0, r, upper)


def test_even_normals_give_no_shape():
    fit = fit_shape(drawn(0 * Z))
    assert fit.shape(1) == sf.Isotropic(0)
    assert fit.log_z == pytest.approx(np.log(4 * np.pi))


@pytest.mark.parametrize("length", [1.0, 3.0])
def test_a_segment_comes_back(length):
    fit = fit_shape(drawn(length * np.abs(Z)))
    found = fit.shape(1).half_length
    assert found == pytest.approx(length, rel=0.08)
    assert fit.log_z == pytest.approx(np.log(4 * np.pi * -np.expm1(-found) / found), abs=1e-3)


@pytest.mark.parametrize(("radius", "height"), [(3, 1), (6, 2)])
@pytest.mark.parametrize("flipped", [False, True])
def test_a_cap_comes_back_either_way_up(radius, height, flipped):
    fit = fit_shape(drawn(cap(radius, height))[:: -1 if flipped else 1])
    shape = fit.shape(1)
    assert (shape.radius, shape.height) == pytest.approx((radius, height), rel=0.1)
    assert fit.flipped == flipped


def test_a_cap_does_not_swell_into_a_ball():
    assert fit_plain(drawn(cap(14, 12))).log_z > -2


def test_a_polytope_comes_back():
    vertices = tower(10, 12, np.radians(55), 8)
    psi = (SPHERE @ vertices.T).max(axis=1)
    fit = fit_shape(drawn(psi))
    found = np.array(fit.shape(1).vertices)
    top, (radius, _, eaves) = found[0, 2], found[1]
    assert np.degrees(np.arctan2(top - eaves, radius)) == pytest.approx(55, abs=2)
    assert top / radius == pytest.approx(12 / 10, rel=0.1)
    assert 7 < radius < 10  # The jitter blunts so sharp a shape.


def test_pitched_roofs_get_a_polytope_that_ignores_the_compass():
    roofs = area_by_tilt(np.array([(0.6, 0, 0.8), (-0.6, 0, 0.8)]))
    shape = fit_shape(roofs).shape(1)
    assert isinstance(shape, sf.Polytope)
    east, north, flat, wall = shape.support([(0.6, 0, 0.8), (0, 0.6, 0.8), (0, 0, 1), (1, 0, 0)])
    assert east == pytest.approx(north, rel=1e-4)
    assert east < min(flat, wall) - 1
    assert isinstance(fit_plain(roofs).shape(1), sf.Cap)


def test_jitter_matches_normals_that_are_really_jittered():
    noisy = RNG.normal((0, np.sin(0.14), np.cos(0.14)), np.radians(5), (50_000, 3))
    really = area_by_tilt(noisy / np.linalg.norm(noisy, axis=1, keepdims=True)) / len(noisy)
    exact = (np.arange(len(TILTS)) == 8).astype(float)
    assert np.abs(jittered(exact) - really).sum() < 0.04 < np.abs(exact - really).sum()
