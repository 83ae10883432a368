import numpy as np
import pytest
import yaml
from PIL import Image

from streetform.errors import InputError
from streetform.io.junctions.ros_map import read_ros_map


@pytest.fixture
def read(tmp_path):
    def read(pixels, name="map.png", dtype=np.uint8, **keys):
        Image.fromarray(np.array(pixels, dtype)).save(tmp_path / name)
        keys = {"image": name, "resolution": 0.5, "origin": [0, 0, 0]} | keys
        (tmp_path / "map.yaml").write_text(yaml.safe_dump(keys))
        return read_ros_map(tmp_path / "map.yaml")

    return read


@pytest.mark.parametrize("name", ["map.png", "map.pgm"])
def test_the_top_row_has_the_largest_y(read, tmp_path, name):
    keys = {"image": str(tmp_path / name), "resolution": "5e-2", "origin": [4e5, 5e6, np.pi / 2]}
    grid = read([[0, 205], [254, 254]], name, **keys)
    assert grid.cells.tolist() == [[0, 0], [1, -1]]
    assert (grid.resolution, grid.origin, grid.yaw_deg) == (0.05, (4e5, 5e6), 90)


@pytest.mark.parametrize(
    ("row", "keys", "states"),
    [
        ([0, 128, 255], {"negate": 1}, [0, -1, 1]),
        ([100, 150, 170], {"occupied_thresh": 0.5, "free_thresh": 0.4}, [1, -1, 0]),
        ([0, 205, 254], {"free_thresh": 0.25}, [1, -1, 0]),
        ([0, 205, 230], {"free_thresh": 0.25}, [1, 0, 0]),
        ([0, 128, 255], {"mode": "scale"}, [1, -1, 0]),
        ([0, 1, 50, 100, 255], {"mode": "raw"}, [0, 0, -1, 1, -1]),
        ([[0, 255, 0], [255, 0, 255], [255, 255, 150]], {}, [1, -1, 0]),
        ([[0, 0, 0, 255], [0, 0, 0, 0], [205, 205, 205, 255]], {}, [1, -1, -1]),
        ([[255, 255], [255, 100]], {"mode": "scale"}, [0, -1]),
        ([300, 30000, 65535], {"dtype": np.uint16}, [1, -1, 0]),
    ],
)
def test_pixels_become_states(read, row, keys, states):
    assert read([row], **keys).cells.tolist() == [states]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"resolution": None}, "lacks resolution"),
        ({"resolution": "0,5"}, "'0,5'"),
        ({"resolution": -1}, "positive"),
        ({"origin": [0, 0]}, "x, y, yaw"),
        ({"mode": "binary"}, "'binary'"),
        ({"negate": 2}, "negate"),
        ({"free_thresh": 0.9}, "free_thresh"),
        ({"image": "map.gone"}, "cannot be read as an image"),
    ],
)
def test_a_bad_map_is_refused(read, keys, message):
    with pytest.raises(InputError, match=rf"map\..*{message}"):
        read([[0]], **keys)


@pytest.mark.parametrize(("size", "message"), [("9 9", "cannot be read"), ("9000 9000", "crop")])
def test_a_truncated_or_huge_image_is_refused(read, tmp_path, size, message):
    (tmp_path / "bad.pgm").write_text(f"P5 {size} 255 abc")
    with pytest.raises(InputError, match=message):
        read([[0]], image="bad.pgm")
