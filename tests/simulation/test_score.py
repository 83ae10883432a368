import numpy as np
import pytest

from streetform.errors import InputError
from streetform.simulation.drive import simulate_drive
from streetform.simulation.roadside import BUILDING, GRADE, GROUND
from streetform.simulation.scene import transform
from streetform.simulation.score import score_mesh
from streetform.volume.reconstruct import reconstruct

DRIVE = simulate_drive(10, beams=16)


def sheet(half_width, lift=0.0):
    """A mesh parallel to the ground that overhangs both ends of the drive."""
    x, y = np.meshgrid(np.linspace(-1, 11, 25), np.linspace(-half_width, half_width, 45))
    street = np.stack([x, y, GRADE * x + lift], axis=-1).reshape(-1, 3)
    index = np.arange(x.size).reshape(x.shape)
    a, b, c, d = index[:-1, :-1], index[:-1, 1:], index[1:, 1:], index[1:, :-1]
    faces = np.stack([a, b, c, a, c, d], axis=-1).reshape(-1, 3)
    return transform(DRIVE.scene.world_from_street, street), faces, np.full(x.size, GROUND)


@pytest.mark.parametrize(("lift", "precision"), [(0.09, 1), (-0.09, 1), (0.11, 0), (-0.11, 0)])
def test_the_tolerance_is_ten_centimetres(lift, precision):
    scores = score_mesh(DRIVE, *sheet(2, lift))
    assert scores["precision"] == pytest.approx(precision)
    assert (scores["recall"] > 0) == (scores["f_score"] > 0) == precision


def test_recall_grows_with_the_area_covered():
    narrow, wide = (score_mesh(DRIVE, *sheet(width))["recall"] for width in (1.4, 2.9))
    assert wide / narrow == pytest.approx(2, rel=0.15)


def test_a_whole_ground_plane_completes_the_ground_but_is_wrong_inside_solids():
    scores = score_mesh(DRIVE, *sheet(11, lift=0.06))  # Between the road and the pavement.
    assert scores["ground_completed"] == 1 and 0.05 < scores["ground_unseen"] < 0.7
    assert 0.7 < scores["precision"] < 0.95 and 0.3 < scores["recall"] < 0.8


@pytest.mark.parametrize("wrong", [0, 0.25, 1])
def test_input_accuracy_is_the_share_of_right_labels(wrong):
    scores = score_mesh(simulate_drive(40, beams=4, wrong_labels=wrong), *sheet(2))
    assert scores["input_accuracy"] == pytest.approx(1 - wrong, abs=0.04)


def test_labels_are_scored_by_area():
    vertices, faces, labels = sheet(2)
    labels[DRIVE.scene.to_street(vertices)[:, 1] > 1.05] = BUILDING
    scores = score_mesh(DRIVE, vertices, faces, labels)
    assert scores["accuracy"] == pytest.approx(0.75, abs=0.02)
    assert scores["miou"] == pytest.approx(scores["accuracy"] / 2)


def test_an_empty_mesh_scores_zero_and_a_malformed_one_is_refused():
    scores = score_mesh(DRIVE, np.zeros((0, 3)), np.zeros((0, 3), int), np.zeros(0, int))
    assert scores["f_score"] == scores["miou"] == scores["ground_completed"] == 0
    vertices, faces, labels = sheet(2)
    with pytest.raises(InputError, match="labels"):
        score_mesh(DRIVE, vertices, faces, labels[1:])


def test_the_default_drive_is_reconstructed_better_than_it_was_seen():
    drive = simulate_drive()
    mesh = reconstruct(drive).mesh()
    scores = score_mesh(drive, mesh.vertices, mesh.faces, mesh.labels)
    assert scores["f_score"] > 0.9 and scores["ground_completed"] > 0.8
    assert scores["accuracy"] > 0.95 > 0.8 > scores["input_accuracy"]
