from types import SimpleNamespace

import numpy as np
from PIL import Image

from streetform.junction.layout import Layout
from streetform.report.layout_overlay import TURN_COLOR, paint_layout

GREY = (120, 120, 120)


def test_the_layout_lies_on_sloping_ground_and_fades_behind_what_stands_there():
    layout = Layout(np.array([30.0, 30]), np.array([0.0, 90, 180]), np.full(3, 8.0), {(2, 0)})
    lane = np.c_[np.linspace(0, 60, 9), np.full(9, 28)]
    junction = SimpleNamespace(layout=layout, lanes={(2, 0): lane})
    xy = np.random.default_rng(0).uniform(0, 60, (200, 2))
    depth = np.tile(900 - 0.1 * np.arange(600, dtype=np.float32), (600, 1))
    depth[:, 200:220] -= 20  # A wall 2 m high.

    def from_above(points):
        return (points * [10, 10, -10] + [0, 0, 900]).T

    image = Image.new("RGB", (600, 600), GREY)
    paint_layout(image, depth, from_above, np.c_[xy, 0.1 * xy[:, 0]], junction)
    assert image.getpixel((150, 280)) == image.getpixel((400, 280)) == TURN_COLOR
    assert GREY[0] < image.getpixel((210, 280))[0] < 170
    assert image.getpixel((476, 284)) == TURN_COLOR != image.getpixel((130, 284))  # The arrowhead.
    assert image.getpixel((300, 450))[0] < 100 and image.getpixel((300, 150)) == GREY
