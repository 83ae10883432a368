from itertools import permutations

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter1d

import streetform as sf
from junctions import as_flow, drive, layout
from streetform.junction.roundabout import circles_an_island


def roundabout(radius, headings):
    """A noisy track for each turn, with traffic on the right."""
    rng, out, tracks = np.random.default_rng(0), np.arange(radius, radius + 30.0), []
    for start, end in permutations(np.radians(headings), 2):
        mouth, turn = np.arcsin(2.5 / radius), (end - start) % (2 * np.pi)
        ring = radius * np.exp(1j * np.arange(mouth, turn - mouth, 1 / radius))
        path = np.r_[out[::-1] + 2.5j, ring, (out - 2.5j) * np.exp(1j * turn)] * np.exp(1j * start)
        smooth = gaussian_filter1d(np.c_[path.real, path.imag], 2.5, axis=0, mode="nearest")
        tracks.append(smooth + rng.normal(0, 0.15, smooth.shape))
    return tracks


@pytest.mark.parametrize(
    ("radius", "headings"), [(9, [0, 90, 180, 270]), (12, [0, 120, 240]), (16, [0, 80, 170, 260])]
)
def test_a_small_roundabout_does_not_fit(radius, headings):
    tracks = roundabout(radius, headings)
    mirrored = [track * (1, -1) for track in tracks]
    for given in ({"flow": as_flow(tracks)}, {"tracks": mirrored, "left_hand": True}):
        assert "does not fit" in sf.infer_junction(**given, steps=1000).notes[0]


@pytest.mark.parametrize("width", [7, 14, 20, 26])
@pytest.mark.parametrize("steps", [(1, 2, 3), (2,), (1, 2)], ids=["all", "through", "no-left"])
def test_a_wide_crossing_is_no_roundabout(width, steps):
    truth = layout([0, 90, 180, 270], width)
    tracks = [drive(truth, arm, (arm + step) % 4) for arm in range(4) for step in steps]
    assert not circles_an_island(sf.JunctionEvidence(tracks=tracks), 0j, False)
