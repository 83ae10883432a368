import json
import subprocess
import sys

import numpy as np
import pytest
import trimesh
from PIL import Image

import streetform as sf
from command_line import streetform
from junctions import write_case
from scenes import BUILDING, FLOOR, GROUND, INTRINSICS, WALL, camera_poses, photograph

CLASSES = """
[[class]]
name = "<script>floor</script>"
ids = [11]
kind = "ground"

[[class]]
name = "wall"
ids = [12, 13]
kind = "structure"
"""


@pytest.fixture(scope="module")
def room(tmp_path_factory):
    folder = tmp_path_factory.mktemp("room")
    np.savetxt(folder / "camera-intrinsics.txt", INTRINSICS)
    (folder / "classes.toml").write_text(CLASSES)
    for index, pose in enumerate(camera_poses()):
        depth, ids = photograph([FLOOR, WALL], pose)
        millimetres = np.nan_to_num(1000 * depth, posinf=0).round().astype(np.uint16)
        labels = np.select([ids == GROUND, ids == BUILDING], [11, 13], 99).astype(np.uint8)
        Image.fromarray(millimetres).save(folder / f"frame-{index}.depth.png")
        Image.fromarray(labels).save(folder / f"frame-{index}.label.png")
        np.savetxt(folder / f"frame-{index}.pose.txt", pose)
    return folder


def test_the_demo_beats_its_input(tmp_path):
    result = streetform("demo", "-o", tmp_path)
    assert result.returncode == 0, result.stderr
    lines = (line.split(maxsplit=1) for line in result.stdout.splitlines() if line.startswith("  "))
    scores = {meaning: float(value) for value, meaning in lines}
    assert scores["F-score"] > 0.9
    assert scores["unseen ground completed"] > 0.7
    assert scores["labels right on the mesh"] > 0.95 > 0.8 > scores["labels right in the input"]
    assert scores["junction found, of 1"] == 1 and scores["arms, of 4"] == 4
    assert scores["m from the true centre"] < 2 and scores["degrees of mean heading error"] < 4
    assert scores["driven turns found, of 5"] >= 4 and scores["turns found that nobody drove"] <= 1
    assert len(json.loads((tmp_path / "layout.json").read_text())["arms"]) == 4
    assert np.asarray(Image.open(tmp_path / "picture.png").convert("RGB")).std() > 20
    assert (tmp_path / "picture.png").stat().st_size < 400_000
    assert (tmp_path / "mesh.ply").stat().st_size > 1e6


def test_reconstruct_writes_its_outputs_with_the_users_ids(room, tmp_path):
    common = ("reconstruct", room, "-o", tmp_path, "--classes", room / "classes.toml")
    result = streetform(*common, "--voxel-size", "0.25", "--class-meshes")
    assert result.returncode == 0, result.stderr
    assert "99 (" in result.stderr
    mesh = trimesh.load(tmp_path / "mesh.ply", process=False)
    assert set(mesh.metadata["_ply_raw"]["vertex"]["data"]["label"].ravel()) == {11, 12}
    assert (sf.load(tmp_path / "model.zarr").mesh().vertices == mesh.vertices).all()
    assert trimesh.load(tmp_path / "mesh.class-12.ply").is_watertight
    summary = json.loads((tmp_path / "summary.json").read_text())
    assert (summary["settings"]["voxel_size"], summary["input"]["frames"]) == (0.25, 6)
    report = (tmp_path / "report.html").read_text()
    assert "&lt;script&gt;floor" in report
    assert "<script>" not in report

    assert streetform(*common, "--no-report").returncode == 0
    assert {path.name for path in tmp_path.iterdir()} == {"mesh.ply", "model.zarr", "summary.json"}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([], "--classes"),
        (["--classes", "rural"], "built-in"),
        (["--classes", "urban", "--voxel-size", "-1"], "greater than 0"),
        (["--classes", "urban", "--prior", "absent.toml"], "absent.toml"),
    ],
)
def test_an_error_is_one_line_and_keeps_earlier_results(room, tmp_path, options, message):
    (tmp_path / "summary.json").write_text("earlier")
    result = streetform("reconstruct", room, "-o", tmp_path, *options)
    assert result.returncode == 1
    assert result.stderr.count("\n") == 1
    assert message in result.stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "streetform", "reconstruct", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "--voxel-size" in result.stdout
    assert "numpy" not in result.stderr


def test_every_exported_name_exists():
    assert [getattr(sf, name) for name in sf.__all__].count(None) == 0
    with pytest.raises(AttributeError):
        sf.recontsruct  # noqa: B018


def test_without_a_report_its_code_is_not_imported(room, tmp_path):
    write_case(tmp_path / "case", [0, 90, 180])
    for command in (
        ("reconstruct", room, "--classes", room / "classes.toml", "--voxel-size", 0.5),
        ("junction", tmp_path / "case"),
    ):
        result = streetform(*command, "-o", tmp_path, "--no-report", PYTHONPROFILEIMPORTTIME="1")
        assert result.returncode == 0, result.stderr
        assert "streetform.cli" in result.stderr and "streetform.report" not in result.stderr
