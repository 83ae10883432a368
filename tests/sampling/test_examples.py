"""The examples' moves. benchmarks/posteriors.py checks their posteriors on the real data."""

import runpy
from pathlib import Path

import numpy as np

from streetform.sampling import check_move, check_prior

EXAMPLES = Path(__file__).parents[2] / "examples"


def test_coal_mining(tmp_path):
    example = runpy.run_path(str(EXAMPLES / "coal_mining.py"))
    model, draw_prior = example["model"]([10.0, 20000.0]), example["draw_prior"]
    state = draw_prior(np.random.default_rng(0))
    assert check_move(model, example["KERNEL"].kernels[0], [state], trials=3, draws=500)
    assert check_prior(model, example["KERNEL"], draw_prior, draws=1000, thin=6)
    years = np.r_[np.linspace(1852, 1880, 150), np.linspace(1885, 1960, 20)]
    np.savetxt(tmp_path / "years.csv", years, header="date")
    states = example["posterior"](tmp_path / "years.csv", draws=100).states
    assert min(np.abs(1851 + chain[-1].values / 365.25 - 1880).min() for chain in states) < 1


def test_galaxy_mixture(tmp_path):
    example = runpy.run_path(str(EXAMPLES / "galaxy_mixture.py"))
    rng = np.random.default_rng(0)
    points = rng.normal([0, 10, 20], 1, (30, 3)).ravel()
    np.savetxt(tmp_path / "points.csv", points, header="value")
    found = example["posterior"](tmp_path / "points.csv", draws=100)
    assert max(found.diagnostics.probability, key=found.diagnostics.probability.get) == 3
    mixture = example["Mixture"](points)
    assert check_move(
        mixture.model, mixture.birth_and_death, found.states[0][-1:], trials=3, draws=500
    )
