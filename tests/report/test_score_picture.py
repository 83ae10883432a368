import numpy as np
from PIL import Image

import streetform as sf
from streetform.report.score_picture import AGAINST, FOR, draw_scores, score_colors


def test_blue_is_for_and_orange_against_and_larger_is_stronger():
    red, _, blue = score_colors(np.array([-np.inf, -1, 0, 1, 3])).astype(int).T
    assert (np.diff(blue - red) > 0).all()
    assert red[2] == blue[2] == 255


def test_each_class_has_a_panel(tmp_path):
    logits = np.broadcast_to([9.0, -9.0, -9.0], (6, 8, 3))
    image, labels = np.zeros((60, 80, 3), np.uint8), np.zeros((60, 80), np.uint8)
    draw_scores(tmp_path / "a.png", image, labels, logits, (0, 1, 2), sf.load_classes("urban"))
    areas = {color: count for count, color in Image.open(tmp_path / "a.png").getcolors(9999)}
    assert areas[AGAINST] == 2 * areas[FOR] > 0
