import base64
import io
import re

import numpy as np
from PIL import Image
from scipy.ndimage import binary_fill_holes

import streetform as sf
from scenes import depth_frames
from streetform.report.page import write_report


def test_whole_ground_is_drawn_without_holes(tmp_path):
    model = sf.reconstruct(depth_frames()[::2], classes="urban")
    write_report(tmp_path / "report.html", model, model.mesh())
    data = re.search(r"base64,([\w+/=]+)", (tmp_path / "report.html").read_text())[1]
    drawn = (np.asarray(Image.open(io.BytesIO(base64.b64decode(data))))[..., :3] < 255).any(axis=2)
    assert drawn.mean() > 0.5
    assert np.array_equal(binary_fill_holes(drawn), drawn)
