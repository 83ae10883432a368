import re
from dataclasses import fields

import numpy as np
import pytest

import streetform as sf
from command_line import invoke
from small_streets import drive, reposed, write_depth_folder
from streetform.cli.options import Input
from streetform.io.options import ReadOptions


def test_every_option_of_the_readers_is_a_flag_of_both_commands():
    assert {field.name for field in fields(Input)} >= ReadOptions.model_fields.keys()
    for command in ("check", "reconstruct"):
        flags = set(re.findall(r"--([\w-]+)", invoke(command, "--help").output))
        assert flags >= {field.name.replace("_", "-") for field in fields(Input)[1:]}


@pytest.mark.parametrize(
    ("change", "units"),
    [
        (np.linalg.inv, 1000),
        (lambda pose: pose * (1, -1, -1, 1), 1000),
        (np.copy, 5000),
        (np.copy, 1),
    ],
)
def test_the_flag_that_is_named_fixes_the_problem(tmp_path, change, units):
    folder = write_depth_folder(tmp_path / "in", reposed(drive("camera"), change), units)
    refused = invoke("check", folder)
    assert refused.exit_code == 1
    flag = re.search(r"problem.*?(--pose-convention \S+|--depth-scale [\d.]+)", refused.output)
    fixed = invoke("check", folder, *(flag[1].split() if units > 1 else ["--depth-scale", 1]))
    assert fixed.exit_code == 0, fixed.output
    assert "--depth-scale" in refused.output or units == 1000
    assert "GB" in fixed.output


def test_reconstruct_stops_on_a_problem_unless_told_not_to(tmp_path):
    folder = write_depth_folder(tmp_path / "in", drive("camera"), 5000)
    command = ["reconstruct", folder, "-o", tmp_path / "out", "--voxel-size", 1, "--no-report"]
    refusal = invoke(*command).exception
    assert isinstance(refusal, sf.InputError) and "--depth-scale 5000" in str(refusal)
    assert not (tmp_path / "out" / "mesh.ply").exists()
    assert invoke(*command, "--no-check", "--crs", "EPSG:32632").exit_code == 0
    assert sf.load(tmp_path / "out" / "model.zarr").settings.crs == "EPSG:32632"
