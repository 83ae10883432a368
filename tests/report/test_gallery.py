import numpy as np
from PIL import Image

from streetform.report.gallery import write_gallery


def test_the_gallery_frames_right_in_green_and_wrong_in_red(tmp_path):
    picture, path = tmp_path / "case.png", tmp_path / "gallery.png"
    Image.new("RGB", (80, 92), "white").save(picture)
    write_gallery(path, iter([("a", picture, True), ("b", picture, False)]))
    with Image.open(path) as sheet:
        left, right = np.array_split(np.asarray(sheet, int), 2, axis=1)
    assert (left[..., 1] - left[..., 0]).mean() > 5
    assert (right[..., 0] - right[..., 1]).mean() > 5


def test_a_large_gallery_is_bounded(tmp_path):
    picture, path = tmp_path / "case.png", tmp_path / "gallery.png"
    Image.new("RGB", (8, 9)).save(picture)
    write_gallery(path, ((str(index), picture, True) for index in range(1000)))
    with Image.open(path) as sheet:
        assert max(sheet.size) < 4300
