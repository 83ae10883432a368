import numpy as np
import pytest

from streetform.perception.context import on_the_way


def test_a_line_counts_only_for_the_cells_behind_it():
    edges = np.zeros((4, 20, 30))
    edges[:, :, 24] = 1
    _, strongest, *_, paths = on_the_way(edges, np.zeros((3, 20, 30)))
    assert strongest[..., :23] == pytest.approx(0)
    assert strongest[..., 24:] == pytest.approx(1 / 3)
    assert paths[:3, :, :24] == pytest.approx(0, abs=1e-3)
    assert paths[:3, :, 25:] == pytest.approx(2, abs=1e-3)
