import sys

import numpy as np
import pytest

from streetform.errors import InputError
from streetform.io.osm import read_osm_junctions

pytest.importorskip("osmium")

THROUGH = ([-100, 0, 100], {})


@pytest.fixture
def read(tmp_path):
    """Takes ways as (points, tags); a point is east + i north, in metres, at 60 degrees north."""

    def read(*ways, missing=()):
        points = dict.fromkeys(point for line, _ in ways for point in line)
        ids = {point: number for number, point in enumerate(points, 1)}
        text = "".join(
            f'<node id="{n}" lon="{10 + p.real / 55597:.7f}" lat="{60 + p.imag / 111195:.7f}"/>'
            for p, n in ids.items()
            if p not in missing
        )
        for number, (line, tags) in enumerate(ways, 1):
            nodes = "".join(f'<nd ref="{ids[point]}"/>' for point in line)
            pairs = ({"highway": "residential"} | tags).items()
            labels = "".join(f'<tag k="{key}" v="{value}"/>' for key, value in pairs)
            text += f'<way id="{number}">{nodes}{labels}</way>'
        (tmp_path / "town.osm").write_text(f'<osm version="0.6">{text}</osm>')
        junctions = read_osm_junctions(tmp_path / "town.osm")
        return [sorted(np.round(headings) % 360) for headings in junctions]

    return read


def test_crossroads(read):
    assert read(THROUGH, ([-100j, 0, 70 + 70j], {})) == [[0, 45, 180, 270]]


def test_a_heading_aims_25_metres_out(read):
    assert read(THROUGH, ([0, 20j, 100 + 20j], {})) == [[0, 53, 180]]


def test_a_divided_road_is_one_arm(read):
    tags = {"highway": "primary", "oneway": "yes", "name": "Avenue"}
    eastward, westward = [-99 - 9j, -9j, 99 - 9j], [99 + 9j, 9j, -99 + 9j]
    crossing = ([-99j, -9j, 9j, 99j], {})
    assert read((eastward, tags), (westward, tags), crossing) == [[0, 90, 180, 270]]


def test_a_road_that_divides_is_no_junction(read):
    tags = {"oneway": "yes"}
    assert read(([-99, 0], {}), ([0, 20 - 5j, 99 - 5j], tags), ([99 + 5j, 20 + 5j, 0], tags)) == []


@pytest.mark.parametrize(("stagger", "arm_counts"), [(6, [4]), (40, [3, 3])])
def test_only_close_forks_merge(read, stagger, arm_counts):
    found = read(([-99, 0, stagger, 99], {}), ([0, 99j], {}), ([stagger, stagger - 99j], {}))
    assert list(map(len, found)) == arm_counts


def test_a_roundabout_is_left_out(read):
    ring = [10, 10j, -10, -10j]
    arms = [([point, 9 * point], {}) for point in ring]
    assert read(([*ring, 10], {"junction": "roundabout"}), *arms) == []


@pytest.mark.parametrize(
    "tags", [{"highway": "service"}, {"highway": "footway"}, {"access": "private"}]
)
def test_only_public_roads_for_cars_count(read, tags):
    assert read(THROUGH, ([0, 99j], {}), ([0, -99j], tags)) == [[0, 90, 180]]


def test_a_junction_cut_by_the_extract_is_left_out(read):
    assert read(THROUGH, ([-99j, 0, 99j], {}), missing=[99j]) == []


def test_plain_road_gives_two_arm_samples(read):
    forks = range(0, 1000, 100)
    found = read(([-100, *forks, 1000], {}), *(([x, x + 30j], {}) for x in forks))
    assert found == [[0, 90, 180]] * 10 + [[0, 180]] * 2


@pytest.mark.parametrize("name", ["bad.osm", "bad.osm.pbf", "bad.txt"])
def test_bad_files(tmp_path, name):
    with pytest.raises(InputError, match="not a file"):
        read_osm_junctions(tmp_path / name)
    (tmp_path / name).write_text("no map")
    with pytest.raises(InputError, match=name):
        read_osm_junctions(tmp_path / name)


def test_without_osmium(monkeypatch):
    monkeypatch.setitem(sys.modules, "osmium", None)
    with pytest.raises(InputError, match=r'pip install "\.\[osm\]"'):
        read_osm_junctions("town.osm")


def test_manhattan_is_a_grid(shared_data):
    junctions = read_osm_junctions(shared_data / "osm" / "manhattan.osm.pbf")
    gaps = np.diff([headings for headings in junctions if len(headings) == 4])
    assert len(gaps) > 300 and np.median(abs(gaps - 90)) < 1
