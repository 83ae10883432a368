"""Stereo depth and flow, on images rendered from textured planes."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import streetform as sf
from stereo_planes import BASELINE, INTRINSICS, SIZE, pair, pose, render


@pytest.fixture
def camera():
    return sf.StereoCamera(INTRINSICS, BASELINE)


def test_depth_and_a_confidence_that_falls_with_range(camera):
    (depth, confidence), truth = camera.depth(*pair(0)), render((0, 0, 0))[1]
    matched = depth > 0
    assert matched.mean() > 0.85
    assert np.quantile(abs(depth / truth - 1)[matched], 0.95) < 0.03
    assert (confidence[~matched] == 0).all()
    assert confidence[matched & (truth == 7)].mean() > 3 * confidence[truth == 14].mean() > 0


def test_blank_images_give_no_depth_and_no_flow(camera):
    blank = (np.full(SIZE, 200, np.uint8),) * 2
    assert not camera.depth(*blank)[0].any()
    assert sf.stereo_flow(camera, blank, blank, (pose(0), pose(1)), 0.1).shape == (0, 6)


def test_flow_is_that_of_the_board_alone(camera):
    flow = sf.stereo_flow(camera, pair(0), pair(0.4, 0.3), (pose(0), pose(0.4)), 0.1)
    assert len(flow) > 30
    assert np.median(flow[:, 3:], axis=0) == pytest.approx((3, 0, 0), abs=0.3)
    assert np.quantile(abs(flow[:, 2] - 7), 0.95) < 0.3


def test_the_platform_s_own_motion_is_no_flow(camera):
    images = pair(0), pair(0.4)
    assert len(sf.stereo_flow(camera, *images, (pose(0), pose(0.4)), 0.1)) == 0
    assert len(sf.stereo_flow(camera, *images, (pose(0), pose(0)), 0.1)) > 30


def test_bad_input(camera):
    with pytest.raises(sf.InputError, match="swapped"):
        sf.StereoCamera(INTRINSICS, -0.5)
    with pytest.raises(sf.InputError, match="one size"):
        camera.depth(np.zeros(SIZE, np.uint8), np.zeros((100, 480), np.uint8))
    with pytest.raises(sf.InputError, match="uint8"):
        camera.depth(np.zeros(SIZE), np.zeros(SIZE))


@pytest.fixture
def sequence(tmp_path):
    for number, side in ((2, 0), (3, 1)):
        (tmp_path / f"image_{number}").mkdir()
        for index in range(3):
            image = Image.fromarray(pair(0.4 * index, 0.3 * index)[side])
            image.save(tmp_path / f"image_{number}" / f"{index:06}.png")
    lines = [
        f"P{number}: " + " ".join(map(str, np.column_stack([INTRINSICS, (shift, 0, 0)]).ravel()))
        for number, shift in ((2, 0), (3, -400 * BASELINE))
    ]
    (tmp_path / "calib.txt").write_text("\n".join(lines))
    np.savetxt(tmp_path / "poses.txt", [pose(0.4 * index).ravel() for index in range(3)])
    return tmp_path


def test_a_sequence_without_a_lidar(sequence):
    model = sf.reconstruct(sf.read_frames(sequence, stereo=True))
    assert model.settings.up == (0, -1, 0)
    mesh = model.mesh()
    wall = mesh.vertices[mesh.observed & (mesh.vertices[:, 2] > 10)]
    assert np.median(wall[:, 2]) == pytest.approx(14, abs=0.2)
    assert np.median(model.motion.flow[:, 3:], axis=0) == pytest.approx((3, 0, 0), abs=0.3)


def test_a_classifier_labels_the_left_image(sequence):
    classifier = sf.Classifier.load(Path(__file__).parents[1] / "data" / "classifier-1.json")
    source = sf.read_frames(sequence, stereo=True, classifier=classifier)
    frame = source.loaders[0]()
    assert source.classes == classifier.classes
    scored = np.isfinite(frame.logits)
    assert scored.any() and (frame.logits == classifier.logits(frame.colors))[scored].all()


def test_faults_in_a_sequence_are_named(sequence):
    with pytest.raises(sf.InputError, match="--stereo"):
        sf.read_frames(sequence)
    (sequence / "image_3" / "000001.png").unlink()
    with pytest.raises(sf.InputError, match=r"000001\.png: has no partner.* 3 left.* 2 right"):
        sf.read_frames(sequence, stereo=True)


def test_a_doubtful_frame_yields_to_a_sure_one():
    def wall(distance, confidence):
        depth = np.full((60, 60), distance)
        intrinsics = [[60, 0, 30], [0, 60, 30], [0, 0, 1]]
        return sf.DepthFrame(depth, intrinsics, np.eye(4), confidence=np.full((6, 6), confidence))

    for weights, expected in (((1, 0.02), 2.02), ((0.02, 1), 2.1)):
        mesh = sf.reconstruct(map(wall, (2.02, 2.1), weights), 0.1, up="-y").mesh()
        assert np.median(mesh.vertices[mesh.observed, 2]) == pytest.approx(expected, abs=0.01)


def test_kitti_from_images_agrees_with_its_lidar(shared_data):
    sequence = shared_data / "semantickitti" / "sequences" / "00"
    frame = sf.read_frames(sequence, stereo=True).loaders[1]()
    scan = sf.read_frames(sequence).loaders[1]()
    relative = np.linalg.inv(frame.pose) @ scan.pose
    seen = (scan.points @ relative[:3, :3].T + relative[:3, 3]) @ frame.intrinsics.T
    seen = seen[seen[:, 2] > 3]
    pixels = np.rint(seen[:, 1::-1] / seen[:, 2:]).astype(int)
    inside = ((pixels >= 0) & (pixels < frame.depth.shape)).all(axis=1)
    ratio = frame.depth[tuple(pixels[inside].T)] / seen[inside, 2]
    assert (ratio > 0).mean() > 0.7
    assert np.median(abs(ratio[ratio > 0] - 1)) < 0.025
