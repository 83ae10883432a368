import json
from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pyproj
import pytest
import shapely
from shapely.geometry import shape

from road_maps import CRS, LAYOUTS, UTM, junction, varied
from streetform.errors import InputError


@pytest.fixture
def saved(tmp_path):
    def saved(result, **options):
        result.save(tmp_path / "map.GeoJSON", **options)
        return json.loads((tmp_path / "map.GeoJSON").read_text())

    return saved


def shapes(collection, kind):
    return {
        (about["from_arm"], about["to_arm"]): shape(feature["geometry"])
        for feature in collection["features"]
        if (about := feature["properties"])["kind"] == kind
    }


@pytest.mark.parametrize("left_hand", [False, True])
def test_lanes_are_valid_polygons_that_join_and_arms_do_not_overlap(saved, left_hand):
    for result in varied(25, left_hand=left_hand):
        collection = saved(result)
        lanes, lines = shapes(collection, "lane"), shapes(collection, "centerline")
        assert all(lane.is_valid and lane.exterior.is_ccw for lane in lanes.values())
        arms = [lane for key, lane in lanes.items() if None in key]
        assert sum(lane.area for lane in arms) == pytest.approx(
            30 * result.layout.widths.sum(), 1e-4
        )
        assert max(a.intersection(b).area for a, b in combinations(arms, 2)) < 0.01
        for a, b in result.turns():
            assert lines[a, b].coords[0] == pytest.approx(lines[a, None].coords[-1], abs=2e-4)
            assert lines[a, b].coords[-1] == pytest.approx(lines[None, b].coords[0], abs=2e-4)


def test_turns_have_their_direction_and_probability(saved):
    turns = {
        about["to_arm"]: (about["direction"], about["probability"])
        for feature in saved(junction(*LAYOUTS["cross"]))["features"]
        if "direction" in (about := feature["properties"]) and about["from_arm"] == 0
    }
    assert turns == {1: ("right", 1), 2: ("straight", 0), 3: ("left", 0)}


# The second system lists its northing first.
@pytest.mark.parametrize(("crs", "center"), [(CRS, UTM), ("EPSG:3006", (674_032.357, 6_580_821.9))])
def test_a_crs_gives_longitude_and_latitude_to_a_millimetre(saved, crs, center):
    local = saved(junction(*LAYOUTS["five"], center=center))
    placed = saved(junction(*LAYOUTS["five"], center=center, crs=crs))
    assert "local metres" in local["streetform"]["frame"] and "crs" not in placed
    metres, degrees = (
        shapely.get_coordinates([shape(feature["geometry"]) for feature in collection["features"]])
        for collection in (local, placed)
    )
    assert metres[0] == pytest.approx(center, abs=1e-4)
    assert 8 < degrees[0, 0] < 19 and 49 < degrees[0, 1] < 60
    assert np.abs(np.transpose(pyproj.Proj(crs)(*degrees.T)) - metres).max() < 1e-3


def test_a_name_stays_text_in_every_format(saved, tmp_path):
    name, result = "=<script>\"a\" & 'b' ]]> ß", junction(*LAYOUTS["road"])
    assert saved(result, name=name)["features"][0]["properties"]["name"] == name
    for file, place, key in [("a.osm", ".//tag[@k='junction']", "v"), ("a.xodr", "header", "name")]:
        result.save(tmp_path / file, name=name + "\x01\udcff")
        assert ElementTree.parse(tmp_path / file).find(place).get(key) == name + 2 * "\ufffd"


@pytest.mark.parametrize(
    ("result", "message"),
    [
        (junction([0, 0.5, 180], [7, 7, 7]), "less than 1°"),
        (junction([0, 180], [7, np.nan]), "positive width"),
        (junction(*LAYOUTS["road"], crs="EPSG:4326"), "not a map projection in metres"),
        (junction(*LAYOUTS["road"], crs="EPSG:2263"), "not a map projection in metres"),
        (junction(*LAYOUTS["road"], crs="Mars"), "'Mars' is unknown"),
        (junction(*LAYOUTS["road"], center=(9e8, 0), crs=CRS), "outside"),
    ],
)
def test_a_map_that_cannot_be_made_leaves_the_earlier_one(tmp_path, result, message):
    (tmp_path / "map.geojson").write_text("earlier")
    with pytest.raises(InputError, match=message):
        result.save(tmp_path / "map.geojson")
    assert (tmp_path / "map.geojson").read_text() == "earlier"
