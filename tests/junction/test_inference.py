import numpy as np
import pytest

import streetform as sf
from junctions import as_flow, drive, heading_error, layout
from streetform.junction.learning.tracks import simulate_tracks

CROSSROADS = layout([10, 100, 190, 280], center=(3, -2))
TURNS = [(0, 2), (2, 0), (1, 3), (3, 1), (0, 1), (2, 1)]
TRACKS = [drive(CROSSROADS, *turn) for turn in TURNS]


def assert_layout(found, truth, degrees=4, metres=2):
    assert len(found.widths) == len(truth.widths)
    assert heading_error(found, truth) < degrees
    assert np.linalg.norm(found.center - truth.center) < metres


def walled(truth, resolution=0.5):
    """Free space between walls 3 m from the road, out to 45 m."""
    side = np.arange(-50, 50, resolution) + resolution / 2
    plane = side + 1j * side[:, None]
    local = (plane - complex(*truth.center)) / np.exp(1j * np.radians(truth.headings_deg))[
        :, None, None
    ]
    beside = (
        np.hypot(local.imag, np.minimum(local.real, 0)) - truth.widths[:, None, None] / 2
    ).min(axis=0)
    cells = np.select(
        [np.abs(plane) > 45, beside < 3, beside < 3 + max(0.7, resolution)], [-1, 0, 100], -1
    )
    return sf.OccupancyGrid(cells, resolution, (-50, -50))


@pytest.mark.parametrize(
    "kinds", ["tracks", "flow", "grid", "grid flow", "grid tracks", "grid flow tracks"]
)
def test_any_mix_of_evidence_gives_the_crossroads(kinds):
    parts = {"tracks": TRACKS, "flow": as_flow(TRACKS), "grid": walled(CROSSROADS)}
    result = sf.infer_junction(**{kind: parts[kind] for kind in kinds.split()})
    assert_layout(result.layout, CROSSROADS)
    assert result.arm_count_probability[4] > 0.7
    assert sum(result.arm_count_probability.values()) == pytest.approx(1)
    assert not result.notes
    if "tracks" in kinds:
        assert result.layout.driven >= set(TURNS)
    if kinds in ("tracks", "grid"):
        assert result.layout.driven == (set(TURNS) if kinds == "tracks" else set())


@pytest.mark.parametrize(
    "headings", [[0, 90, 180], [20, 140, 260], [0, 70, 140, 215, 290], [5, 65, 125, 185, 245, 305]]
)
def test_three_to_six_arms(headings):
    truth, k = layout(headings), len(headings)
    tracks = [
        drive(truth, arm, (arm + step) % k) for arm in range(k) for step in {2, k // 2, k - 2}
    ]
    assert_layout(sf.infer_junction(tracks=tracks).layout, truth)


def test_tracks_alone_report_only_the_arms_that_they_support():
    result = sf.infer_junction(tracks=TRACKS[:2])
    assert result.layout.headings_deg == pytest.approx([10, 190], abs=3)
    assert result.arm_count_probability[2] > 0.9
    assert len(sf.infer_junction(tracks=[TRACKS[0], TRACKS[4]]).layout.widths) == 3


def test_lanes_follow_the_traffic():
    result = sf.infer_junction(tracks=TRACKS)
    for turn, track in zip(TURNS, TRACKS, strict=True):
        lane = result.lanes[turn]
        assert np.linalg.norm(lane[:, None] - track, axis=2).min(axis=1).max() < 2.5
        assert (lane[-1] - lane[0]) @ (track[-1] - track[0]) > 0


@pytest.mark.parametrize("observer", [None, (-15, -7.2, 10)])
@pytest.mark.parametrize(("degrees", "shift"), [(137, (0, 0)), (-61, (456_000, 5_428_000))])
def test_turning_and_shifting_the_evidence_does_so_to_the_answer(observer, degrees, shift):
    angle = np.radians(degrees)
    turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    grid, flow = walled(CROSSROADS), as_flow(TRACKS[:3])
    first = sf.infer_junction(grid=grid, flow=flow, tracks=TRACKS[3:], observer=observer)
    second = sf.infer_junction(
        grid=sf.OccupancyGrid(grid.cells, 0.5, grid.origin @ turn + shift, degrees),
        flow=np.hstack([flow[:, :2] @ turn + shift, flow[:, 2:] @ turn]),
        tracks=[track @ turn + shift for track in TRACKS[3:]],
        observer=observer and (*(observer[:2] @ turn + shift), observer[2] + degrees),
    )
    moved = layout(first.layout.headings_deg + degrees, center=first.layout.center @ turn + shift)
    assert_layout(second.layout, moved, degrees=1, metres=0.5)


def test_left_hand_traffic_is_the_mirror_image():
    right = sf.infer_junction(tracks=TRACKS).layout
    left = sf.infer_junction(tracks=[track * [1, -1] for track in TRACKS], left_hand=True).layout
    assert_layout(left, layout(-right.headings_deg, center=right.center * [1, -1]), 1, 0.5)
    assert left.driven == {(3 - a, 3 - b) for a, b in right.driven}


@pytest.mark.parametrize("resolution", [0.1, 0.3, 1.0])
def test_a_grids_resolution_matters_little(resolution):
    truth = layout([0, 90, 180], center=(5, 0))
    assert_layout(sf.infer_junction(grid=walled(truth, resolution)).layout, truth, metres=3)


def test_a_divided_road_is_one_arm():
    truth = sf.Layout(np.zeros(2), np.array([0.0, 90, 180, 270]), np.array([26.0, 8, 26, 8]))
    tracks = [
        drive(truth, *turn) + np.array([0, lane]) for turn in TURNS[:2] for lane in (-2, 2, 5)
    ]
    found = sf.infer_junction(tracks=[*tracks, drive(truth, 1, 3), drive(truth, 3, 1)]).layout
    assert_layout(found, truth, metres=3)


def test_parked_cars_waits_and_far_tracks_change_little():
    rng = np.random.default_rng(0)
    parked = [place + rng.normal(0, 0.2, (200, 2)) for place in rng.uniform(-30, 30, (20, 2))]
    waiting = [np.insert(t, 25, t[25] + rng.normal(0, 0.15, (300, 2)), axis=0) for t in TRACKS]
    assert_layout(sf.infer_junction(tracks=[*parked, *waiting]).layout, CROSSROADS)
    long = [np.vstack([np.linspace(t[0] + 300 * (t[0] - t[1]), t[0], 300), t]) for t in TRACKS[::2]]
    assert_layout(sf.infer_junction(tracks=[*long, *TRACKS]).layout, CROSSROADS)
    assert_layout(sf.infer_junction(tracks=[*TRACKS, TRACKS[0] + 1e5]).layout, CROSSROADS)


def test_heavy_traffic_does_not_hide_a_quiet_arm():
    truth = layout([0, 90, 180], width=12)
    busy = simulate_tracks(layout([0, 180], width=12), 600, np.random.default_rng(0), strays=0)
    quiet = [drive(truth, 1, 0), drive(truth, 2, 1)]
    assert_layout(sf.infer_junction(tracks=[*busy, *quiet]).layout, truth, degrees=6, metres=3)


def test_a_roundabout_and_an_empty_square_are_flagged():
    angles = np.linspace(0, 3.5, 60) + np.arange(12)[:, None] / 2
    circling = list(22 * np.stack([np.cos(angles), np.sin(angles)], axis=-1))
    assert "does not fit" in sf.infer_junction(tracks=circling).notes[0]
    assert (
        "prior" in sf.infer_junction(grid=sf.OccupancyGrid(np.zeros((80, 80), bool), 0.5)).notes[0]
    )


def test_the_seed_fixes_the_result_and_arviz_takes_the_arrays():
    arviz_base = pytest.importorskip("arviz_base")
    first, again, other = (sf.infer_junction(tracks=TRACKS, seed=seed) for seed in (1, 1, 2))
    assert first.as_dict() == again.as_dict() != other.as_dict()
    assert arviz_base.from_dict({"posterior": first.arrays})["posterior"].sizes["chain"] == 4


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "no evidence"),
        ({"flow": [[0, 0, np.nan, 1]]}, "vx = nan"),
        ({"flow": np.zeros((5, 4))}, "no usable evidence"),
        ({"tracks": [track / 1e5 for track in TRACKS]}, "metres"),
        ({"tracks": TRACKS, "observer": (900, 0, 0)}, "of the observer"),
        ({"tracks": TRACKS, "observer": (0, 0)}, "observer has too few"),
        ({"tracks": TRACKS, "observer": (0, 0, np.nan)}, "observer should be a finite"),
        ({"tracks": TRACKS, "seed": -1}, "seed"),
        ({"tracks": TRACKS, "prior": "absent.json"}, "absent.json"),
    ],
)
def test_bad_input_is_refused(arguments, message):
    with pytest.raises(sf.InputError, match=message):
        sf.infer_junction(**arguments)


def test_real_approaches_are_mostly_right(shared_data):
    from streetform.io.junctions.cases import read_truth

    cases = sorted((shared_data / "junctions" / "approach").iterdir())[:30]
    found = [sf.infer_junction(sf.read_case(case), observer=(0, 0, 0)).layout for case in cases]
    assert (
        np.mean(
            [len(a.widths) == len(read_truth(b).widths) for a, b in zip(found, cases, strict=True)]
        )
        > 0.65
    )


@pytest.mark.parametrize("scrap", [{"flow": [[0, 0, 8, 0]]}, {"tracks": [TRACKS[0][:6]]}])
def test_a_scrap_of_evidence_is_flagged(scrap):
    assert "little more than the prior" in sf.infer_junction(**scrap).notes[0]


def test_flow_alone_tells_the_driven_turns():
    turns = [(0, 2), (1, 3), (2, 3)]
    rng, flows = np.random.default_rng(0), []
    for turn, speed in zip(turns, (1.0, 0.7, 0.5), strict=True):
        flow = as_flow([drive(CROSSROADS, *turn)]) * [1, 1, speed, speed]
        flows.append(flow + rng.normal(0, 0.3, flow.shape))
    assert sf.infer_junction(flow=np.vstack(flows)).layout.driven == set(turns)


def test_the_default_chains_converge_on_a_clear_junction():
    junction = sf.infer_junction(grid=walled(CROSSROADS), tracks=TRACKS)
    assert junction.diagnostics.converged, junction.diagnostics.verdict
    assert junction.diagnostics.acceptance["leap"].rate > 0.05
