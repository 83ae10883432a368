import numpy as np
import pytest
from PIL import Image

import streetform as sf

COLORS = np.array([(90, 150, 230), (200, 60, 40), (40, 160, 60)], np.uint8)  # sky, wall, hedge
CLASSES = sf.ClassSet(
    classes=[{"name": "wall", "ids": [1]}, {"name": "hedge", "ids": [2]}], sky=[0]
)


def picture(seed):
    ids = np.random.default_rng(seed).integers(0, 3, (3, 4)).repeat(32, 0).repeat(32, 1)
    return COLORS[ids], ids


@pytest.fixture(scope="module")
def classifier():
    return sf.learn_classifier(*zip(*map(picture, range(12)), strict=True), classes=CLASSES)


def test_scans_take_the_class_of_their_pixel(tmp_path, classifier):
    image, ids = picture(20)
    rows, columns = (32 * index.ravel() + 16 for index in np.indices((3, 4)))
    ahead = np.column_stack([np.full(12, 10), (64 - columns) / 10, (48 - rows) / 10, np.zeros(12)])
    for folder in ("velodyne", "image_2", "labels"):
        (tmp_path / folder).mkdir()
    np.vstack([ahead, -ahead]).astype(np.float32).tofile(tmp_path / "velodyne" / "0.bin")
    Image.fromarray(image).save(tmp_path / "image_2" / "0.png")
    (tmp_path / "calib.txt").write_text(
        "P2: 100 0 64 0 0 100 48 0 0 0 1 0\nTr: 0 -1 0 0 0 0 -1 0 1 0 0 0"
    )
    (tmp_path / "poses.txt").write_text("1 0 0 0 0 1 0 0 0 0 1 0")
    (scan,) = sf.read_frames(tmp_path, classifier=classifier)
    labels, truth = scan.rays(CLASSES).labels[:, 0], ids[rows, columns]
    assert (labels[:12] == truth)[truth > 0].all()
    assert labels[:12].max() <= 2, "a return is never sky"
    assert not labels[12:].any()


def test_only_pixels_without_depth_are_sky(tmp_path, classifier):
    image, ids = picture(21)
    depth = np.where(np.arange(128) < 64, 0, np.full((96, 1), 2000)).astype(np.uint16)
    Image.fromarray(depth).save(tmp_path / "frame-0.depth.png")
    np.savetxt(tmp_path / "frame-0.pose.txt", np.eye(4))
    np.savetxt(tmp_path / "camera-intrinsics.txt", [[100, 0, 64], [0, 100, 48], [0, 0, 1]])
    with pytest.raises(sf.InputError, match="no colour image"):
        list(sf.read_frames(tmp_path, classifier=classifier))
    Image.fromarray(image).save(tmp_path / "frame-0.color.png")
    (frame,) = sf.read_frames(tmp_path, classifier=classifier)
    sky = frame.rays(CLASSES).labels[:, 0].reshape(96, 128) == 255
    assert (ids[:, 64:] == 0).any()
    assert not sky[:, 68:].any()
    assert sky[:, :60][ids[:, :60] == 0].mean() > 0.8
