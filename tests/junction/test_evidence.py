import numpy as np
import pytest

from streetform.errors import InputError
from streetform.junction.evidence import JunctionEvidence, OccupancyGrid

FLOW = [[1.0, 2.0, 3.0, 4.0]]


@pytest.mark.parametrize(
    ("cells", "states"),
    [
        ([[True, False]], [1, 0]),
        ([[0.0, 0.19, 0.2, 0.65, 0.66, np.nan]], [0, 0, -1, -1, 1, -1]),
        (np.array([[-1, 0, 1, 19, 20, 65, 66, 100]], np.int8), [-1, 0, 0, 0, -1, -1, 1, 1]),
        ([[-1, 0, 1]], [-1, 0, 1]),
        (np.ma.array([[0.0, 1.0, 999.0]], mask=[[0, 0, 1]]), [0, 1, -1]),
    ],
)
def test_cells_become_states(cells, states):
    grid = OccupancyGrid(cells, 0.5)
    assert grid.cells.dtype == np.int8
    assert grid.cells.tolist() == [states]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"cells": np.array([[0, 205, 254]], np.uint8)}, "254.*map image"),
        ({"cells": [[0.0, np.inf]]}, "inf"),
        ({"cells": [[-1.0, 1.0]]}, "NaN for unknown"),
        ({"cells": [0, 1]}, "rows, columns"),
        ({"cells": [[0, 1], [0]]}, "one length"),
        ({"cells": np.broadcast_to(0.0, (10**5, 10**5))}, "crop"),
        ({"resolution": 0}, "positive"),
        ({"resolution": np.nan}, "finite"),
        ({"origin": (0, 0, 0)}, "x and y"),
        ({"yaw_deg": "east"}, "yaw"),
    ],
)
def test_a_bad_grid_is_refused(change, message):
    with pytest.raises(InputError, match=message):
        OccupancyGrid(**{"cells": [[0]], "resolution": 1} | change)


def test_tracks_are_sorted_and_renumbered():
    big = 2**60
    rows = [[big + 1, 1, 5, 5], [big, 2, 1, 1], [big + 1, 0, 4, 4], [big, 1, 0, 0]]
    tracks = JunctionEvidence(tracks=rows).tracks
    assert tracks.tolist() == [[0, 1, 0, 0], [0, 2, 1, 1], [1, 0, 4, 4], [1, 1, 5, 5]]


def test_tracks_may_be_curves():
    curves = [np.array([]), [[9, 9], [8, 8]], np.array([[1, 2]])]
    tracks = JunctionEvidence(tracks=curves).tracks
    assert tracks.tolist() == [[0, 0, 9, 9], [0, 1, 8, 8], [1, 0, 1, 2]]
    assert JunctionEvidence(tracks=np.ones((3, 2, 2))).tracks[:, 0].tolist() == [0, 0, 1, 1, 2, 2]


def test_empty_parts_become_none():
    evidence = JunctionEvidence(OccupancyGrid([[np.nan]], 1), FLOW, [])
    assert evidence.grid is None
    assert evidence.tracks is None


def test_the_callers_array_is_not_shared():
    flow = np.array(FLOW)
    evidence = JunctionEvidence(flow=flow)
    flow[:] = 0
    assert evidence.flow.tolist() == FLOW


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ({}, "no evidence"),
        ({"grid": OccupancyGrid([[-1]], 1), "flow": np.empty((0, 4))}, "no evidence"),
        ({"grid": np.zeros((2, 2))}, "OccupancyGrid"),
        ({"flow": np.zeros((4, 3))}, r"\(N, 4\)"),
        ({"flow": [*FLOW, [0, 0, np.nan, 0]]}, "row 1 has vx = nan"),
        ({"flow": [[3e38, 0, 0, 0]]}, "row 0 has x"),
        ({"tracks": [[0, np.inf, 0, 0]]}, "row 0 has t = inf"),
        ({"tracks": [[[0, 0]], [[0, np.nan]]]}, "track 1: row 0 has y"),
        ({"flow": np.broadcast_to(0.0, (10**9, 4))}, "more than 2,000,000"),
    ],
)
def test_bad_evidence_is_refused(parts, message):
    with pytest.raises(InputError, match=message):
        JunctionEvidence(**parts)
