"""Chains that leap by an atlas, against long chains of local moves alone."""

import numpy as np
from scipy import stats

import streetform as sf
from junctions import TEE, drive
from streetform._core import junction as core
from streetform.junction.scene import prepare

CHAINS = 20


def chain_means(posterior, warmup, thin):
    """(quantity, chain), of the second half of each chain; and whether it leapt."""
    samples = posterior.sample(CHAINS, warmup, 200, thin, 0, 0.2, None)
    rows = samples.layouts
    traces = [rows[:, 0], rows[:, 1], np.nanmean(rows[:, 4::2], axis=1), samples.log_densities]
    means = np.reshape(traces, (4, CHAINS, -1))[..., 100:].mean(axis=2)
    return means, "leap" in samples.acceptance


def test_leaps_keep_the_posterior():
    tracks = [drive(TEE, *turn) for turn in [(0, 2), (1, 0), (2, 1), (2, 0)]]
    scene = prepare(sf.JunctionEvidence(tracks=tracks), None, False).core()
    prior, weights = sf.JunctionPrior.built_in().core_parts()
    posterior = core.Posterior(scene, prior, weights)
    local, leapt = chain_means(posterior, 400, 150)
    assert not leapt
    leaping, leapt = chain_means(posterior, 2000, 30)
    assert leapt
    assert stats.ttest_ind(local, leaping, axis=1, equal_var=False).pvalue.min() > 0.002

    # The comparison tells this posterior from a slightly different one.
    blocks = sf.JunctionPrior.built_in().blocks()
    keener = core.Weights(blocks | {"pair_output": 1.5 * blocks["pair_output"]})
    other, _ = chain_means(core.Posterior(scene, prior, keener), 2000, 30)
    assert stats.ttest_ind(local[:3], other[:3], axis=1, equal_var=False).pvalue.min() < 0.002
