"""Chains that run on until they have converged."""

import numpy as np
import pytest

import streetform as sf
from junctions import TEE, TEE_TURNS, as_flow, drive, posterior_without_data
from streetform._core import junction as core
from streetform.junction import chains
from streetform.junction.scene import prepare

TRACKS = [drive(TEE, *turn) for turn in TEE_TURNS]


def test_running_on_keeps_the_samples_and_adapting_drops_them():
    running = core.Chains(posterior_without_data(), 3, 0, None)
    running.run(50, 40, 1, 1)
    first = running.samples(40)[0]
    running.run(0, 40, 1, 1)
    rows = running.samples(80)[0]
    np.testing.assert_array_equal(rows[:, :40], first)
    np.testing.assert_array_equal(running.samples(20)[0], rows[:, 3::4])
    assert sum(tried for tried, _ in running.acceptance.values()) == 3 * 80

    running.adapt()
    assert not running.acceptance
    with pytest.raises(ValueError, match="fewer draws"):
        running.samples(1)


def test_hard_cases_get_more_steps_and_converge():
    """A scrap of a track leaves most of the layout open."""
    results = [sf.infer_junction(flow=as_flow([TRACKS[0][:6]]), seed=seed) for seed in range(8)]
    assert all(result.diagnostics.converged for result in results)
    assert max(result.settings.steps for result in results) > 2500
    fixed = [
        sf.infer_junction(flow=as_flow([TRACKS[0][:6]]), seed=seed, steps=1000) for seed in range(8)
    ]
    assert {result.settings.steps for result in fixed} == {1000}
    assert not all(result.diagnostics.converged for result in fixed)


def test_chains_that_cannot_converge_stop_and_say_so(monkeypatch):
    monkeypatch.setattr("streetform.sampling.diagnostics.SMALLEST_ESS", 10**6)
    monkeypatch.setattr(chains, "SMALLEST_ESS", 10**6)
    result = sf.infer_junction(tracks=TRACKS)
    assert "effective draws, of the 1000000 needed" in result.diagnostics.verdict
    assert 5000 < result.settings.steps <= 30_000


@pytest.mark.parametrize("width", [1e-6, 60, 400, 1e4, 1e6, 1e12])
def test_an_absurd_width_makes_no_mode(width):
    scene = prepare(sf.JunctionEvidence(flow=as_flow(TRACKS), tracks=TRACKS), None, False)
    posterior = core.Posterior(scene.core(), *sf.JunctionPrior.built_in().core_parts())
    truth = scene.frame.to_row(TEE)
    absurd = truth.copy()
    absurd[4:9:2] = width
    assert sum(posterior.density(absurd)) < sum(posterior.density(truth)) - 5
