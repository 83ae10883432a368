import numpy as np
import pytest
from PIL import Image

from streetform.junction.angles import learn_angle_prior
from streetform.report.prior_plots import draw_angle_prior


@pytest.mark.parametrize("three_arms", [0, 30])
def test_draws_the_prior_and_the_junctions(tmp_path, three_arms):
    junctions = [*np.random.default_rng(0).normal([0, 90, 180], 9, (three_arms, 3)), [0, 170]]
    draw_angle_prior(tmp_path / "prior.png", learn_angle_prior(junctions), junctions)
    with Image.open(tmp_path / "prior.png") as image:
        red, _, blue = np.array(image.convert("RGB"), int)[: image.height // 2].T
    assert (blue > red + 40).mean() > 0.02
    assert (red > blue + 20).any() == bool(three_arms)
