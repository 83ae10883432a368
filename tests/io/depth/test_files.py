"""Depth and label files, whichever layout holds them."""

import struct
import zlib
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import streetform as sf
from depth_room import (
    WALLS,
    K,
    off_walls,
    pinhole_rays,
    pose,
    render,
    right_labels,
    save,
    write_nice_slam,
    write_scannet,
    write_transforms,
    write_tum,
)
from streetform.errors import InputError
from streetform.io.depth.pixels import read_depth, read_evidence
from streetform.io.readers import read_frames
from streetform.rays import SKY, name_of_id

DEPTH, IDS = render(pose(1))


@pytest.fixture
def folder(tmp_path):
    return write_scannet(tmp_path, [1])


@pytest.mark.parametrize(
    ("suffix", "dtype", "units", "missing"),
    [
        (".png", np.uint16, None, (0, 65535)),
        (".png", np.uint16, 5000, (0, 65535)),
        (".tiff", np.uint16, None, (0, 65535)),
        (".tiff", np.float32, None, (np.nan, np.inf)),
        (".npy", ">f8", None, (np.nan, -np.inf)),
        (".npy", np.float32, 100, (0, np.inf)),
        (".npy", np.int32, None, (0, 65535)),
    ],
)
def test_depth_units_and_missing_values(folder, suffix, dtype, units, missing):
    """Floats are metres, integers are in the layout's unit, and --depth-scale overrides both."""
    values = DEPTH * (units or (1 if np.dtype(dtype).kind == "f" else 1000))
    values[0, :2] = missing
    (folder / "depth/1.png").unlink()
    save(folder / f"depth/1{suffix}", values.astype(dtype))
    (frame,) = read_frames(folder, depth_scale=units)
    assert not frame.depth[0, :2].any()
    np.testing.assert_allclose(frame.depth[1:], DEPTH[1:], atol=1.1e-3)


def test_distance_along_the_ray(folder):
    """With the switch, a flat wall comes out flat, from files and from arrays."""
    distance = DEPTH * np.linalg.norm(pinhole_rays(), axis=-1)
    save(folder / "depth/1.png", distance, 1000)
    assert off_walls(read_frames(folder)) > 0.1
    assert off_walls(read_frames(folder, ray_depth=True)) < 1e-3
    frame = sf.DepthFrame(distance, K, pose(1), ray_depth=True)
    np.testing.assert_allclose(replace(frame, name="copy").depth, DEPTH, rtol=1e-6)


@pytest.mark.parametrize("form", ["ids", "palette", "rgb", "grey", "packed", "chances", "logits"])
def test_each_form_of_labels_gives_the_users_ids(folder, form):
    """Ids, palettes, colours, packed instances, probabilities and logits, at twice the size."""
    ids = IDS.repeat(2, 0).repeat(2, 1)
    chances = np.where(np.eye(7)[ids], 0.94, 0.01).astype(np.float32)
    array = {
        "rgb": WALLS.colors[ids],
        "grey": np.dstack([ids] * 3),
        "packed": np.where(ids % 2, ids, ids * np.uint16(1000) + 17),
        "chances": chances.astype(np.float16),
        "logits": np.log(chances) + 2,
    }.get(form, ids)
    path = folder / "label" / ("1.npy" if array.dtype.kind == "f" else "1.png")
    save(path, array)
    if form == "palette":
        image = Image.fromarray(ids)
        image.putpalette(range(100, 130))
        image.save(path)
    classes = WALLS.model_copy(update={"instance_factor": 1000 if form == "packed" else None})
    (frame,) = read_frames(folder, classes=classes)
    rays = frame.rays(classes)
    np.testing.assert_array_equal(classes.ids[rays.labels[:, 0]], IDS.ravel())
    assert not rays.unknown


def test_a_colour_table_and_unknown_values(folder):
    """Roles get colours from the table; unknown colours and packed ids are counted."""
    (folder / "set.toml").write_text(
        'sky = [0]\ninstance_factor = 1000\n[color_table]\n"#87ceeb" = 0\n'
        '[[class]]\nname = "wall"\nids = [7]\ncolor = "#102030"\n'
    )
    classes = sf.load_classes(folder / "set.toml")
    assert sf.ClassSet.model_validate(classes.model_dump(mode="json")) == classes
    colors = np.full((48, 64, 3), (16, 32, 48), np.uint8)
    colors[0], colors[1, :5] = (0x87, 0xCE, 0xEB), (255, 0, 1)
    save(folder / "label/1.png", colors)
    (frame,) = read_frames(folder, classes=classes)
    rays = frame.rays(classes)
    assert rays.labels[[0, 64, 70], 0].tolist() == [SKY, 0, 1]
    assert {name_of_id(id_): n for id_, n in rays.unknown.items()} == {"#ff0001": 5}
    assert replace(frame, labels=np.full((3, 4), 26_003)).rays(classes).unknown == {26: 12}
    with pytest.raises(InputError, match=r"1\.png: holds colours.*--classes"):
        list(read_frames(folder))
    with pytest.raises(ValueError, match="not below instance_factor"):
        sf.ClassSet(classes=[{"name": "a", "ids": [1000]}], instance_factor=1000)


def test_the_output_of_classify_is_paired_by_name(tmp_path):
    """Scores win over ids, and frames without labels are counted."""
    write_transforms(tmp_path)
    save(tmp_path / "out/view_1.png", np.zeros_like(IDS))
    save(tmp_path / "out/view_1.npy", np.where(np.eye(7)[IDS], 1, -np.inf).astype(np.float32))
    source = read_frames(tmp_path, labels=tmp_path / "out")
    first, second, _ = source
    assert first.labels is None and right_labels(second) > 0.995
    assert source.notes == ("2 of 3 frames have no labels",)
    save(tmp_path / "other/x.png", IDS)
    with pytest.raises(InputError, match="none of its 1 files is named like one of the 3 frames"):
        read_frames(tmp_path, labels=tmp_path / "other")


@pytest.mark.parametrize(
    ("name", "array", "message"),
    [
        ("label/1.jpg", IDS, "not JPEG"),
        ("label/1.png", IDS[:, :30], "aspect ratio"),
        ("label/1.npy", np.zeros((7, 48, 64)), "channels go last"),
        ("label/1.npy", np.full((48, 64, 7), 5.0), "above 1"),
        ("label/1.npy", np.full((48, 64, 7), np.nan), "NaN"),
        ("label/1.npy", np.array([{}]), "NumPy array"),
        (
            "label/1.png",
            np.random.default_rng(0).integers(256, size=(48, 64, 3), dtype="u1"),
            "photograph",
        ),
        ("depth/1.npy", np.zeros((48, 64, 3)), "depth must be"),
    ],
)
def test_unusable_files_are_refused_by_name(folder, name, array, message):
    """JPEG labels, another view, ambiguous scores and pickles."""
    save(folder / name, array)
    with pytest.raises(InputError, match=f"{name}: .*{message}"):
        list(read_frames(folder, classes=WALLS))


def test_huge_images_are_refused_from_their_headers(tmp_path):
    """None of these files holds pixels that could be decoded."""
    save(tmp_path / "a.png", DEPTH, 1000)
    png = bytearray((tmp_path / "a.png").read_bytes())
    png[16:24] = struct.pack(">II", 8000, 8000)
    png[29:33] = struct.pack(">I", zlib.crc32(png[12:29]))
    (tmp_path / "a.png").write_bytes(png)
    (tmp_path / "a.bin").write_bytes(b"8000&8000&1&")
    np.lib.format.open_memmap(tmp_path / "a.npy", "w+", np.float16, (8000, 8000))
    for name in ("a.png", "a.bin", "a.npy"):
        with pytest.raises(InputError, match="more than 32,000,000"):
            read_depth(tmp_path / name, 1, 1)


@st.composite
def damaged(draw, content):
    content = bytearray(content)
    piece = st.binary(max_size=3) | st.text('0123456789-.,e"[]{}\n ', max_size=3).map(str.encode)
    for at, new in draw(st.lists(st.tuples(st.integers(0, len(content) - 1), piece), max_size=3)):
        content[at : at + 1] = new
    return bytes(content[: draw(st.none() | st.integers(0, len(content)))])


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize(
    "name",
    [
        "tum/depth.txt",
        "nerf/transforms.json",
        "cam_params.json",
        "scan/pose/1.txt",
        "scan/intrinsic/intrinsic_depth.txt",
    ],
)
def test_garbled_text_is_read_or_refused(tmp_path, name):
    """Any failure is an InputError."""
    save(write_tum(tmp_path / "tum") / "camera-intrinsics.txt", K)
    write_transforms(tmp_path / "nerf", k1=0.01)
    write_scannet(tmp_path / "scan", [1])
    write_nice_slam(tmp_path / "room")
    folder = tmp_path / (name.split("/")[0] if "/" in name else "room")
    refusals = []

    @given(damaged((tmp_path / name).read_bytes()))
    def read(content):
        (tmp_path / name).write_bytes(content)
        try:
            list(read_frames(folder, **({"max_gap": 1} if folder.name == "tum" else {})))
        except InputError as error:
            refusals.append(str(error))

    read()
    assert refusals and all(str(tmp_path) in message for message in refusals)


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("suffix", [".bin", ".npy", ".png", ".tiff"])
def test_garbled_images_are_read_or_refused(tmp_path, suffix):
    """Any failure is an InputError, and a file that is cut in half is refused."""
    path, small = tmp_path / f"a{suffix}", np.arange(12, dtype=np.uint16).reshape(3, 4)
    if suffix == ".bin":
        path.write_bytes(b"4&3&1&" + small.astype("<f4").tobytes())
    else:
        save(path, small)
    whole = path.read_bytes()
    np.testing.assert_array_equal(read_depth(path, 1, 1), small)

    @given(damaged(whole))
    def read(content):
        path.write_bytes(content)
        for parse in (lambda: read_depth(path, 1, 1), lambda: read_evidence(path, None)):
            try:
                parse()
            except InputError as error:
                assert str(path) in str(error)

    read()
    path.write_bytes(whole[: len(whole) // 2])
    with pytest.raises(InputError):
        read_depth(path, 1, 1)
