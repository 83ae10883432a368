"""Junctions of known layout, for the tests of the map formats."""

import numpy as np

import streetform as sf
from streetform.junction.result import JunctionSettings

CRS, UTM = "EPSG:32632", (456_789.123, 5_430_987.654)
LAYOUTS = {
    "road": ([0, 180], [7, 7]),
    "bend": ([10, 100], [3, 12]),
    "nearly-straight": ([0, 90, 180.0001], [7, 6, 9]),
    "cross": ([0, 90, 180, 270], [8, 8, 8, 8]),
    "divided": ([5, 80, 185, 275], [30, 2.5, 26, 6]),
    "fork": ([170, 351, 3], [9, 4, 7]),
    "one-sided": ([20, 45, 110], [6, 14, 5]),
    "five": ([0, 50, 140, 200, 290], [7, 5, 12, 6, 9]),
    "six": ([0, 25, 120, 180, 215, 300], [16, 4, 7, 16, 3, 8]),
}


def junction(headings, widths, left_hand=False, center=(3, -4), crs=None):
    """Traffic was seen from each arm but the last to the next one."""
    count = len(headings)
    driven = frozenset((arm, arm + 1) for arm in range(count - 1))
    layout = sf.Layout(*(np.array(part, float) for part in (center, headings, widths)), driven)
    settings = JunctionSettings(observer=None, left_hand=left_hand, seed=0, steps=1000)
    return sf.Junction(layout, {}, np.eye(count, k=1), None, [], {}, None, [], settings, crs)


def varied(count, **options):
    """The named layouts, and random ones whose arms are at least 8 degrees apart."""
    rng, layouts = np.random.default_rng(0), list(LAYOUTS.values())
    for arms in rng.integers(2, 7, count):
        gaps = 8 + rng.dirichlet(np.ones(arms)) * (360 - 8 * arms)
        widths = np.exp(rng.uniform(np.log(2.5), np.log(40), arms))
        layouts.append(((rng.uniform(0, 360) + gaps.cumsum()) % 360, widths))
    return [junction(*layout, **options) for layout in layouts]


def mouth_offset(result, arm, point):
    """A point as seen from an arm: along it, and to the left of one who drives in."""
    heading = np.radians(result.layout.headings_deg[arm])
    return np.conj((complex(*point) - complex(*result.layout.center)) * np.exp(-1j * heading))
