import numpy as np
import pytest
from PIL import Image

from streetform.classes import load_classes
from streetform.errors import InputError
from streetform.io.readers import read_frames

IDS = np.array([[1, 2], [3, 255]], np.uint8)


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "seq-01"
    folder.mkdir()
    (tmp_path / "camera-intrinsics.txt").write_text("2 0 0.5\n0 3 0.5\n0 0 1\n")
    for index in (1, 2, 10):
        depth = np.array([[0, 65535], [1500, 40000]], np.uint16)
        Image.fromarray(depth).save(folder / f"frame-{index}.depth.png")
        np.savetxt(folder / f"frame-{index}.pose.txt", np.eye(4) + index * np.eye(4, k=3))
    return folder


def test_frames_come_in_numeric_order_and_in_metres(folder):
    source = read_frames(folder)
    assert source.classes == load_classes("free-solid")
    assert [frame.pose[0, 3] for frame in source] == [1, 2, 10]
    frame = next(iter(source))
    assert frame.depth.tolist() == [[0, 0], [1.5, 40]]
    assert frame.intrinsics.tolist() == [[2, 0, 0.5], [0, 3, 0.5], [0, 0, 1]]
    assert next(iter(read_frames(folder, depth_scale=5000))).depth[1, 1] == 8


def test_labels_and_colours_are_paired_by_stem(folder):
    palette = Image.fromarray(IDS)
    palette.putpalette(list(range(255, -1, -1)) * 3)
    palette.save(folder / "frame-1.label.png")
    Image.fromarray(IDS.astype(np.uint16) * 10).save(folder / "Frame-2.Label.PNG")
    Image.new("RGBA", (4, 4), (9, 8, 7, 255)).save(folder / "frame-10.color.png")
    source = read_frames(folder)
    first, second, third = source
    assert source.classes is None
    assert first.labels.tolist() == IDS.tolist()
    assert second.labels.tolist() == [[10, 20], [30, 2550]]
    assert third.labels is None and first.colors is None
    assert (third.colors == [9, 8, 7]).all()


def test_a_folder_of_links_to_some_frames(folder, tmp_path):
    subset = tmp_path / "subset"
    subset.mkdir()
    for path in folder.glob("frame-1*"):
        (subset / path.name).symlink_to(path)
    assert [frame.pose[0, 3] for frame in read_frames(subset)] == [1, 10]


@pytest.mark.parametrize(
    ("name", "mode", "image_format", "message"),
    [
        ("frame-2.label.jpg", "L", "JPEG", "not JPEG"),
        ("frame-2.label.png", "L", "JPEG", "not JPEG"),
        ("frame-2.depth.png", "L", "PNG", "16-bit"),
    ],
)
def test_images_of_the_wrong_kind_are_refused(folder, name, mode, image_format, message):
    Image.new(mode, (2, 2)).save(folder / name, image_format)
    with pytest.raises(InputError, match=f"{name}: .*{message}"):
        list(read_frames(folder))


def test_missing_and_damaged_files_are_named(folder, tmp_path):
    with pytest.raises(InputError, match="depth_scale should be greater than 0"):
        read_frames(folder, depth_scale=0)
    with pytest.raises(InputError, match="pick one sequence"):
        read_frames(tmp_path)
    depth = folder / "frame-2.depth.png"
    depth.write_bytes(depth.read_bytes()[:45])
    with pytest.raises(InputError, match=r"frame-2\.depth\.png: cannot be read"):
        list(read_frames(folder))
    (folder / "frame-10.pose.txt").unlink()
    with pytest.raises(InputError, match=r"frame-10\.pose\.txt is missing"):
        read_frames(folder)
    (tmp_path / "camera-intrinsics.txt").unlink()
    with pytest.raises(InputError, match=r"camera-intrinsics\.txt.*585 0 320"):
        read_frames(folder)


def test_the_real_kitchen(shared_data):
    source = read_frames(shared_data / "7scenes")
    frame = next(iter(source))
    assert len(source) == 100 and frame.colors.shape == (480, 640, 3)
    assert 0.5 < np.median(frame.depth) < frame.depth.max() < 5
