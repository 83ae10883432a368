import json

import pytest
from PIL import Image

import streetform as sf
from command_line import run, streetform
from junctions import TEE_TURNS, write_case


@pytest.fixture
def cases(tmp_path):
    write_case(tmp_path / "cases" / "<b>right", [0, 90, 180])
    write_case(tmp_path / "cases" / "wrong", [0, 90, 180, 270])
    return tmp_path / "cases"


def test_layouts_pictures_and_a_gallery(cases, tmp_path):
    out = tmp_path / "out"
    result = streetform("junction", cases, "-o", out)
    assert result.returncode == 0, result.stderr
    assert "1 of 2 arm counts are right" in result.stdout
    text = (out / "<b>right" / "layout.json").read_text()
    assert text == (out / "wrong" / "layout.json").read_text()  # the truth had no say
    found = json.loads(text)
    arms = [round(arm["heading_deg"] / 90) % 4 for arm in found["arms"]]
    assert sorted((arms[a], arms[b]) for a, b in found["driven"]) == TEE_TURNS
    assert found["center"] == pytest.approx([0, 0], abs=1.5)
    assert found["arm_count_probability"]["3"] > 0.9
    assert "<b>" not in (out / "<b>right" / "report.html").read_text()
    assert (
        Image.open(out / "gallery.png").width > Image.open(out / "wrong" / "picture.png").width / 2
    )

    assert (
        streetform(
            "junction", cases / "wrong", "-o", out, "--no-report", OMP_NUM_THREADS="1"
        ).returncode
        == 0
    )
    assert [path.read_text() for path in (out / "wrong").iterdir()] == [text]


def test_a_bad_case_is_named_and_the_others_are_done(cases, tmp_path):
    (cases / "<b>right" / "tracks.csv").write_text("track_id,t,x\n1,2,3\n")
    result = streetform("junction", cases, "-o", tmp_path / "out", "--no-report")
    assert result.returncode == 1
    assert "<b>right" in result.stderr
    assert "Traceback" not in result.stderr
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["wrong"]


def test_a_case_that_fails_on_a_rerun_keeps_its_result_and_says_so(cases):
    assert streetform("junction", cases, "-o", cases).returncode == 0
    earlier = (cases / "wrong" / "layout.json").read_text()
    (cases / "wrong" / "tracks.csv").write_text("track_id,t,x\n1,2,3\n")
    result = streetform("junction", cases, "-o", cases)
    assert result.returncode == 1
    assert "earlier result" in result.stderr
    assert (cases / "wrong" / "layout.json").read_text() == earlier


def test_a_picture_of_the_users_is_not_replaced(cases):
    (cases / "wrong" / "picture.png").write_text("the map")
    result = streetform("junction", cases, "-o", cases, "--no-report")
    assert (result.returncode, "not replaced" in result.stderr) == (1, True)
    assert (cases / "wrong" / "picture.png").read_text() == "the map"


def test_a_bad_observer_is_explained(cases, tmp_path):
    result = streetform("junction", cases, "-o", tmp_path, "--observer", "1,2")
    assert (result.returncode, "X,Y,HEADING" in result.stderr) == (1, True)


def test_a_learned_prior_is_plotted_and_can_be_used(cases, tmp_path):
    prior = tmp_path / "mine.json"
    result = streetform("learn", "junction-prior", cases, "-o", prior)
    assert result.returncode == 0, result.stderr
    assert Image.open(tmp_path / "mine.angles.png").width > 500
    assert sf.JunctionPrior.load(prior).weights != sf.JunctionPrior.built_in().weights
    assert (
        streetform("junction", cases, "-o", tmp_path, "--prior", prior, "--no-report").returncode
        == 0
    )


def test_a_map_written_into_a_case_is_not_taken_for_an_extract(cases, tmp_path):
    case = cases / "<b>right"
    run("junction", case, "-o", cases, "--no-report", "--format", "lanelet2", "--steps", 1000)
    assert (case / "layout.osm").exists()
    said = run("learn", "junction-prior", case, cases / "wrong", "-o", tmp_path / "mine.json")
    assert "0 mapped junctions and 2 labelled cases" in said
