import copy
import gc
import pickle
import shutil
import tempfile
from dataclasses import replace

import laspy
import numpy as np
import pytest
import trimesh

import streetform as sf
from long_drive import build, scans, tally
from scenes import BUILDING, FLOOR, FLOOR_HEIGHT, GROUND, edge_counts, scan
from streetform import _core, memory
from streetform.io.storage.shelf import Shelf
from streetform.tasks import Runner
from streetform.volume.arrays import merge_into
from streetform.volume.costs import cost_table
from volumes import agreement, arrays_of, assert_same

UTM = np.array([691_234.567, -5_334_321.987, 523.21])


def moved(frame, offset):
    pose = frame.pose.copy()
    pose[:3, 3] += offset
    return replace(frame, world_from_sensor=pose)


def open_edges_at_borders(model, mesh):
    """Counts those that are not on the region's own rim. No edge may have three triangles."""
    edges, counts, imbalance = edge_counts(mesh.faces)
    assert counts.max() == 2 and not imbalance[counts == 2].any()
    ends = mesh.vertices[edges[counts == 1, 0]]
    around = model.settings.voxel_size * (np.argwhere(np.ones((7, 7, 7))) - 3)
    return (model.query(ends[:, None] + around).labels != sf.OUTSIDE).all(axis=1).sum()


def test_tiled_and_untiled_agree():
    drive = list(sf.simulate_drive(30, heading=215))
    tiled, whole = (build(drive, voxel_size=0.3, tile_size=side) for side in (64, 1024))
    assert sum(entry.voxels > 0 for entry in tiled.volume.entries.values()) > 9
    assert tiled.volume.voxels == whole.volume.voxels
    assert agreement(whole, tiled) > 0.995
    assert agreement(whole, build(drive[::4], voxel_size=0.3, tile_size=1024)) < 0.95

    labelled, *measurements = arrays_of(whole)
    merge_into(evidence := _core.Evidence(0.3), *measurements)
    window = whole.volume.tiling.core((0, 0))
    energies = [
        evidence.energy(evidence.region(window), cost_table(whole.prior), part.labels)
        for part in (labelled, tiled.volume.labelled(window))
    ]
    assert energies[1] == pytest.approx(energies[0], rel=0.01)


def test_no_edge_is_open_at_a_border(model):
    assert min(x for x, _ in model.volume.entries) < -1
    assert open_edges_at_borders(model, model.mesh()) == 0
    for name in ("ground", "building"):
        _, counts, imbalance = edge_counts(model.mesh(name).faces)
        assert (counts == 2).all() and not imbalance.any()
    pieces = [piece for piece, _ in model.mesh_tiles(None, Runner())]
    assert sum(open_edges_at_borders(model, piece) for piece in pieces if len(piece.faces)) > 50


@pytest.mark.parametrize("suffix", ["ply", "glb", "obj", "las"])
def test_a_streamed_file_is_the_welded_mesh(model, tmp_path, suffix):
    mesh, path = model.mesh("building"), tmp_path / f"mesh.{suffix}"
    assert model.save_mesh(path, "building") == len(mesh.vertices)
    if suffix == "las":
        assert np.abs(laspy.read(path).xyz - mesh.vertices).max() < 1e-4
        return
    read = trimesh.load_mesh(
        path, process=False, **({"maintain_order": True} if suffix == "obj" else {})
    )
    assert (len(read.vertices), len(read.faces)) == (len(mesh.vertices), len(mesh.faces))
    assert read.is_watertight


def test_what_no_ray_decides_carries_on_across_borders():
    def outside_hole(points):
        return np.abs(points[:, :2] - (0, -2)).max(axis=1) > 1.5

    wall = (BUILDING, (4.06, -9, 0), (8, 9, 3))
    frames = [scan([FLOOR, wall], (-3, y, 1.7), outside_hole) for y in np.linspace(-5, 3, 5)]
    model = build(frames, voxel_size=0.2, origin=(6.4, 4.4, 0))  # Four tiles meet in the hole.
    mesh = model.mesh()
    hole = np.abs(mesh.vertices[:, :2] - (0, -2)).max(axis=1) < 1
    assert hole.sum() > 50 and not mesh.observed[hole].any()
    assert mesh.vertices[hole, 2] == pytest.approx(FLOOR_HEIGHT, abs=0.08)
    assert set(mesh.labels[hole]) == {GROUND}
    inside = model.query(np.linspace((4.9, -5, 1.5), (4.9, 1, 1.5), 60))
    assert set(inside.labels) == {BUILDING} and not inside.observed.any()
    whole = build(frames, voxel_size=0.2, origin=(6.4, 4.4, 0), tile_size=512)
    # Under the building, ground and building cost about the same, so only their union is compared.
    window = whole.volume.tiling.core((0, 0))
    ours, theirs = (one.volume.labelled(window) for one in (model, whole))
    assert ((ours.labels > 0) == (theirs.labels > 0)).mean() > 0.995
    assert (ours.labels == theirs.labels)[theirs.bricks[:, 2] >= 0].mean() > 0.995


def test_each_frame_is_read_once(folder):
    frames = sf.read_frames(folder)
    with tally() as counts:
        model = build(frames)
    assert counts.pop("tiles") == len(model.volume.entries)
    assert list(counts.values()) == [1] * len(frames)


@pytest.mark.parametrize(("threads", "size"), [(4, "8GB"), (3, "240MB")])
def test_threads_lanes_and_memory_change_nothing(folder, model, monkeypatch, threads, size):
    monkeypatch.setattr(_core, "threads", lambda: threads)
    assert_same(build(folder, memory=size), model)


def test_tiles_that_do_not_fit_together_take_turns(folder, model, monkeypatch):
    monkeypatch.setattr(_core, "threads", lambda: 4)
    largest = max(entry.voxels for entry in model.volume.entries.values())
    monkeypatch.setattr("streetform.volume.solving.BYTES_PER_VOXEL", 1e9 / largest)
    monkeypatch.setattr(
        "streetform.tasks.sum", lambda sizes: 99 * max(sizes, default=1), raising=False
    )
    peaks = []

    def listen(*_):
        peaks.append(sum(list(memory._reserved.values())))

    assert_same(build(folder, memory="3GB", progress=listen), model)
    assert max(peaks) <= memory.Budget(3e9).working and not memory._reserved


def test_records_spill_to_a_temporary_folder_that_goes_with_the_model(
    folder, model, monkeypatch, tmp_path
):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setattr(memory, "_CACHE_SHARE", 3e-4)
    spilled = build(folder, memory="1GB")
    assert {path.name for path in tmp_path.glob("*/*")} == set(spilled.volume.records)
    assert_same(spilled, model)
    del spilled
    gc.collect()
    assert not any(tmp_path.iterdir())


def test_a_shelf_holds_no_more_than_its_room(tmp_path):
    shelf = Shelf(tmp_path, room=50_000)
    for number in range(8):
        shelf.put(f"data-{number:016}", {"a": np.full(1000, number)}, {"number": number})
    assert [shelf.facts(f"data-{number:016}")["number"] for number in range(8)] == list(range(8))
    assert shelf.get(f"data-{0:016}", "a").sum() == 0
    assert len(shelf._held) <= 5


def test_a_large_model_stays_in_its_folder_but_its_copies_do_not(
    model, made, monkeypatch, tmp_path
):
    path = shutil.copytree(made / "model.zarr", tmp_path / "model.zarr")
    monkeypatch.setattr(memory, "_CACHE_SHARE", 1e-6)
    lazy = sf.load(path, memory="1GB")
    copies = [pickle.loads(pickle.dumps(lazy)), copy.deepcopy(lazy), copy.copy(lazy)]
    assert agreement(model, lazy) == 1
    shutil.rmtree(path)
    with pytest.raises(sf.InputError, match="damaged, or was replaced"):
        lazy.mesh()
    for one in copies:
        assert_same(one, model)


def test_a_shift_of_the_world_changes_nothing(tmp_path):
    here, there = (build([moved(f, offset) for f in scans()[:14]]) for offset in (0, UTM))
    a, b = here.mesh(), there.mesh()
    assert np.array_equal(a.faces, b.faces) and np.array_equal(a.labels, b.labels)
    assert np.abs(b.vertices - UTM - a.vertices).max() < 1e-3
    assert np.abs(there.motion.path[:, 1:] - UTM - here.motion.path[:, 1:]).max() < 1e-3
    assert np.abs(there.solid_voxels()[0] - UTM - here.solid_voxels()[0]).max() < 1e-3
    assert np.array_equal(here.to_array()[0], there.to_array()[0])
    assert there.to_array()[1][:3, 3] - UTM == pytest.approx(here.to_array()[1][:3, 3], abs=1e-3)
    for suffix in ("ply", "obj", "glb", "las"):
        there.save_mesh(path := tmp_path / f"mesh.{suffix}")
        points = laspy.read(path).xyz if suffix == "las" else trimesh.load_mesh(path).vertices
        if suffix == "glb":  # y is up
            points = points[:, [0, 2, 1]] * (1, -1, 1)
        for end in (np.min, np.max):
            used = a.vertices if suffix == "las" else a.vertices[np.unique(a.faces)]
            assert end(points, axis=0) - UTM == pytest.approx(end(used, axis=0), abs=1e-3)


@pytest.mark.parametrize("place", [0, 5])
def test_one_pose_far_off_costs_only_its_own_tiles(place):
    frames = list(scans()[:8])
    usual = build(frames)
    frames.insert(place, moved(frames[0], (-70_000, 70_000, 0)))
    model = build(frames)
    assert len(model.volume.entries) <= len(usual.volume.entries) + 9
    assert agreement(usual, model) > 0.995
    assert open_edges_at_borders(model, model.mesh()) == 0
    with pytest.raises(sf.InputError, match="use query"):
        model.to_array()


def test_a_lazy_record_is_written_only_for_lack_of_room(tmp_path):
    shelf, values = Shelf(tmp_path, room=100_000), np.arange(5000)
    shelf.put("first", {"values": values}, {}, lazily=True)
    assert not list(tmp_path.iterdir())
    for name in ("second", "third"):
        shelf.put(name, {"values": -values}, {}, lazily=True)
    assert (tmp_path / "first").is_dir()
    np.testing.assert_array_equal(shelf.get("first", "values"), values)


def test_a_budget_may_be_larger_than_any_machine(folder, model):
    assert_same(build(folder, memory=1e20), model)
