"""Depth folders that leave out what their layout makes plain."""

import numpy as np
import pytest

from depth_room import K, off_walls, save, write_nice_slam, write_scannet, write_tum
from streetform import InputError, read_frames


def test_tum_with_its_own_or_the_kinects_matrix(tmp_path):
    write_tum(tmp_path)
    with pytest.raises(InputError, match="--intrinsics"):
        read_frames(tmp_path, max_gap=1)
    save(tmp_path / "intrinsics.txt", K)
    assert off_walls(read_frames(tmp_path, max_gap=1)) < 2e-3
    (tmp_path / "intrinsics.txt").unlink()
    (tmp_path / "rgb.txt").unlink()
    for path in (tmp_path / "depth").iterdir():
        save(path, np.ones((480, 640)), 5000)
    matrix = next(iter(read_frames(tmp_path, max_gap=1))).intrinsics
    assert matrix[:2].tolist() == [[525, 0, 319.5], [0, 525, 239.5]]


def test_replica_at_nice_slams_size_needs_no_camera_file(tmp_path):
    folder = write_nice_slam(tmp_path / "room0")
    (tmp_path / "cam_params.json").unlink()
    save(folder / "results/depth000000.png", np.ones((680, 1200)), 6553.5)
    (folder / "results/frame000000.jpg").unlink()
    matrix = next(iter(read_frames(folder))).intrinsics
    assert matrix[:2].tolist() == [[600, 0, 599.5], [0, 600, 339.5]]


def test_ids_saved_as_floats(tmp_path):
    folder = write_scannet(tmp_path / "scene")
    for path in (folder / "depth").iterdir():
        (tmp_path / "ids").mkdir(exist_ok=True)
        np.save(tmp_path / "ids" / f"{path.stem}.npy", np.full((48, 64), 40.0))
    assert np.median(next(iter(read_frames(folder, labels=tmp_path / "ids"))).labels) == 40
