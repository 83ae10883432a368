"""A damaged file is read or raises InputError, and a huge one is refused in little memory."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import streetform as sf
from streetform.errors import InputError
from streetform.io.junctions.cases import read_truth
from streetform.io.surfaces.cityjson import read_cityjson

WALL = {"type": "MultiSurface", "lod": "2", "boundaries": [[[0, 1, 2]]]}
CITY = {
    "type": "CityJSON",
    "transform": {"scale": [1, 1, 1], "translate": [900, 0, 0]},
    "vertices": [[0, 0, 0], [4, 0, 0], [4, 0, 3]],
    "CityObjects": {"a": {"type": "Building", "geometry": [WALL]}},
}
MAP = b"image: map.pgm\nresolution: 0.5\norigin: [1, 2, 0]\nnegate: 0\nmode: trinary\n"
IMAGE = b"P5\n3 2\n255\n\x00\xcd\xfe\xfe\x00\x00"
FILES = {
    "flow.csv": (b'x,y,vx,vy,note\n1.5,-2,3,4,"a, b"\n5,6,7,8.25,\n', sf.read_case),
    "tracks.csv": (b"id;t;lon;lat;class\n1;0;8,4;49,1;car\n1;1;8,5;49,2;car\n", sf.read_case),
    "map.yaml": (MAP, sf.read_case),
    "map.pgm": (IMAGE, lambda path: sf.read_case(path.parent)),
    "truth.json": (
        b'{"center": [1, 2], "arms": [{"heading_deg": 5, "width": 7}], "driven": [[0, 0]]}',
        lambda path: read_truth(path.parent),
    ),
    "prior.json": (
        (Path(sf.__file__).parent / "junction" / "prior.json").read_bytes(),
        lambda path: sf.JunctionPrior.load(path).core_parts(),
    ),
    "city.json": (json.dumps(CITY).encode(), lambda path: list(read_cityjson(path))),
}
TOKENS = [b"nan", b"1e999", b"-", b"9" * 5000, b"[" * 5000, b"null", b"!!bool ", b"!!timestamp "]
TOKENS += [bytes([letter]) for letter in b'\0\n\r",;#{}[]*&:0']
DAMAGE = st.tuples(
    st.integers(0, 999), st.integers(0, 4), st.sampled_from(TOKENS) | st.binary(max_size=3)
)


@pytest.mark.parametrize("name", FILES)
def test_truncated_and_garbled_files(tmp_path, name):
    (whole, read), path = FILES[name], tmp_path / name
    (tmp_path / "map.yaml").write_bytes(MAP)
    (tmp_path / "map.pgm").write_bytes(IMAGE)
    path.write_bytes(whole)
    read(path)
    refused = []

    @settings(max_examples=40 if name == "prior.json" else 100)
    @given(st.lists(DAMAGE, max_size=3), st.none() | st.integers(0, len(whole)))
    def damage(changes, end):
        data = bytearray(whole)
        for place, removed, added in changes:
            data[place % len(whole) : place % len(whole) + removed] = added
        path.unlink()  # Overwriting would wait for the disk.
        path.write_bytes(data[:end])
        try:
            read(path)
        except InputError as error:
            assert str(tmp_path) in str(error)
            refused.append(error)

    damage()
    assert len(refused) > 10


CAPPED = """
import resource, sys
import numpy as np, psutil
import streetform as sf
from streetform.junction.angles import learn_angle_prior

folder, calls = sys.argv[1], sys.argv[2:]
read, infer = lambda name, read=sf.read_case: read(f"{folder}/{name}"), sf.infer_junction
resource.setrlimit(resource.RLIMIT_AS, (psutil.Process().memory_info().vms + (48 << 20),) * 2)
for call in calls:
    try:
        print("accepted", eval(call))
    except sf.InputError as error:
        print(error)
"""
LIMITS = {
    "read('rows.csv')": "more than 2,000,000 rows",
    "read('bytes.csv')": "larger than 1 GiB",
    "read('bytes.yaml')": "larger than 100 kB",
    "read('map.yaml')": "more than 64,000,000",
    "infer(flow=np.broadcast_to(1.0, (10**9, 4)))": "more than 2,000,000",
    "infer(tracks=[np.broadcast_to(1.0, (10**6, 2))] * 100)": "more than 2,000,000",
    "sf.OccupancyGrid(np.broadcast_to(0.0, (10**5, 10**5)), 1)": "more than 64,000,000",
    "sf.OccupancyGrid([[1]], 1e-300)": "finer than",
    "infer(flow=[[1e12, 0, 1, 0]])": "x = 1e+12",
    "infer(tracks=[[[0, 0], [9, 0]]], observer=(1e8, 0, 0))": "no evidence within 50 m",
    "learn_angle_prior([range(0, 350, 50)])": "2 to 6 arms",
}


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a cap on memory")
def test_input_past_a_limit_is_refused_under_a_cap_on_memory(tmp_path):
    for name, start, size in [
        ("rows.csv", b"x,y,vx,vy\n" + b"1,2,3,4\n" * 2_001_000, 1 << 29),
        ("bytes.csv", b"", 1 << 32),
        ("bytes.yaml", b"", 1 << 32),
        ("map.pgm", b"P5\n9000 9000\n255\n", 81_000_017),
        ("map.yaml", MAP, len(MAP)),
    ]:
        with (tmp_path / name).open("wb") as file:
            file.write(start)
            file.truncate(size)
    command = [sys.executable, "-c", CAPPED, tmp_path, *LIMITS]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stderr
    for line, message in zip(result.stdout.splitlines(), LIMITS.values(), strict=True):
        assert message in line
