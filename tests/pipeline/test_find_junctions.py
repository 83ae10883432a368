import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyproj
import pytest

import streetform as sf
from flat_town import CLASSES, model_of, scans, star
from streetform.motion import Motion
from streetform.pipeline import find_junctions
from streetform.simulation.layout_score import score_layout

ALONG_X = np.arange(-30, 1, 6) - 1.7j


def truth(center, headings, width=7.0):
    center = np.array([center.real, center.imag])
    return sf.Layout(center, np.array(headings, float), np.full(len(headings), width))


def assert_close(junction, layout):
    score = score_layout(junction.layout, layout)
    assert score.arms == score.true_arms
    assert score.center_error < 0.7 and score.heading_error < 2 and score.width_error < 0.7


@pytest.mark.parametrize("headings", [(55, 180, 300), (0, 60, 125, 180, 270)])
def test_road_labels_alone_give_an_unusual_junction(headings):
    (junction,) = find_junctions(model_of(ALONG_X, star(0, headings)))
    assert_close(junction, truth(0j, headings))
    assert junction.layout.driven == frozenset()  # The guides are not traffic.


@pytest.mark.parametrize("radius", [18, 60, 1e5])
def test_a_plain_or_curved_street_has_none(radius):
    path = 1j * radius - 1j * (radius + 1.7) * np.exp(1j * np.arange(0, 50, 7) / radius)
    model = model_of(path, lambda places: np.abs(np.abs(places - 1j * radius) - radius) < 3.5)
    assert find_junctions(model) == []


def test_junctions_come_once_and_in_the_order_first_reached():
    first, second = star(60, (0, 90, 180)), star(0, (0, 180, 270))
    there = np.arange(84, -50, -12) + 1.7j
    model = model_of(np.r_[there, there[::-1].conj()], lambda p: first(p) | second(p))
    found = find_junctions(model)
    assert len(found) == 2
    assert_close(found[0], truth(60 + 0j, (0, 90, 180)))
    assert_close(found[1], truth(0j, (0, 180, 270)))
    x, _, heading = found[0].settings.observer
    assert 70 < x < 84 and abs(abs(heading) - 180) < 2
    assert [len(junction.layout.driven) for junction in found] == [2, 2]


def test_a_slope_in_map_coordinates_with_y_down(tmp_path):
    # The least rotation from -y to z takes (x, y, z) to (x, z, -y).
    world = np.array([[1, 0, 0, 456_000], [0, 0, -1, -300], [0, 1, 0, 5_430_000], [0, 0, 0, 1.0]])
    model = model_of(ALONG_X, star(0, (80, 180, 260)), "-y", grade=0.12, world=world)
    (junction,) = find_junctions(model)
    assert_close(junction, truth(456_000 + 5_430_000j, (80, 180, 260)))
    in_world = junction.world_from_layout @ np.r_[junction.layout.center, 0, 1]
    assert in_world == pytest.approx(world[:, 3], abs=3)
    junction.save(tmp_path / "map.geojson")
    saved = json.loads((tmp_path / "map.geojson").read_text())
    assert str(junction.world_from_layout.tolist()) in saved["streetform"]["frame"]
    assert saved["features"][0]["geometry"]["coordinates"] == pytest.approx(
        junction.layout.center, abs=1e-3
    )


def test_a_map_is_in_the_models_crs_though_up_leans(tmp_path):
    world, up, crs = np.eye(4), (0.01, 0.03, 1), "EPSG:32632"
    world[:3, 3] = 456_000, 5_430_000, 300
    frames = scans(ALONG_X, star(0, (80, 180, 260)), world=world)
    (junction,) = find_junctions(sf.reconstruct(frames, 0.4, classes=CLASSES, up=up, crs=crs))
    assert np.linalg.norm(junction.layout.center - world[:2, 3]) > 1000
    junction.save(tmp_path / "map.geojson")
    center = json.loads((tmp_path / "map.geojson").read_text())["features"][0]["geometry"]
    assert pyproj.Proj(crs)(*center["coordinates"]) == pytest.approx(world[:2, 3], abs=1)


def test_a_drive_without_road_labels_gives_its_junction_and_turns():
    drive = sf.simulate_drive(60, 41, route="turns", beams=16)
    model = sf.reconstruct(drive, 0.4)
    (junction,) = find_junctions(model)
    score = score_layout(junction.layout, drive.junctions[0])
    assert score.arms == score.true_arms and score.center_error < 2 and score.heading_error < 4
    assert score.turns_found > score.true_turns / 2 and score.false_turns <= 1
    assert find_junctions(model)[0].as_dict() == junction.as_dict()


def test_a_sensor_that_stands_still_has_no_approach():
    model = model_of([-3, -3], star(0, (0, 90, 180, 270)))
    (junction,) = find_junctions(model)
    assert junction.settings.observer is None
    assert_close(junction, truth(0j, (0, 90, 180, 270)))
    lost = replace(model, motion=Motion(path=np.array([[0, 900, 900, 0.0]])))
    assert find_junctions(lost) == []


def test_what_is_not_a_drive_is_refused():
    with pytest.raises(sf.InputError, match="reconstruct it again"):
        find_junctions(sf.load(Path(__file__).parents[1] / "data" / "version-1.zarr"))
    with pytest.raises(sf.InputError, match="must be a Model"):
        find_junctions("out")
