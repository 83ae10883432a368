import json
import os
import shutil
from pathlib import Path

import numpy as np
import pytest
import trimesh
import zarr

import streetform as sf
from scenes import BUILDING, GROUND, depth_frames
from streetform.io.storage.records import write_record
from volumes import arrays_of, assert_same


@pytest.fixture(scope="module")
def model():
    move = np.eye(4)
    move[:3, 3] = OFFSET
    return sf.reconstruct(depth_frames(move=move), 0.2, classes="urban")


@pytest.fixture(scope="module")
def other():
    return sf.reconstruct(depth_frames(), 0.4, classes="urban")


OFFSET = np.array([456_000.0, -5_428_000, 0])


def test_point_queries(model):
    points = [[2, 0, 1], [2, 0, -0.5], [4.15, 0, 1.5], [2, 0, 90], [1e30, 0, 0]]
    labels, share, observed = model.query(OFFSET + points)
    assert labels.tolist() == [sf.FREE, GROUND, BUILDING, sf.OUTSIDE, sf.OUTSIDE]
    assert share.tolist() == [1, 1, 1, 0, 0]
    assert observed.tolist() == [True, False, True, False, False]
    assert model.query(np.zeros((2, 5, 3))).labels.shape == (2, 5)


@pytest.mark.parametrize(("points", "message"), [([1, 2], "shape"), ([0, np.nan, 0], "NaN")])
def test_bad_queries_are_refused(model, points, message):
    with pytest.raises(sf.InputError, match=message):
        model.query(points)


def test_arrays_agree_with_queries(model):
    labels, world_from_index = model.to_array()
    index = np.stack([*np.indices(labels.shape), np.ones(labels.shape)], axis=-1)
    assert (model.query(index @ world_from_index[:3].T).labels == labels).all()
    centres, voxels = model.solid_voxels()
    assert len(centres) == (labels >= 0).sum()
    assert voxels.labels.min() >= 0


def test_a_saved_model_comes_back_whole(model, other, tmp_path):
    path = tmp_path / "deep" / "model.zarr"
    other.save(path)
    model.save(path)
    assert_same(sf.load(path), model)
    root = zarr.open_group(path, mode="r")
    assert root.attrs["version"] == 2
    records = [record for _, _, record, *_ in root.attrs["tiles"]]
    assert set(root) == {*records, root.attrs["motion"]}
    labels = np.vstack([root[record]["labels"][:] for record in records])
    assert np.array_equal(labels, arrays_of(model)[0].labels)


@pytest.mark.parametrize("version", [1, 2])
def test_a_model_of_each_released_format_opens(version):
    model = sf.load(Path(__file__).parent / "data" / f"version-{version}.zarr")
    assert model.query([[4.3, 0, 1.5], [2, 0, -0.3], [2, 0, 1]]).labels.tolist() == [2, 1, sf.FREE]
    mesh = model.mesh()
    floor = np.linalg.norm(mesh.vertices - (2.5, 0, 0), axis=1) < 0.6
    assert mesh.vertices[floor, 2] == pytest.approx(0.037, abs=0.02)


@pytest.mark.parametrize(
    "failing", ["pathlib.Path.write_bytes", "os.fsync", "pathlib.Path.replace"]
)
def test_a_failed_save_leaves_the_earlier_model(model, other, tmp_path, monkeypatch, failing):
    def disk_full(*arguments, **options):
        raise OSError("No space left on device")

    other.save(tmp_path)
    before = sorted(tmp_path.iterdir())
    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        patch.setattr(failing, disk_full)
        model.save(tmp_path)
    assert_same(sf.load(tmp_path), other)
    assert sorted(tmp_path.iterdir()) == before


def test_the_remains_of_a_killed_save_are_no_model_and_are_replaced(other, tmp_path):
    other.save(tmp_path)
    (tmp_path / "zarr.json").unlink()
    with pytest.raises(sf.InputError, match="unfinished"):
        sf.load(tmp_path)
    other.save(tmp_path)
    assert len(list(tmp_path.iterdir())) == 2 + len(other.volume.entries)


def test_other_files_are_never_replaced(other, tmp_path):
    (tmp_path / "thesis.txt").write_text("mine")
    for path in (tmp_path, tmp_path / "thesis.txt"):
        with pytest.raises(sf.InputError, match="not replaced"):
            other.save(path)
    assert [entry.read_text() for entry in tmp_path.iterdir()] == ["mine"]


def test_a_later_format_is_refused(other, tmp_path):
    other.save(tmp_path)
    root = json.loads((tmp_path / "zarr.json").read_text())
    root["attributes"]["version"] = 3
    (tmp_path / "zarr.json").write_text(json.dumps(root))
    with pytest.raises(sf.InputError, match="version 3"):
        sf.load(tmp_path)


@pytest.mark.parametrize(
    "damage",
    [
        lambda chunk: chunk.unlink(),
        lambda chunk: chunk.write_bytes(chunk.read_bytes()[:-9]),
        lambda chunk: shutil.rmtree(chunk.parents[2]),
        lambda chunk: shutil.rmtree(chunk.parents[3]),
        lambda chunk: (chunk.parents[2] / "zarr.json").write_text("[]"),
        lambda chunk: (chunk.parents[3] / "zarr.json").write_text("{"),
        lambda chunk: (chunk.parents[4] / "zarr.json").write_text(""),
    ],
)
def test_damage_is_noticed(other, tmp_path, damage):
    other.save(tmp_path)
    damage(next(tmp_path.glob("*/labels/c/0/0")))
    with pytest.raises(sf.InputError, match="damaged"):
        sf.load(tmp_path)
    other.save(tmp_path)
    assert_same(sf.load(tmp_path), other)


def test_another_reader_gets_the_mesh_at_full_precision(model, tmp_path):
    mesh = model.mesh()
    mesh.save(tmp_path / "mesh.ply")
    read = trimesh.load(tmp_path / "mesh.ply", process=False)
    properties = read.metadata["_ply_raw"]["vertex"]["data"]
    assert (read.vertices == mesh.vertices).all()
    assert (read.faces == mesh.faces).all()
    assert (read.visual.vertex_colors[:, :3] == mesh.class_colors).all()
    for name, column in [("label", "labels"), ("confidence",) * 2, ("observed",) * 2]:
        assert (properties[name].ravel() == getattr(mesh, column)).all()
    with pytest.raises(sf.InputError, match=r"\.ply"):
        mesh.save(tmp_path / "mesh.stl")


def test_every_file_is_on_the_disk_before_the_root_names_it(model, other, tmp_path, monkeypatch):
    flushed, fsync, replace = set(), os.fsync, Path.replace

    def checked(source, target):
        named = [tmp_path / record for record in model.volume.records]
        files = [tmp_path, source, *named, *(file for one in named for file in one.rglob("*"))]
        assert len(files) > 20 and {file.stat().st_ino for file in files} <= flushed
        return replace(source, target)

    other.save(tmp_path)
    monkeypatch.setattr(os, "fsync", lambda file: (flushed.add(os.fstat(file).st_ino), fsync(file)))
    monkeypatch.setattr(Path, "replace", checked)
    model.save(tmp_path)
    assert_same(sf.load(tmp_path), model)


@pytest.mark.parametrize(
    "values",
    [
        np.empty((0, 6)),
        np.arange(5, dtype=np.uint64) << np.uint64(60),
        np.arange(3 * 400_001, dtype=">i4").reshape(3, -1).T,  # two chunks, the last one short
    ],
)
def test_zarr_reads_the_arrays_of_a_record(tmp_path, values):
    write_record(tmp_path / "record", {"values": values}, {"fact": 1})
    group = zarr.open_group(tmp_path / "record", mode="r")
    assert group.attrs["fact"] == 1 and group["values"].dtype.name == values.dtype.name
    np.testing.assert_array_equal(group["values"][...], values)
