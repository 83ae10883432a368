"""Chains that leap by an atlas, against long chains of local moves alone."""

import numpy as np
from scipy import stats

import streetform as sf
from junctions import TEE, drive
from streetform._core import junction as core
from streetform.junction.chains import warm_up
from streetform.junction.scene import prepare

CHAINS = 20


def chain_means(posterior, thin, leaping):
    """(quantity, chain), of the second half of each chain."""
    chains = core.Chains(posterior, CHAINS, 0, None)
    chains.run(400, 0, 1, 0.2)
    if leaping:
        warm_up(chains, 2000, 1)
    chains.run(0, 200, thin, 1)
    assert (chains.acceptance.get("leap", (0, 0))[1] > 100) == leaping
    rows, log_densities, _ = chains.samples(200)
    traces = [
        rows[..., 0],
        rows[..., 1],
        np.nanmean(rows[..., 4::2], axis=2),
        log_densities[..., 0],
    ]
    return np.array(traces)[..., 100:].mean(axis=2)


def test_leaps_keep_the_posterior():
    tracks = [drive(TEE, *turn) for turn in [(0, 2), (1, 0), (2, 1), (2, 0)]]
    scene = prepare(sf.JunctionEvidence(tracks=tracks), None, False).core()
    prior, weights = sf.JunctionPrior.built_in().core_parts()
    posterior = core.Posterior(scene, prior, weights)
    local, leaping = chain_means(posterior, 150, False), chain_means(posterior, 30, True)
    assert stats.ttest_ind(local, leaping, axis=1, equal_var=False).pvalue.min() > 0.002

    # The comparison tells this posterior from a slightly different one.
    blocks = sf.JunctionPrior.built_in().blocks()
    keener = core.Weights(blocks | {"pair_output": 1.5 * blocks["pair_output"]})
    other = chain_means(core.Posterior(scene, prior, keener), 30, True)
    assert stats.ttest_ind(local[:3], other[:3], axis=1, equal_var=False).pvalue.min() < 0.002
