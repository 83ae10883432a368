import shutil

import numpy as np
import pytest
from scipy.spatial import KDTree

from depth_room import SHAPE, off_walls, photo, pose, render, right_labels, save
from streetform.errors import InputError
from streetform.io.readers import read_frames

pycolmap = pytest.importorskip("pycolmap")

UNIT = 2.5  # metres


def write_map(workspace, name, depth):
    path = workspace / "stereo" / "depth_maps" / name
    path.parent.mkdir(parents=True, exist_ok=True)
    pycolmap.DepthMap.from_array(depth.astype(np.float32), 0, 100).write(str(path))


def write_workspace(folder, lens="PINHOLE", params=(100, 104, 66, 46), text=False):
    """pycolmap writes the model and the maps, and gives the rays. Maps are at half size."""
    model = pycolmap.Reconstruction()
    camera = pycolmap.Camera(model=lens, width=128, height=96, params=params, camera_id=1)
    model.add_camera_with_trivial_rig(camera)
    centres = 2 * (np.indices(SHAPE)[::-1].reshape(2, -1).T + 0.5)
    rays = np.dstack([camera.cam_from_img(centres).reshape(*SHAPE, 2), np.ones(SHAPE)])
    for id_, number in enumerate((10, 2, 1), start=1):
        name, written = f"left/shot_{number}.jpg", np.linalg.inv(pose(number))
        written[:3, 3] /= UNIT
        image = pycolmap.Image(name=name, camera_id=1, image_id=id_)
        model.add_image_with_trivial_frame(image, pycolmap.Rigid3d(written[:3]))
        depth, ids = render(pose(number), rays)
        write_map(folder, f"{name}.geometric.bin", depth / UNIT)
        save(folder / "images" / name, photo(ids).repeat(2, 0).repeat(2, 1))
        save(folder / f"labels/shot_{number}.png", ids)
    (folder / "sparse").mkdir()
    (model.write_text if text else model.write_binary)(folder / "sparse")
    return folder


@pytest.mark.parametrize("text", [False, True])
def test_text_and_binary_workspaces(tmp_path, text):
    """Reduced maps, half-pixel centres and --scale put the points on the walls."""
    write_workspace(tmp_path / "dense", text=text)
    source = read_frames(tmp_path, scale=UNIT)
    assert off_walls(source) < 1e-5 and min(map(right_labels, source)) > 0.999
    np.testing.assert_allclose(source.poses, [pose(1), pose(2), pose(10)], atol=1e-6)
    assert not source.notes and "--scale" in read_frames(tmp_path).notes[0]


@pytest.mark.parametrize(
    ("lens", "params"),
    [
        ("SIMPLE_RADIAL", (100, 66, 46, -0.15)),
        ("RADIAL", (100, 66, 46, 0.3, 0.2)),
        ("OPENCV", (100, 104, 66, 46, -0.2, 0.1, 0.03, -0.02)),
        ("FULL_OPENCV", (100, 104, 66, 46, 0.1, 0.1, 0.03, -0.02, 0.05, 0.4, 0.1, 0.02)),
    ],
)
def test_distortion_is_undone(tmp_path, lens, params):
    """To within the nearest pixel."""
    assert off_walls(read_frames(write_workspace(tmp_path, lens, params), scale=UNIT)) < 0.06


def test_a_text_model_without_its_points(tmp_path):
    sparse = write_workspace(tmp_path, text=True) / "sparse"
    (sparse / "points3D.txt").unlink()
    lines = (sparse / "images.txt").read_text().splitlines()
    (sparse / "images.txt").write_text("\n".join(filter(str.strip, lines)))
    source = read_frames(tmp_path, scale=UNIT)
    assert len(source) == 3 and off_walls(source) < 1e-5


def test_a_fisheye_is_refused_by_name(tmp_path):
    write_workspace(tmp_path, "OPENCV_FISHEYE", (100, 104, 66, 46, 0, 0, 0, 0))
    with pytest.raises(InputError, match=r"OPENCV_FISHEYE.*image_undistorter"):
        read_frames(tmp_path)


def test_missing_and_damaged_parts(tmp_path, monkeypatch):
    """Missing maps are counted; a damaged model and a missing extra are named."""
    maps = write_workspace(tmp_path, text=True) / "stereo/depth_maps/left"
    (maps / "shot_1.jpg.geometric.bin").unlink()
    (maps / "shot_2.jpg.geometric.bin").rename(maps / "shot_2.jpg.photometric.bin")
    source = read_frames(tmp_path, scale=UNIT)
    assert len(source) == 2 and [note[:6] for note in source.notes] == ["1 of 3"] * 2
    (tmp_path / "sparse/images.txt").write_text("1 1 0 0")
    with pytest.raises(InputError, match="sparse: is a damaged COLMAP model"):
        read_frames(tmp_path)
    monkeypatch.setattr("streetform.extras.find_spec", lambda _: None)
    with pytest.raises(InputError, match=r"pip install .*colmap"):
        read_frames(tmp_path)


def test_truncated_binary_models_are_refused(tmp_path):
    """A model with points and a rig of two cameras passes whole, and fails cut anywhere."""
    options = pycolmap.SyntheticDatasetOptions(
        num_rigs=1, num_cameras_per_rig=2, num_frames_per_rig=2, num_points3D=4
    )
    (tmp_path / "sparse").mkdir()
    (tmp_path / "stereo/depth_maps").mkdir(parents=True)
    pycolmap.synthesize_dataset(options).write_binary(tmp_path / "sparse")
    with pytest.raises(InputError, match="for any of the model's 4 images"):
        read_frames(tmp_path)
    for path in (tmp_path / "sparse").iterdir():
        whole = path.read_bytes()
        for length in {*range(0, len(whole), 23), len(whole) - 1}:
            path.write_bytes(whole[:length])
            with pytest.raises(InputError, match=f"{path.name}: is truncated"):
                read_frames(tmp_path)
        path.write_bytes(whole)


def test_the_real_door(shared_data, tmp_path):
    """It has no depth maps. With maps drawn from its points, those points come back."""
    with pytest.raises(InputError, match=r"without depth maps.*patch_match_stereo"):
        read_frames(shared_data / "colmap-door")
    shutil.copytree(shared_data / "colmap-door", tmp_path / "sparse")
    model = pycolmap.Reconstruction(tmp_path / "sparse")
    image = model.images[1]
    seen = [point for point in image.points2D if point.has_point3D()]
    points = np.array([model.points3D[point.point3D_id].xyz for point in seen])
    columns, rows = (np.array([point.xy for point in seen]) / 2).astype(int).T
    depth = np.zeros((968, 648))
    depth[rows, columns] = (image.cam_from_world() * points)[:, 2]
    write_map(tmp_path, f"{image.name}.geometric.bin", depth)

    (frame,) = source = read_frames(tmp_path)
    local = frame.rays(source.classes).points[frame.depth.ravel() > 0]
    distances = KDTree(points).query(local @ frame.pose[:3, :3].T + frame.pose[:3, 3])[0]
    assert len(local) > 3000 and np.median(distances / local[:, 2]) * frame.intrinsics[0, 0] < 0.7
