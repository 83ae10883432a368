import re
from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import streetform as sf
from small_streets import CORRIDOR, ROAD, bend, car, drive, line, pose, reposed, see, street

SENSORS = ["camera", "lidar"]
OPENGL = np.diag([1.0, -1, -1, 1])


def misread_quaternion(shift):
    def change(matrix):
        rolled = np.roll(Rotation.from_matrix(matrix[:3, :3]).as_quat(), shift)
        return np.column_stack([Rotation.from_quat(rolled).as_matrix(), matrix[:3, 3]])

    return change


def stretched(factor):
    return lambda matrix: matrix[:3] * (1, 1, 1, factor)


@pytest.mark.parametrize(
    ("sensor", "change", "fix"),
    [
        ("camera", np.linalg.inv, "poses: invert them$"),
        ("lidar", np.linalg.inv, "poses: invert them$"),
        ("camera", lambda matrix: matrix @ OPENGL, "poses: negate .* axes.$"),
        ("camera", lambda matrix: np.linalg.inv(matrix @ OPENGL), "invert them, then negate"),
        ("camera", misread_quaternion(1), "as w, x, y, z$"),
        ("lidar", misread_quaternion(-1), "as x, y, z, w$"),
        ("camera", stretched(1000), "divide the positions in the poses by 1000"),
        ("lidar", stretched(0.01), "divide the points by 100,"),
    ],
)
def test_a_wrong_convention_or_unit_is_named(sensor, change, fix):
    frames = reposed(drive(sensor), change)
    (problem,) = sf.check(frames).problems
    with pytest.raises(sf.InputError, match=r"clearly better.*--no-check") as refusal:
        sf.reconstruct(iter(frames))
    assert problem.fix in str(refusal.value)
    assert re.search(fix, problem.fix)


def test_inverse_poses_are_found_on_a_straight_drive_and_at_map_coordinates():
    far = reposed(drive("lidar"), lambda matrix: pose((456_000, 5_428_000, 120)) @ matrix)
    for frames in (drive("lidar", places=line(10)), far):
        assert not sf.check(frames).problems
        assert "invert" in sf.check(reposed(frames, np.linalg.inv)).problems[0].fix


def test_without_the_check_poses_are_used_as_given():
    frames = reposed(drive("lidar"), np.linalg.inv)
    path = sf.reconstruct(frames, 1.0, check=False).motion.path[:, 1:]
    assert path == pytest.approx(np.array([frame.pose[:3, 3] for frame in frames]))


def in_traffic(sensor, speed):
    lanes = [(6, 0), (-6, 0), (1, 2.5), (6, 2.5), (0, -2.5), (5, -2.5)]
    return [
        see(sensor, [*street(), *(car(x + speed * i, y) for x, y in lanes)], place)
        for i, place in enumerate(line())
    ]


def circle(radius, facing):
    turns = np.linspace(0, 2 * np.pi, 5, endpoint=False)
    return [
        pose((radius * np.cos(a), radius * np.sin(a), 1.7), (np.degrees(a) + facing, 10, 0))
        for a in turns
    ]


GOOD = {
    "bend": drive,
    "straight": lambda sensor: drive(sensor, places=line()),
    "one frame": lambda sensor: drive(sensor, places=bend(1)),
    "static": lambda sensor: drive(sensor, places=bend(1) * 5, noise=0.02),
    "corridor": lambda sensor: drive(sensor, CORRIDOR, line()),
    "plane": lambda sensor: drive(sensor, [ROAD]),
    "apart": lambda sensor: drive(sensor, CORRIDOR, [pose((90 * i, 0, 1.7)) for i in range(5)]),
    "apart on a circle": lambda sensor: drive(sensor, [ROAD], circle(200, 90)),
    "looking outward": lambda sensor: drive(sensor, places=circle(1, 0)),
    "one frame copied": lambda sensor: [
        reposed(drive(sensor, places=line(1)), lambda matrix, by=by: by @ matrix)[0]
        for by in line()
    ],
    "noisy": lambda sensor: drive(sensor, noise=0.1),
    "traffic keeps pace": lambda sensor: in_traffic(sensor, 1),
    "traffic overtakes": lambda sensor: in_traffic(sensor, 1.7),
    "oncoming traffic": lambda sensor: in_traffic(sensor, -0.3),
}


@pytest.mark.parametrize("sensor", SENSORS)
@pytest.mark.parametrize("case", GOOD)
def test_good_data_passes(case, sensor):
    assert sf.check(GOOD[case](sensor)).problems == ()


def test_one_pose_far_off_and_one_far_pixel_pass():
    frames = drive("camera")
    frames[1].depth[30, 40] = 1e7
    frames[2] = replace(frames[2], world_from_camera=pose((1e5, 0, 0)) @ frames[2].pose)
    result = sf.check(frames)
    assert not result.problems
    assert result.memory < 2 * sf.check(drive("camera")).memory


def test_a_long_wait_does_not_hide_the_motion():
    frames = reposed(drive("lidar", places=bend(8)), np.linalg.inv)
    assert sf.check([frames[0]] * 60 + frames).problems


@pytest.mark.parametrize(
    "name", ["semantickitti/sequences/00", "semantickitti/sequences/07", "7scenes"]
)
def test_real_data_passes_and_fails_when_inverted(shared_data, name):
    source = sf.read_frames(shared_data / name)
    assert not sf.check(source).problems
    frames = reposed([load() for load in source.loaders[:10]], np.linalg.inv)
    assert "invert" in sf.check(frames, classes=source.classes).problems[0].fix
