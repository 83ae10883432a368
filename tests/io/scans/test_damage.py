"""Damaged and oversized files give an InputError that names them, and nothing else."""

import sys
import tracemalloc
from importlib.util import find_spec
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scan_files import (
    IDS,
    SWEEP,
    WORLD,
    pcd_bytes,
    ply_bytes,
    records,
)
from streetform import InputError, read_frames
from streetform.io.scans.point_cloud2 import decode_cloud
from streetform.io.tables import MAX_BYTES, MAX_LINES, read_table

ROWS = records(WORLD[:6], label=IDS[:6].astype("u2"), rgb=np.arange(6, dtype="u4"), t=SWEEP[:6])
SCANS = {
    "ascii.ply": ply_bytes(ROWS, "ascii"),
    "binary.ply": ply_bytes(ROWS),
    "ascii.pcd": pcd_bytes(ROWS, "ascii"),
    "binary.pcd": pcd_bytes(ROWS),
    **({"packed.pcd": pcd_bytes(ROWS, "binary_compressed")} if find_spec("lzf") else {}),
}
KITTI = {
    "velodyne/0.bin": np.ones((6, 4), "<f4").tobytes(),
    "labels/0.label": bytes(24),
    "calib.txt": b"Tr: 0 -1 0 0.1 0 0 -1 0.2 1 0 0 0.3\n",
    "poses.txt": b"1 0 0 0 0 1 0 0 0 0 1 0\n" * 2,
    "times.txt": b"0.0\n0.1\n",
}
TUM = b"# t x y z\n0.0 0 0 0 0 0 0 1\n0.1 1 0 0 0 0 0 1\n"
WORDS = [b"0", b"-", b"nan", b"inf", b"1e308", b"99999999999", b" ", b"\n", b",", b";", b'"', b"#"]
EDITS = st.lists(
    st.tuples(
        st.integers(0, 999), st.integers(0, 3), st.sampled_from(WORDS) | st.binary(max_size=3)
    ),
    min_size=1,
    max_size=3,
)
quick = settings(max_examples=60, derandomize=True, deadline=None, database=None)


def write(folder, files):
    for name, data in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(data)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", [*SCANS, *KITTI, "trajectory.txt"])
def test_garbled_files_are_read_or_refused(tmp_path, name):
    files = KITTI
    if name not in KITTI:
        scan = name if name in SCANS else "binary.pcd"
        files = {scan: SCANS[scan], "trajectory.txt": TUM, "times.txt": b"0.05"}

    @quick
    @given(EDITS, st.none() | st.integers(0, len(files[name])))
    def check(edits, kept):
        data = bytearray(files[name])
        for place, length, word in edits:
            start = place * len(data) // 1000
            data[start : start + length] = word
        write(tmp_path, files | {name: data[:kept]})
        try:
            scans = list(read_frames(tmp_path))
        except InputError as error:
            assert str(tmp_path) in str(error)
        else:
            assert len(scans) == 1 and len(scans[0].points) <= 6

    check()


@pytest.mark.parametrize("name", SCANS)
def test_truncated_scans_are_always_refused(tmp_path, name):
    # Text that is cut within its very last number is still a whole file.
    longest = SCANS[name].rindex(b" ") if "ascii" in name else len(SCANS[name]) - 1

    @quick
    @given(st.integers(0, longest))
    def check(kept):
        write(tmp_path, {name: SCANS[name][:kept], "poses.txt": KITTI["poses.txt"][:24]})
        with pytest.raises(InputError, match=name):
            read_frames(tmp_path)

    check()


SIZES = st.integers(0, 20) | st.sampled_from([2**16, 2**32 - 1])


@settings(quick, max_examples=200)
@given(
    st.dictionaries(
        st.sampled_from(["height", "width", "point_step", "row_step"]), SIZES, max_size=2
    ),
    st.sampled_from(["z", "rgb", "label", "t"]),
    SIZES,
    st.integers(0, 12),
    st.integers(0, 96) | st.just(96),
)
def test_garbled_point_cloud2(sizes, name, offset, datatype, kept):
    fields = [("x", 0, 7), ("y", 4, 7), ("z", 8, 7), (name, offset, datatype)]
    message = SimpleNamespace(
        **{"height": 2, "width": 3, "point_step": 16, "row_step": 48} | sizes,
        fields=[SimpleNamespace(name=n, offset=o, datatype=d, count=1) for n, o, d in fields],
        is_bigendian=False,
        data=np.arange(kept, dtype="u1"),
    )
    try:
        cloud = decode_cloud(message, None)
    except InputError:
        return
    assert len(cloud.points) == message.height * message.width <= kept // 12


def test_input_past_the_limits_is_refused_without_reading_it(tmp_path):
    huge = {
        "0.ply": SCANS["binary.ply"].replace(b"vertex 6", b"vertex 20000001"),
        "0.pcd": SCANS["ascii.pcd"].replace(b"H 6", b"H 20000001").replace(b"S 6", b"S 20000001"),
    }
    write(tmp_path, huge | {"long.txt": b"0\n" * (MAX_LINES + 1)})
    for name, size in (("0.bin", 16 * 20_000_001), ("large.txt", MAX_BYTES + 1)):
        with (tmp_path / name).open("wb") as file:
            file.truncate(size)
    tracemalloc.start()
    try:
        for name in (*huge, "0.bin"):
            with pytest.raises(InputError, match=f"{name}: has 20,000,001 points.*20,000,000"):
                read_frames(tmp_path / name)
        for name in ("long.txt", "large.txt"):
            with pytest.raises(InputError, match=f"{name}: .*a table may have"):
                read_table(tmp_path / name, 1)
        assert tracemalloc.get_traced_memory()[1] < 16 * 2**20
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("name", "package", "extra"),
    [("0.las", "laspy", "las"), ("0.bag", "rosbags", "ros"), ("0.pcd", "lzf", "pcd")],
)
def test_a_missing_extra_is_named(tmp_path, monkeypatch, name, package, extra):
    monkeypatch.setitem(sys.modules, package, None)
    write(tmp_path, {name: pcd_bytes(ROWS, "binary_compressed")})
    with pytest.raises(InputError, match=rf'pip install "\.\[{extra}\]"'):
        read_frames(tmp_path)
