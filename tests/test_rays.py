import math
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from streetform.classes import ClassSet, load_classes
from streetform.frames import LidarScan
from streetform.rays import MOVING, SKY

URBAN = load_classes("urban")
# The ids 0 to 9; 9 is unknown.
MIXED = ClassSet(
    classes=[{"name": str(ids), "ids": ids} for ids in ([3, 0], [1], [5], [6], [8])],
    sky=[2],
    moving=[4],
    ignored=[7],
)


def rays(classes, **evidence):
    (values,) = evidence.values()
    return LidarScan(np.ones((len(values), 3)), np.eye(4), **evidence).rays(classes)


def votes(result, row=0):
    pairs = zip(result.labels[row].tolist(), result.support[row].tolist(), strict=True)
    return {label: support for label, support in pairs if label}


def expected_votes(p):
    mass = Counter()
    for label, value in zip([1, 2, SKY, 1, MOVING, 3, 4, 0, 5, 0], p, strict=True):
        mass[label] += value
    best, most = mass.most_common(1)[0]
    if best in (0, SKY, MOVING):
        return {best: 1} if best else {}
    support = Counter(
        {label: 1 - min(math.log(most / mass[label]), 3) / 3 for label in range(1, 6)}
    )
    *kept, (_, floor) = support.most_common(4)
    return {label: value - floor for label, value in kept if value > floor}


@settings(derandomize=True, deadline=None, max_examples=20)
@given(seed=st.integers(0, 2**32), spread=st.floats(0.3, 8), shift=st.floats(-200, 200))
def test_scores_follow_the_formula(seed, spread, shift):
    logits = np.random.default_rng(seed).normal(0, spread, (30, 10))
    p = np.exp(logits) / np.exp(logits).sum(axis=1, keepdims=True)
    for result in (rays(MIXED, probabilities=p), rays(MIXED, logits=logits + shift)):
        for row in range(len(p)):
            assert votes(result, row) == pytest.approx(expected_votes(p[row]), abs=1e-4)
        assert result.unknown.get(9, 0) == (p.argmax(axis=1) == 9).sum()


def test_one_hot_scores_equal_ids_for_the_largest_class_set():
    classes = ClassSet(classes=[{"name": str(id_), "ids": [id_]} for id_ in range(63)])
    ids = np.arange(20_000) % 63
    result = rays(classes, probabilities=np.eye(63, dtype=np.float16)[ids])
    np.testing.assert_array_equal(result.labels, np.outer(ids + 1, [1, 0, 0]))
    assert (result.support == [1, 0, 0]).all()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("solids", [2, 3, 4])
def test_a_flat_distribution_is_no_evidence(solids):
    classes = ClassSet(classes=URBAN.classes[:solids], sky=[0])
    ones = np.ones((1, solids + 1))
    for evidence in (
        {"probabilities": ones},
        {"probabilities": 0 * ones},
        {"logits": -np.inf * ones},
    ):
        result = rays(classes, **evidence)
        assert not result.labels.any() and not result.support.any()


def test_ids_are_merged_and_unknown_ones_counted():
    ids = np.array([10, 13, 20, 60, 40, 252, 99, 7, 7])
    result = rays(load_classes("semantickitti"), labels=ids)
    assert result.labels.ravel().tolist() == [1, 5, 5, 9, 9, MOVING, 0, 0, 0]
    assert (result.support, result.unknown) == (None, {7: 2})


def test_negative_and_large_ids():
    classes = ClassSet(
        classes=[{"name": "a", "ids": [70_000]}, {"name": "b", "ids": [1]}], ignored=[-100]
    )
    result = rays(classes, labels=np.array([70_000, 1, -100, -1, 2**40]))
    assert result.labels.ravel().tolist() == [1, 2, 0, 0, 0]
    assert result.unknown == {-1: 1, 2**40: 1}


def test_a_single_class_ignores_labels_unless_it_has_roles():
    plain = load_classes("free-solid")
    result = rays(plain, labels=np.arange(3))
    assert not result.labels.any() and not result.unknown
    with_sky = ClassSet(classes=plain.classes, sky=[0])
    assert rays(with_sky, labels=np.arange(3)).labels.ravel().tolist() == [SKY, 1, 0]
