import numpy as np
import pytest
from scipy.spatial.transform import Rotation, Slerp

from streetform import InputError
from streetform.io.poses.conventions import Convention
from streetform.io.poses.trajectory import read_trajectory

TIMES = 1.7e9 + np.array([0, 0.125, 0.25, 1.25, 1.375])
TURNS = Rotation.from_rotvec(np.random.default_rng(0).normal(size=(5, 3)))
PLACES = np.random.default_rng(1).normal(size=(5, 3))
ROWS = np.column_stack([TIMES, PLACES, TURNS.as_quat()])
POSES = np.tile(np.eye(4), (5, 1, 1))
POSES[:, :3, :3], POSES[:, :3, 3] = TURNS.as_matrix(), PLACES


def read(tmp_path, rows, **convention):
    np.savetxt(tmp_path / "poses.txt", rows, header="a comment")
    return read_trajectory(tmp_path / "poses.txt", Convention(**convention))


@pytest.mark.parametrize("width", [12, 16])
def test_kitti_rows(tmp_path, width):
    trajectory = read(tmp_path, np.linalg.inv(POSES).reshape(5, 16)[:, :width], inverted=True)
    np.testing.assert_allclose(trajectory.poses, POSES, atol=1e-12)
    with pytest.raises(InputError, match="no time stamps"):
        trajectory.at([0], 1)


@pytest.mark.parametrize("unit", [1, 1e3, 1e6, 1e9])
def test_unsorted_and_repeated_stamps_interpolate_like_scipy(tmp_path, unit):
    rows = (ROWS * [unit, *[1] * 7])[[3, 1, 0, 1, 4, 2]][:, [0, 1, 2, 3, 7, 4, 5, 6]]
    times = TIMES[0] + np.array([0, 0.03, 0.2, 0.25, 1.25, 1.3, 1.375])
    poses = read(tmp_path, rows, scalar_first=True).at(times, 0.25)
    np.testing.assert_allclose(poses[:, :3, :3], Slerp(TIMES, TURNS)(times).as_matrix(), atol=1e-4)
    np.testing.assert_allclose(poses[:, 0, 3], np.interp(times, TIMES, PLACES[:, 0]), atol=1e-4)


def test_nothing_is_extrapolated_or_bridged(tmp_path):
    trajectory, times = read(tmp_path, ROWS), TIMES[0] + np.array([-0.01, 0.7, 1.38])
    assert np.isnan(trajectory.at(times, 0.25)).all()
    assert np.isfinite(trajectory.at(times, 1.0)[:, 0, 0]).tolist() == [False, True, False]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (ROWS[:, :7], "has 7 numbers, not 12 or 16 or 8"),
        (ROWS[:, [0, 4, 5, 6, 7, 1, 2, 3]], "quaternion of pose 1 has length"),
        (ROWS * [0, *[1] * 7], "more digits"),
        (POSES[:, :3].reshape(5, 12) * [[1], [1], [2], [1], [1]], "pose 3 is not rigid"),
        (POSES.transpose(0, 2, 1).reshape(5, 16), "transposed"),
    ],
)
def test_wrong_rows_are_named(tmp_path, rows, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, rows).at([0], 1)


@pytest.mark.parametrize(
    ("titles", "order"),
    [
        ("# timestamp tx ty tz qx qy qz qw", range(8)),
        (
            "#timestamp [ns],p_x [m],p_y [m],p_z [m],q_w [],q_x [],q_y [],q_z []",
            [0, 1, 2, 3, 7, 4, 5, 6],
        ),
        ("QW;QZ;QY;QX;Z;Y;X;Time", range(7, -1, -1)),
    ],
)
def test_titles_give_the_order_of_the_columns(tmp_path, titles, order):
    np.savetxt(tmp_path / "poses.csv", ROWS[:, order], delimiter=";", header=titles, comments="")
    trajectory = read_trajectory(tmp_path / "poses.csv", Convention())
    np.testing.assert_allclose(trajectory.poses, POSES, atol=1e-12)
    np.testing.assert_array_equal(trajectory.times, TIMES)
