import pytest

import streetform as sf

FLAT = sf.Isotropic(1)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: sf.Isotropic(-0.1), "not negative"),
        (lambda: sf.Segment(0.1, float("nan")), "half_length must be finite"),
        (lambda: sf.Cap(0.1, radius=1, height=2), "height <= radius"),
        (lambda: sf.Cap(0.1, radius=1, height=0), "0 < height"),
        (lambda: sf.SurfacePrior(["free"]), "2 to 64"),
        (lambda: sf.SurfacePrior([str(i) for i in range(65)]), "2 to 64"),
        (lambda: sf.SurfacePrior(["a", "a"]), "twice"),
        (lambda: sf.SurfacePrior(["a", "b"], {("a", "c"): FLAT}), "not a pair"),
        (lambda: sf.SurfacePrior(["a", "b"], {("a", "b"): FLAT, ("b", "a"): FLAT}), "both orders"),
        (lambda: sf.SurfacePrior(["a", "b"], default=1.0), "not an Isotropic"),
    ],
)
def test_bad_priors_are_refused(make, message):
    with pytest.raises(sf.InputError, match=message):
        make()


def test_all_pairs_keeps_the_stated_order():
    cap = sf.Cap(0.1, 1, 0.5)
    prior = sf.SurfacePrior(["a", "b", "c"], {("c", "a"): cap}, FLAT)
    assert prior.all_pairs() == {("a", "b"): FLAT, ("c", "a"): cap, ("b", "c"): FLAT}
