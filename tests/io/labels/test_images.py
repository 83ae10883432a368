import numpy as np
import pytest
from PIL import Image

from streetform.errors import InputError
from streetform.io.images import read_colors
from streetform.io.labels.images import pair_files, read_label_image

IDS = np.array([[0, 1, 2], [2, 2, 1]], np.uint8)
PALETTE = np.array([(128, 128, 128), (200, 0, 0), (0, 90, 0)], np.uint8)
COLORS = {tuple(color): id_ for id_, color in enumerate(PALETTE.tolist())}


def indexed(ids, palette):
    image = Image.fromarray(ids)
    image.putpalette(palette.tobytes())
    return image


@pytest.mark.parametrize(
    ("image", "colors"),
    [
        (Image.fromarray(IDS), {}),
        (Image.fromarray(IDS.astype(np.uint16)), {}),
        (Image.fromarray(IDS).convert("RGB"), COLORS),
        (Image.fromarray(IDS).convert("LA"), {}),
        (indexed(IDS, PALETTE), {}),
        (indexed(2 - IDS, PALETTE[::-1]), COLORS),
        (Image.fromarray(PALETTE[IDS]), COLORS),
        (Image.fromarray(PALETTE[IDS]).convert("RGBA"), COLORS),
    ],
)
def test_labels_read_alike_however_they_were_saved(tmp_path, image, colors):
    image.save(tmp_path / "a.png")
    assert np.array_equal(read_label_image(tmp_path / "a.png", colors), IDS)


def test_black_and_transparent_pixels_are_unlabelled(tmp_path):
    pixels = np.array([[(0, 0, 0, 255), (9, 8, 7, 0), (200, 0, 0, 255)]], np.uint8)
    Image.fromarray(pixels).save(path := tmp_path / "a.png")
    assert read_label_image(path, COLORS).tolist() == [[-1, -1, 1]]
    assert read_label_image(path, COLORS | {(0, 0, 0): 5}).tolist() == [[5, -1, 1]]


def test_unknown_colours_and_jpeg_labels_are_refused(tmp_path):
    Image.fromarray(PALETTE[IDS]).save(path := tmp_path / "a.png")
    with pytest.raises(InputError, match=r"a\.png.*#005a00"):
        read_label_image(path, {(200, 0, 0): 1})
    Image.fromarray(IDS).save(path, "JPEG")
    with pytest.raises(InputError, match=r"a\.png.*JPEG"):
        read_label_image(path, {})


def test_images_come_upright_and_in_eight_bit_rgb(tmp_path):
    grey, path = IDS * 100 + 55, tmp_path / "a.png"
    exif = Image.Exif()
    exif[0x0112] = 6  # to be turned clockwise
    for image, options in [
        (Image.fromarray(grey), {}),
        (Image.fromarray(grey).convert("RGBA"), {}),
        (Image.fromarray(grey).convert("P"), {"transparency": b"\x80\x40"}),
        (Image.fromarray(grey.astype(np.uint16) * 16), {}),
        (Image.fromarray(np.rot90(grey)), {"exif": exif}),
    ]:
        image.save(path, **options)
        assert np.array_equal(read_colors(path), np.dstack([grey] * 3))


def paired(folder, images, labels):
    for part, names in (("images", images), ("labels", labels)):
        (folder / part).mkdir()
        for name in names.split():
            (folder / part / name).touch()
    pairs, unpaired = pair_files(folder / "images", folder / "labels")
    return {image.name: mask.name for image, mask in pairs}, [path.name for path in unpaired]


def test_files_pair_by_name(tmp_path):
    images = "a.JPG b.png c_leftImg8bit.png d.png ._a.JPG Thumbs.db"
    labels = "a.png b_L.png c_gtFine_labelIds.png c_gtFine_color.png"
    assert paired(tmp_path, images, labels) == (
        {"a.JPG": "a.png", "b.png": "b_L.png", "c_leftImg8bit.png": "c_gtFine_labelIds.png"},
        ["d.png", "c_gtFine_color.png"],
    )


def test_one_folder_may_hold_both(tmp_path):
    image, mask = tmp_path / "f.color.png", tmp_path / "f.label.png"
    image.touch(), mask.touch()
    assert pair_files(tmp_path, tmp_path) == ([(image, mask)], [])


@pytest.mark.parametrize(
    ("images", "labels", "message"),
    [
        ("a.png", "b.png", "no label image named like"),
        ("a.png", "", "holds no images"),
        ("a.png a.jpg", "a.png", "could label both"),
        ("a.png", "a_L.png a_mask.png", "could be its labels"),
    ],
)
def test_doubtful_pairs_are_refused(tmp_path, images, labels, message):
    with pytest.raises(InputError, match=message):
        paired(tmp_path, images, labels)
