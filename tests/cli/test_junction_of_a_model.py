import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from command_line import invoke
from flat_town import model_of, star

PATH = np.arange(-30, 1, 10) - 1.7j


def test_a_reconstruction_gives_a_folder_for_each_junction(tmp_path):
    drive, out = tmp_path / "drive", tmp_path / "out"
    model_of(PATH, star(4, (0, 90, 180))).save(drive / "model.zarr")
    (tmp_path / "case.csv").write_text("id,t,x,y\n1,0,0,0\n1,1,9,0\n1,2,18,0\n")
    assert invoke("junction", drive, tmp_path / "case.csv", "-o", out).exit_code == 0
    assert sorted(path.name for path in out.iterdir()) == ["case", "drive-junction-1"]
    result = out / "drive-junction-1"
    layouts = {f"layout.{suffix}" for suffix in ("json", "geojson", "osm", "xodr")}
    assert {path.name for path in result.iterdir()} == {*layouts, "picture.png", "report.html"}
    assert json.loads((result / "layout.json").read_text())["center"] == pytest.approx(
        [4, 0], abs=1
    )

    shutil.rmtree(drive)
    shutil.copytree(Path(__file__).parents[1] / "data" / "version-1.zarr", drive / "model.zarr")
    failed = invoke("junction", drive, "-o", out)
    assert failed.exit_code == 1 and "reconstruct it again" in failed.output
    assert "still holds an earlier result" in failed.output and result.exists()

    model_of(PATH, star(0, (0, 180))).save(drive / "model.zarr")
    plain = invoke("junction", drive / "model.zarr", "-o", out)
    assert plain.exit_code == 0 and "drive: there is no junction along the drive" in plain.output
    assert not result.exists()
