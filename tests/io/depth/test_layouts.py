import json
import pickle
import shutil

import numpy as np
import pytest

import streetform as sf
from depth_room import (
    FLIP,
    SHAPE,
    WALLS,
    K,
    off_walls,
    photo,
    pinhole_rays,
    pose,
    render,
    right_labels,
    save,
    world_points,
    write_nice_slam,
    write_scannet,
    write_transforms,
    write_tum,
)
from streetform.errors import InputError
from streetform.io.readers import read_frames

MM = 1e-3


def test_scannet_is_read_in_numeric_order_with_a_4x4_matrix(tmp_path):
    """Files numbered 1, 10, 2 come in numeric order, and loaders survive pickling."""
    source = read_frames(write_scannet(tmp_path))
    np.testing.assert_allclose(source.poses, [pose(1), pose(2), pose(10)], atol=1e-6)
    assert off_walls(load() for load in pickle.loads(pickle.dumps(source.loaders))) < MM
    assert source.classes == sf.load_classes("free-solid") and source.up is None


@pytest.mark.parametrize(("shrink", "baseline"), [(1, 0), (3, 0), (1, 0.2)])
def test_scannet_labels_have_their_own_camera(tmp_path, shrink, baseline):
    """Labels with other intrinsics and resolution land on their walls; the rest has no class."""
    write_scannet(tmp_path, [1])
    own, offset = np.array([[150, 0, 76.5], [0, 150, 62], [0, 0, 1.0]]), np.eye(4)
    offset[0, 3] = baseline
    ids = render(pose(1) @ np.linalg.inv(offset), pinhole_rays(own, (120, 159)))[1]
    save(tmp_path / "color/1.jpg", photo(ids))
    middle = slice(shrink // 2, None, shrink)
    save(tmp_path / "label-filt/1.png", ids[middle, middle].astype(np.uint16))
    assert right_labels(*read_frames(tmp_path)) < 0.97
    save(tmp_path / "intrinsic/intrinsic_color.txt", own)
    save(tmp_path / "intrinsic/extrinsic_depth.txt", offset)
    (frame,) = read_frames(tmp_path)
    assert right_labels(frame) > (0.98 if baseline or shrink > 1 else 0.995)
    rays = frame.rays(WALLS)
    assert rays.labels[0, 0] == 0 and not rays.unknown
    assert (np.round(rays.colors[:, 0] / 40) == rays.labels[:, 0]).mean() > 0.97


def test_infinite_poses_are_skipped_and_counted(tmp_path):
    """Frames with ScanNet's -inf poses are summarised once; none left is an error."""
    write_scannet(tmp_path)
    save(tmp_path / "pose/2.txt", np.full((4, 4), -np.inf))
    summary = sf.reconstruct(read_frames(tmp_path), voxel_size=0.25, up="z").summary
    assert (summary.frames, summary.skipped_frames, len(summary.notes())) == (2, 1, 1)
    for number in (1, 10):
        shutil.copy(tmp_path / "pose/2.txt", tmp_path / f"pose/{number}.txt")
    with pytest.raises(InputError, match="none of the 3 poses is finite"):
        read_frames(tmp_path)


def test_intrinsics_per_frame(tmp_path):
    """Each frame may have its own matrix, in ScanNet's and in 7-Scenes' layout."""
    for number in (0, 1):
        own = K + np.diag([20.0 * number, 10.0 * number, 0])
        depth = render(pose(number), pinhole_rays(own))[0]
        for name, array in (("depth", depth), ("pose", pose(number)), ("intrinsics", own)):
            suffix = ".npy" if name == "depth" else ".txt"
            save(tmp_path / f"a/{name}/{number}{suffix}", array)
            save(tmp_path / f"b/frame-{number}.{name}{suffix}", array)
    assert off_walls([*read_frames(tmp_path / "a"), *read_frames(tmp_path / "b")]) < 1e-5


def test_scannet_mismatches_are_named(tmp_path):
    """A missing pose shows both counts; shrunken depth with the old matrix is refused."""
    write_scannet(tmp_path)
    save(tmp_path / "depth/1.png", render(pose(1))[0][::2, ::2], 1000)
    with pytest.raises(InputError, match=r"1\.png: has 32 by 24 pixels.*--intrinsics"):
        list(read_frames(tmp_path))
    (tmp_path / "pose/2.txt").unlink()
    with pytest.raises(InputError, match=r"2 poses for 3 depth images, and none for .*2\.png"):
        read_frames(tmp_path)


def test_conventions_extrinsics_and_scale(tmp_path):
    """Inverted OpenGL poses of a rig, in other units, are right once each is named."""
    mount, scale = pose(4), np.ones((4, 4))
    scale[:3, 3] = 0.5
    write_scannet(tmp_path)
    save(tmp_path / "mount.txt", mount)
    for number in (1, 2, 10):
        rig = pose(number) @ np.linalg.inv(mount)
        save(tmp_path / f"pose/{number}.txt", np.linalg.inv(rig @ FLIP * scale))
    options = {"extrinsics": tmp_path / "mount.txt", "scale": 2, "depth_scale": 2000}
    assert off_walls(read_frames(tmp_path, **options)) > 0.1
    source = read_frames(tmp_path, pose_convention="opengl,sensor-from-world", **options)
    assert off_walls(source) < MM and source.convention.inverted


def test_tum_interpolates_between_clocks(tmp_path):
    """Poses are interpolated within the gap and never extrapolated, and drops are counted."""
    freiburg = np.array([[52.09, 0, 32.06], [0, 52.1, 24.52], [0, 0, 1]])  # a tenth of the size
    folder = write_tum(tmp_path / "rgbd_dataset_freiburg2_xyz", freiburg)
    source = read_frames(folder, max_gap=1)
    assert len(source) == 3 and off_walls(source) < MM and source.up == "z"
    assert len(source.notes) == 1 and "2 of 5" in source.notes[0]
    frame = source.loaders[1]()
    assert frame.time == 1305031101.5
    np.testing.assert_array_equal(frame.colors, photo(render(pose(1.5), pinhole_rays(freiburg))[1]))
    with pytest.raises(InputError, match=r"no depth image a pose.*--max-gap is 0\.25"):
        read_frames(folder)
    with pytest.raises(InputError, match="--intrinsics"):
        read_frames(folder.rename(tmp_path / "mine"), max_gap=1)


@pytest.mark.parametrize(
    "change",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: "Stamp,File\n" + text.replace("0 d", "0,d"),
        lambda text: text.replace(".", ",").replace("0 d", "0;d").replace(",png", ".png"),
        lambda text: "\n".join(reversed(text.replace("/", "\\").split("\n"))),
    ],
)
def test_tum_lists_as_people_save_them(tmp_path, change):
    """A BOM, CRLF, a title, semicolons, decimal commas and another order change nothing."""
    write_tum(tmp_path)
    (tmp_path / "camera-intrinsics.txt").write_text("50 52 32.5 22.5")
    for file in (tmp_path / "depth").iterdir():
        shutil.copy(file, file.with_stem(file.stem.replace(".", ",")))
    listing = tmp_path / "depth.txt"
    listing.write_text(change(listing.read_text()), encoding="utf-8")
    source = read_frames(tmp_path, max_gap=1)
    assert len(source) == 3 and off_walls(source) < MM and source.up is None


def test_replica_pairs_frames_with_rows(tmp_path):
    """A pose file may be longer than the frames; a shorter one is an error with both counts."""
    folder = write_nice_slam(tmp_path / "room0")
    assert off_walls(read_frames(folder)) < MM
    (folder / "results/depth000001.png").unlink()
    source = read_frames(folder)
    assert len(source) == 2 and off_walls(source) < MM and all(f.colors.any() for f in source)
    save(folder / "traj.txt", [pose(0).ravel()])
    with pytest.raises(InputError, match="has 1 poses, but there are 2 depth images"):
        read_frames(folder)


def test_semantic_nerf(tmp_path):
    """Its camera is 90 degrees wide, and the pictures beside its labels are not labels."""
    rays = pinhole_rays(np.array([[32, 0, 31.5], [0, 32, 23.5], [0, 0, 1]]))
    for number in range(11):
        depth, ids = render(pose(number), rays)
        save(tmp_path / f"depth/depth_{number}.png", depth, 1000)
        save(tmp_path / f"semantic_class/semantic_class_{number}.png", ids)
        save(tmp_path / f"semantic_class/vis_sem_class_{number}.png", photo(ids))
    save(tmp_path / "traj_w_c.txt", [pose(number).ravel() for number in range(11)])
    source = read_frames(tmp_path)
    assert off_walls(source) < MM and min(map(right_labels, source)) > 0.995
    assert source.classes is None and "90 degrees" in source.notes[0]


def test_transforms_have_opengl_axes_and_half_pixels(tmp_path):
    """A frame's own intrinsics win, and frames without depth are counted."""
    content = write_transforms(tmp_path)
    assert off_walls(read_frames(tmp_path / "transforms.json")) < MM
    assert off_walls(read_frames(tmp_path, pose_convention="opencv")) > 0.1
    frames = [entry | {"fl_x": 100} for entry in content["frames"]]
    del frames[0]["depth_file_path"]
    write_transforms(tmp_path, fl_x=70, frames=frames)
    source = read_frames(tmp_path)
    assert off_walls(source) < MM and min(map(right_labels, source)) > 0.995
    assert source.notes == ("left out 1 of 3 frames that name no depth image",)
    write_transforms(tmp_path, frames=frames[:1])
    with pytest.raises(InputError, match="none of its 1 frames has a depth_file_path"):
        read_frames(tmp_path)


def test_instant_ngp_keys(tmp_path):
    """A field of view stands for the intrinsics; `scale` only sizes instant-ngp's own cube."""
    rays = pinhole_rays(np.array([[32, 0, 31.5], [0, 32, 23.5], [0, 0, 1]]))
    keys = dict.fromkeys(["w", "h", "fl_x", "fl_y", "cx", "cy"])
    keys |= {"camera_angle_x": np.pi / 2, "integer_depth_scale": 2e-4, "scale": 0.33}
    content = write_transforms(tmp_path, rays, **keys)
    (tmp_path / "transforms.json").write_text(json.dumps(content).replace("h_file_", "h_"))
    for number in range(3):
        save(tmp_path / f"depths/{number}.png", render(pose(number), rays)[0], 5000)
    assert off_walls(read_frames(tmp_path)) < MM


def test_transforms_distortion_and_masks(tmp_path):
    """OpenCV's distortion is undone, masked pixels say nothing, and a fisheye is refused."""
    cv2 = pytest.importorskip("cv2")
    lens = {"k1": -0.25, "k2": 0.1, "p1": 0.02, "p2": -0.03, "k3": 0.01}
    pixels = np.indices(SHAPE)[::-1].reshape(2, -1).T.astype(float)
    flat = cv2.undistortPoints(pixels[:, None], K, np.array([*lens.values()])).reshape(*SHAPE, 2)
    rays = np.dstack([flat, np.ones(SHAPE)])
    write_transforms(tmp_path, rays)
    assert off_walls(read_frames(tmp_path)) > 0.15
    frames = write_transforms(tmp_path, rays, **lens)["frames"]
    source = read_frames(tmp_path)
    assert off_walls(source) < 0.05 and min(map(right_labels, source)) > 0.98

    save(tmp_path / "mask.png", np.array([[0, 255, 255, 255]] * 3, np.uint8))
    write_transforms(tmp_path, frames=[frames[0] | {"mask_path": "mask.png"}])
    (frame,) = read_frames(tmp_path)
    assert frame.depth[:, 16:].all() and not frame.depth[:, :16].any()
    assert not frame.rays(WALLS).labels.reshape(SHAPE)[:, :16].any()
    write_transforms(tmp_path, camera_model="OPENCV_FISHEYE")
    with pytest.raises(InputError, match="OPENCV_FISHEYE is not supported"):
        read_frames(tmp_path)


def test_tum_images_give_the_points_that_open3d_finds(tmp_path):
    """Open3D writes the depth image, and back-projects it by its own reading of the format."""
    o3d = pytest.importorskip("open3d", exc_type=ImportError)
    write_tum(tmp_path)
    save(tmp_path / "camera-intrinsics.txt", K)
    load = read_frames(tmp_path, max_gap=1).loaders[0]
    units = (5000 * render(pose(0.25))[0]).astype(np.uint16)
    o3d.io.write_image(str(load.depth), o3d.geometry.Image(units))
    images = [o3d.io.read_image(str(path)) for path in (load.colors, load.depth)]
    cloud = o3d.geometry.PointCloud.create_from_rgbd_image(
        o3d.geometry.RGBDImage.create_from_tum_format(*images),
        o3d.camera.PinholeCameraIntrinsic(64, 48, K),
        np.linalg.inv(pose(0.25)),
    )
    np.testing.assert_allclose(world_points(load())[0], np.asarray(cloud.points), atol=1e-4)
