import json
from xml.etree import ElementTree

import numpy as np
import pyproj
import pytest

from command_line import invoke
from junctions import drive, layout
from streetform import extras

NAME = '=<script>"a"'
MAPS = {"layout.geojson", "layout.osm", "layout.xodr"}
TRUTH = layout([0, 90, 180], center=(456_000, 5_430_000))
UTM = pyproj.Proj("EPSG:32632")


@pytest.fixture
def run(tmp_path):
    def run(*options, header="id,t,x,y", side=1):
        """The command's result, and the files that it left."""
        rows = [
            (id_, t, *(UTM(*point, inverse=True) if "lon" in header else point))
            for id_, turn in enumerate([(0, 2), (1, 0), (2, 1)])
            for t, point in enumerate(drive(TRUTH, *turn, side))
        ]
        np.savetxt(tmp_path / f"{NAME}.csv", rows, "%.9f", ",", header=header)
        arguments = tmp_path / f"{NAME}.csv", "-o", tmp_path, *options
        result = invoke("junction", *arguments, "--steps", 1000)
        return result, {path.name: path for path in tmp_path.glob("*/*")}

    return run


def center(files):
    return json.loads(files["layout.geojson"].read_text())["features"][0]["geometry"]["coordinates"]


def test_degrees_in_give_degrees_out_and_a_rerun_leaves_no_older_map(run):
    result, files = run(header="id,t,lon,lat")
    assert files.keys() > MAPS and "latitude 49.02" in result.output and "32632" in result.output
    assert UTM(*center(files)) == pytest.approx(TRUTH.center, abs=3)
    assert ElementTree.parse(files["layout.xodr"]).find("header").get("name") == NAME
    assert run("--no-report")[1].keys() == {"layout.json"}


def test_formats_crs_side_and_turns_are_chosen(run):
    options = ["--format", "OpenDRIVE, geojson", "--crs", "EPSG:32632", "--no-report"]
    _, files = run(*options, "--left-hand", "--driven-only", side=-1)
    assert files.keys() == {"layout.json", "layout.xodr", "layout.geojson"}
    assert UTM(*center(files)) == pytest.approx(TRUTH.center, abs=3)
    roads = ElementTree.parse(files["layout.xodr"]).iter("road")
    assert [road.get("rule") for road in roads] == ["LHT"] * 6


@pytest.mark.parametrize(("option", "value"), [("--format", "shp"), ("--crs", "EPSG:4326")])
def test_a_bad_option_is_refused_before_any_work(run, option, value):
    result, files = run(option, value)
    assert option in str(result.exception) and value in str(result.exception) and not files


def test_a_missing_extra_is_named_and_only_a_crs_needs_it(run, monkeypatch):
    monkeypatch.setattr(extras, "find_spec", lambda package: None)
    assert 'pip install ".[geo]"' in run(header="id,t,lon,lat")[0].output
    assert run("--no-report", "--format", "geojson,lanelet2,opendrive")[1].keys() > MAPS


def test_a_map_of_the_users_is_not_replaced(run, tmp_path):
    (tmp_path / NAME).mkdir()
    (tmp_path / NAME / "layout.osm").write_text("mine")
    result, files = run()
    assert "not replaced" in str(result.exception) and files["layout.osm"].read_text() == "mine"
