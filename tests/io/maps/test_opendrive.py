import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pyproj
import pytest

from road_maps import CRS, LAYOUTS, UTM, junction, mouth_offset, varied

# One process checks all files, since the checker takes a second to start.
CHECK_ALL = """
import sys
from qc_opendrive.main import main
for sys.argv[1:] in [["-c", config] for config in sys.argv[1:]]:
    main()
"""
ONLY_FOR_1_8 = "check_asam_xodr_junctions_connection_one_link_to_incoming"


def check(paths):
    """For each file, the checkers that did not complete and those with findings."""
    if (checker := shutil.which("qc_opendrive")) is None:
        pytest.skip("qc_opendrive, of the package asam-qc-opendrive, is not on the PATH")
    for path in paths:
        path.with_suffix(".xml").write_text(
            f'<Config><Param name="InputFile" value="{path.name}"/>'
            '<CheckerBundle application="xodrBundle">'
            f'<Param name="resultFile" value="{path.stem}.xqar"/></CheckerBundle></Config>'
        )
    python = Path(checker).resolve().with_name("python")
    command = [python, "-I", "-c", CHECK_ALL, *(f"{path.stem}.xml" for path in paths)]
    subprocess.run(command, cwd=paths[0].parent, check=True, capture_output=True)
    for path in paths:
        checkers = list(ElementTree.parse(path.with_suffix(".xqar")).iter("Checker"))
        assert len(checkers) >= 23
        yield (
            {one.get("checkerId") for one in checkers if one.get("status") != "completed"},
            {one.get("checkerId") for one in checkers if one.find("Issue") is not None},
        )


def test_asams_checker_finds_nothing_but_planted_faults(tmp_path):
    results = [
        junction(
            *layout, left_hand=bool(index % 2), **({"center": UTM, "crs": CRS} if index % 3 else {})
        )
        for index, layout in enumerate(LAYOUTS.values())
    ]
    paths = [tmp_path / f"{index}.xodr" for index in range(len(results) + 2)]
    for result, path in zip(results, paths, strict=False):
        result.save(path, name='<script>"=')
    junction(*LAYOUTS["five"]).save(paths[-2], driven_only=True)
    undriven = junction(*LAYOUTS["road"])
    object.__setattr__(undriven.layout, "driven", frozenset())
    undriven.save(paths[-1], driven_only=True)

    faults = {
        "no_horizontal_gaps": ('a="3.5"', 'a="4.5"'),
        "valid_schema": ('rule="RHT"', 'rule="right"'),
        "end_opposite_linkage": ('contactPoint="start"', 'contactPoint="end"'),
    }
    broken = [tmp_path / f"{name}.xodr" for name in faults]
    for path, change in zip(broken, faults.values(), strict=True):
        path.write_text(paths[0].read_text().replace(*change, 1))
    verdicts = list(check(paths + broken))
    assert verdicts[: len(paths)] == [({ONLY_FOR_1_8}, set())] * len(paths)
    for name, (_, findings) in zip(faults, verdicts[len(paths) :], strict=True):
        assert any(finding.endswith(name) for finding in findings), name


def ends(road):
    """The point and direction at each end of a road, by integrating its geometry."""
    poses = []
    for geometry in road.iter("geometry"):
        x, y, heading, length = (float(geometry.get(key)) for key in ("x", "y", "hdg", "length"))
        turn = float(geometry[0].get("curvature", 0)) * length
        steps = np.exp(1j * (heading + turn * (np.arange(2000) + 0.5) / 2000))
        start = np.array([complex(x, y), np.exp(1j * heading)])
        assert not poses or np.abs(start - poses[-1]).max() < 1e-4
        poses += [start, np.array([start[0] + length * steps.mean(), start[1] * np.exp(1j * turn)])]
    return poses[0], poses[-1]


def lane_edge(road, lane, at_end):
    width = road.find(f".//lane[@id='{lane}']/width")
    s = float(road.get("length")) * at_end
    across = sum(float(width.get(key)) * s**power for power, key in enumerate("abcd"))
    point, direction = ends(road)[at_end]
    return point + 1j * direction * across * int(lane)


@pytest.mark.parametrize("left_hand", [False, True])
def test_linked_lanes_meet_without_a_gap_or_a_kink(tmp_path, left_hand):
    for result in varied(8, left_hand=left_hand, center=UTM):
        result.save(tmp_path / "map.xodr")
        root = ElementTree.parse(tmp_path / "map.xodr")
        roads, turns = {road.get("id"): road for road in root.iter("road")}, []
        assert {road.get("rule") for road in roads.values()} == {"LHT" if left_hand else "RHT"}
        for connection in root.iter("connection"):
            road, link = roads[connection.get("connectingRoad")], connection.find("laneLink")
            arms = [
                road.find(f"link/{tag}").get("elementId") for tag in ("predecessor", "successor")
            ]
            assert arms[0] == connection.get("incomingRoad")
            lanes = link.get("from"), road.find(".//lane/link/successor").get("id")
            for at_end, (arm, lane) in enumerate(zip(arms, lanes, strict=True)):
                mouth = ends(roads[arm])[1] * (1, -1 if at_end else 1)
                assert np.abs(ends(road)[at_end] - mouth).max() < 1e-4
                edge = lane_edge(roads[arm], lane, 1)
                assert abs(lane_edge(road, link.get("to"), at_end) - edge) < 1e-4
                left = mouth_offset(result, int(arm) - 1, (edge.real, edge.imag)).imag
                half = result.layout.widths[int(arm) - 1] / 2
                assert left == pytest.approx(half if left_hand != at_end else -half, abs=1e-4)
            turns.append((int(arms[0]) - 1, int(arms[1]) - 1))
        assert turns == result.turns()


def test_the_geo_reference_is_the_crs(tmp_path):
    junction(*LAYOUTS["road"], center=UTM, crs=f"{CRS}+5703").save(tmp_path / "map.xodr")
    reference = ElementTree.parse(tmp_path / "map.xodr").findtext("header/geoReference")
    assert pyproj.CRS(reference).to_epsg() == 32632
