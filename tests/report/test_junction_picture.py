import numpy as np
import pytest

from streetform.junction.evidence import JunctionEvidence, OccupancyGrid
from streetform.junction.layout import Layout
from streetform.report import junction_map
from streetform.report.canvas import FINE, View
from streetform.report.junction_picture import draw_junction

UTM = np.array([456_000.0, 5_430_000.0])


def tee(center):
    return Layout(center, np.array([0.0, 90, 180]), np.array([8, np.nan, 8]))


def draw(shift, title="case"):
    curve = shift + np.array([[-60.0, -2], [0, -2], [2, 60]])
    evidence = JunctionEvidence(
        OccupancyGrid(np.eye(40), 0.5, shift + 8, 90),
        [[*(shift - 9), 5, 0], [*(shift - 12), 0, 0], [1e8, 0, 1, 1]],
        [curve - 3, curve[:1], curve[[1, 1]], curve + 1e8],
    )
    return draw_junction(
        evidence,
        tee(shift),
        samples=[tee(shift + 1), tee(shift + 1e8)],
        lanes=[(curve, 0.9), (curve[::-1], 0.2)],
        arm_count_probability={3: 0.8, 4: 0.2},
        observer=(*(shift - 20), 0),
        title=title,
    )


def test_a_utm_offset_changes_nothing():
    near, far = (np.asarray(draw(shift)) for shift in (np.zeros(2), UTM))
    assert (near != far).mean() < 1e-3
    for color in ("FLOW", "TRACK", "LANE", "OBSERVER", "OCCUPIED"):
        assert (near[:800] == getattr(junction_map, f"{color}_COLOR")).all(axis=2).any(), color


def test_any_title_stays_in_its_line():
    plain, odd = (np.asarray(draw(UTM, title)) for title in ("", "$x$ <b>\n" * 999))
    assert (plain[50:] == odd[50:]).all()
    assert (plain[:, 700:] == odd[:, 700:]).all()


@pytest.mark.parametrize("cells_per_metre", [1, 40])
def test_a_turned_grid_and_the_road_are_where_they_belong(cells_per_metre):
    cells = np.zeros((10 * cells_per_metre, 20 * cells_per_metre), bool)
    cells[:, 15 * cells_per_metre] = True
    grid = OccupancyGrid(cells, 1 / cells_per_metre, UTM + 20, 90)
    view = View(UTM, 45, 450)
    image = junction_map.draw_ground(view, grid, tee(UTM))

    def color(*offset):
        return image.getpixel(tuple((FINE * view.pixels(UTM + offset)).astype(int).tolist()))

    assert color(15, 35.1) == junction_map.OCCUPIED_COLOR
    assert color(15, 25) == junction_map.FREE_COLOR
    assert color(25, 25) == color(0, -20) == junction_map.UNKNOWN_COLOR
    assert color(0, 20) == color(-20, 3) != junction_map.UNKNOWN_COLOR
