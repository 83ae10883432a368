import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from streetform.errors import InputError
from streetform.io.junctions.cases import find_cases, read_case, read_truth

FLOW = "x,y,vx,vy\n1,2,3,4\n"
MAP = "image: m.png\nresolution: 1\norigin: [0, 0, 0]\n"


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def test_a_folder_of_cases_is_in_numeric_order(tmp_path):
    write(tmp_path, {f"{name}/flow.csv": FLOW for name in ("c10", "c2", "1", ".hidden")})
    write(tmp_path, {"settings.yaml": "", "out/layout.json": "", "lost/truth.json": ""})
    assert list(find_cases([tmp_path, tmp_path / "c2"])) == ["1", "c2", "c10", "lost"]


def test_cases_are_named_by_folder_or_stem(tmp_path, monkeypatch):
    write(tmp_path, {"a.b/flow.csv": FLOW, "north.csv": FLOW})
    monkeypatch.chdir(tmp_path / "a.b")
    assert find_cases([".", "../north.csv"]) == {"a.b": Path(), "north": Path("../north.csv")}


@pytest.mark.parametrize(
    ("paths", "message"),
    [
        (["a", "b"], "two cases are named '1'"),
        (["gone"], "no such file"),
        (["c"], "no evidence"),
        (["c/m.png"], "not a case"),
        (["d"], "several YAML"),
    ],
)
def test_bad_paths_are_refused(tmp_path, paths, message):
    files = ["a/1/flow.csv", "b/1/flow.csv", "c/m.png", "d/a.yaml", "d/b.yaml"]
    write(tmp_path, dict.fromkeys(files, ""))
    with pytest.raises(InputError, match=message):
        find_cases([tmp_path / path for path in paths])


@pytest.mark.parametrize("name", ["MAP.yaml", "site.yml"])
def test_a_case_is_read_without_its_truth(tmp_path, name):
    write(tmp_path, {name: MAP, "Flow.CSV": FLOW, "tracks.csv": "id,t,x,y\n", "truth.json": "{"})
    Image.new("L", (2, 1)).save(tmp_path / "m.png")
    evidence = read_case(tmp_path)
    assert evidence.grid.cells.tolist() == [[1, 1]]
    assert evidence.flow.tolist() == [[1, 2, 3, 4]]
    assert evidence.tracks is None


def test_truth_leaves_out_unobserved_arms(tmp_path):
    assert read_truth(tmp_path) is None
    arms = [
        {"heading_deg": 0, "width": 5, "observed": False},
        {"heading_deg": 90, "width": None},
        {"heading_deg": 200, "width": 7},
    ]
    truth = {"center": [1, 2], "arms": arms, "driven": [[0, 1], [2, 1]]}
    write(tmp_path, {"truth.json": json.dumps(truth)})
    layout = read_truth(tmp_path)
    assert (layout.center.tolist(), layout.headings_deg.tolist()) == ([1, 2], [90, 200])
    np.testing.assert_array_equal(layout.widths, [np.nan, 7])
    assert layout.driven == {(1, 0)}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("{", "not valid JSON"),
        ('{"center": [0, 0], "arms": [{}]}', r"arms\[0\]\.heading_deg"),
        ('{"center": [0, 0], "arms": [{"heading_deg": 0}], "driven": [[0, 1]]}', "arm indices"),
    ],
)
def test_bad_truth_is_refused(tmp_path, text, message):
    write(tmp_path, {"truth.json": text})
    with pytest.raises(InputError, match=message):
        read_truth(tmp_path)
