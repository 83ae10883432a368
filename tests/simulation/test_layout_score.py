import numpy as np
import pytest

from streetform.junction.layout import Layout
from streetform.simulation.layout_score import score_layout

TRUTH = Layout(np.zeros(2), np.array([2.0, 90, 180]), np.full(3, 7.0), frozenset({(0, 1), (2, 0)}))


def test_arms_are_paired_across_zero_degrees():
    layout = Layout(
        np.array([3.0, 4]), np.array([91.0, 181, 358]), np.array([7.0, 7, 10]), frozenset({(2, 0)})
    )
    score = score_layout(layout, TRUTH)
    assert (score.center_error, score.heading_error, score.width_error) == pytest.approx((5, 2, 1))
    assert (score.turns_found, score.true_turns, score.false_turns) == (1, 2, 0)


def test_turns_at_an_extra_arm_and_reversed_turns_are_false():
    driven = frozenset({(0, 1), (0, 2), (3, 0)})
    score = score_layout(Layout(np.zeros(2), np.arange(4) * 90.0, np.full(4, 7.0), driven), TRUTH)
    assert (score.arms, score.true_arms, score.turns_found, score.false_turns) == (4, 3, 1, 2)
