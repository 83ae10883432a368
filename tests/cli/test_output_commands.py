import errno

import numpy as np
import pytest
import trimesh
from PIL import Image

import scenes
import streetform as sf
from command_line import run
from streetform import defaults, extras
from streetform.cli.results import reconstruct_into
from volumes import contents


def make(folder, formats=("ply",), frames=None, voxel_size=0.2, **options):
    frames = scenes.depth_frames() if frames is None else frames
    options |= {"classes": "urban", "voxel_size": voxel_size}
    return reconstruct_into(
        folder, frames, report=False, class_meshes=False, formats=formats, **options
    )


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    make(folder := tmp_path_factory.mktemp("made"))
    return folder


@pytest.fixture
def images(tmp_path):
    """Depth images whose wall is labelled as vegetation."""
    (folder := tmp_path / "images").mkdir()
    np.savetxt(folder / "camera-intrinsics.txt", scenes.INTRINSICS)
    for index, frame in enumerate(scenes.depth_frames()[:2]):
        depth = np.nan_to_num(frame.depth * 1000, posinf=0).astype(np.uint16)
        labels = np.where(frame.labels == scenes.BUILDING, scenes.VEGETATION, frame.labels)
        Image.fromarray(depth).save(folder / f"frame-{index}.depth.png")
        Image.fromarray(labels.astype(np.uint8)).save(folder / f"frame-{index}.label.png")
        np.savetxt(folder / f"frame-{index}.pose.txt", frame.pose)
    return folder


def test_outdated_formats_are_removed(tmp_path):
    make(tmp_path, ["GLB", ".obj", "laz"])
    assert {path.suffix for path in tmp_path.glob("mesh.*")} == {".ply", ".glb", ".obj", ".laz"}
    make(tmp_path)
    assert {path.name for path in tmp_path.iterdir()} == {"mesh.ply", "model.zarr", "summary.json"}


def test_what_cannot_be_written_is_refused_before_the_work(tmp_path, monkeypatch):
    with pytest.raises(sf.InputError, match="degrees"):
        make(tmp_path, frames=[], crs="EPSG:4326")
    with pytest.raises(sf.InputError, match="not one of the formats"):
        make(tmp_path, ["stl"], frames=[])
    monkeypatch.setattr(extras, "find_spec", lambda _: None)
    with pytest.raises(sf.InputError, match=r"laspy.*\[las\]"):
        make(tmp_path, ["las"], frames=[])


@pytest.mark.parametrize("failing", ["cli.results.write_mesh", "io.storage.store.commit"])
def test_an_earlier_run_survives_a_failed_write_whole(tmp_path, monkeypatch, failing):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    make(tmp_path, ["glb"])
    before = contents(tmp_path)
    monkeypatch.setattr(f"streetform.{failing}", full)
    with pytest.raises(OSError, match="No space"):
        make(tmp_path, voxel_size=0.4)
    after = contents(tmp_path)
    assert before.items() <= after.items()
    kept_for_a_rerun = after.keys() - before.keys()
    assert all(name.startswith("model.zarr/") for name in kept_for_a_rerun)


def test_export(made, tmp_path):
    run("export", "--memory", "1GB", made / "model.zarr", "-o", tmp_path / "all.ply")
    assert (tmp_path / "all.ply").read_bytes() == (made / "mesh.ply").read_bytes()
    run("export", made, "-o", tmp_path / "wall.obj", "--only", "building")
    wall = trimesh.load_mesh(tmp_path / "wall.obj")
    assert wall.bounds[0, 0] == pytest.approx(4.06, abs=0.3)
    with pytest.raises(sf.InputError, match="nothing of the class 'vegetation'"):
        run("export", made, "-o", tmp_path / "trees.glb", "--only", "vegetation")


def test_project_writes_label_images_and_never_replaces_a_file(made, images, tmp_path):
    before = contents(images)
    assert "Wrote 2 label files" in run("project", made, images, "-o", tmp_path / "clean")
    cleaned = np.asarray(Image.open(tmp_path / "clean" / "frame-1.label.png"))
    assert np.mean(cleaned == scenes.depth_frames()[1].labels) > 0.98
    with pytest.raises(sf.InputError, match="not empty"):
        run("project", made, images, "-o", images)
    assert contents(images) == before


def test_project_refuses_a_grid_that_is_not_the_models(made, images, tmp_path):
    for size in (0.3, defaults.VOXEL_SIZE):
        with pytest.raises(sf.InputError, match="leave out --voxel-size"):
            run("project", made, images, "-o", tmp_path / "clean", "--voxel-size", size)
    assert "Wrote" in run("project", made, images, "-o", tmp_path / "clean", "--voxel-size", 0.2)


def test_a_failed_projection_leaves_nothing(made, images, tmp_path):
    (images / "frame-1.depth.png").write_bytes(b"cut")
    with pytest.raises(sf.InputError, match=r"frame-1\.depth\.png"):
        run("project", made, images, "-o", tmp_path / "clean")
    assert list(tmp_path.iterdir()) == [images]


def test_project_labels_scans_that_had_none(made, tmp_path):
    scan, folder = scenes.scan([scenes.WALL], (0, 0, 1.7)), tmp_path / "scans"
    (folder / "velodyne").mkdir(parents=True)
    np.pad(scan.points, ((0, 0), (0, 1))).tofile(folder / "velodyne" / "000000.bin")
    (folder / "calib.txt").write_text("Tr: 1 0 0 0 0 1 0 0 0 0 1 0\n")
    (folder / "poses.txt").write_text("1 0 0 900 0 1 0 0 0 0 1 1.7\n")
    with pytest.raises(sf.InputError, match="no frame shows"):
        run("project", made, folder, "-o", folder / "labels")
    (folder / "poses.txt").write_text("1 0 0 0 0 1 0 0 0 0 1 1.7\n")
    (folder / "clean").mkdir()
    run("project", made, folder, "-o", folder / "clean")
    (folder / "clean").rename(folder / "labels")
    (labelled,) = sf.read_frames(folder)
    assert np.mean(labelled.labels == scenes.BUILDING) > 0.9
