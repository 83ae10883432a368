import copy
import json
import os
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from scipy.special import expit

import streetform as sf
from painted import FLOOR, SKY, VOID, WALL, paint, train_briefly
from streetform.perception import examples
from streetform.perception.classifier import Classifier, learn_classifier
from streetform.rays import SKY as SKY_ROLE

TESTS = Path(__file__).parents[1]
IMAGES, LABELS = zip(*map(paint, range(4)), strict=True)
IMAGE, TRUTH = paint(99)


@pytest.fixture(scope="module", autouse=True)
def brief():
    with pytest.MonkeyPatch.context() as patch:
        train_briefly(patch)
        yield


@pytest.fixture(scope="module")
def model():
    return learn_classifier(IMAGES, LABELS, classes="urban")


def test_it_labels_a_new_image_unless_the_training_labels_were_noise(model):
    assert (model.labels(IMAGE) == TRUTH).mean() > 0.93
    noise = np.random.default_rng(0).integers(0, 3, (4, 60, 80))
    assert (learn_classifier(IMAGES, noise).labels(IMAGE) == TRUTH).mean() < 0.6


def test_a_score_is_half_the_log_odds_against_the_rest():
    shares = [0.7, 0.2, 0.1]
    labels = np.random.default_rng(0).choice(3, (4, 60, 80), p=shares)
    logits = learn_classifier(IMAGES, labels).logits(IMAGE)
    assert expit(2 * logits).mean(axis=(0, 1)) == pytest.approx(shares, abs=0.04)
    assert expit(logits).mean(axis=(0, 1)) != pytest.approx(shares, abs=0.04)


@pytest.mark.parametrize("size", [(240, 180), (130, 50), (2000, 1500)])
@pytest.mark.parametrize("gain", [(1, 1, 1), (0.5, 0.4, 0.3)])
def test_size_and_exposure_matter_little(model, size, gain):
    image = Image.fromarray((IMAGE * gain).astype(np.uint8)).resize(size, Image.Resampling.BICUBIC)
    truth = Image.fromarray(TRUTH).resize(size, Image.Resampling.NEAREST)
    assert (model.labels(np.asarray(image)) == np.asarray(truth)).mean() > 0.9


@pytest.mark.parametrize("shape", [(1, 1), (376, 1241), (900, 3), (2, 5000)])
def test_scores_of_any_shape_of_image_fit_a_frame(model, shape):
    logits = model.logits(np.zeros((*shape, 3), np.uint8))
    assert logits.dtype == np.float32 and np.isfinite(logits).all()
    sf.DepthFrame(np.ones(shape), np.eye(3), np.eye(4), logits=logits)


def test_a_frame_takes_its_classes_and_its_sky_from_the_scores(model):
    frame = sf.DepthFrame(np.ones(TRUTH.shape), np.eye(3), np.eye(4), logits=model.logits(IMAGE))
    wanted = np.where(TRUTH == SKY, SKY_ROLE, TRUTH).ravel()
    assert (frame.rays(model.classes).labels[:, 0] == wanted).mean() > 0.93


def test_ids_keep_their_channels_and_ignored_ones_are_not_learned():
    ids = np.array([7, 300, 2])
    labels = [ids[each].repeat(2, 0).repeat(2, 1) for each in LABELS]
    model = learn_classifier(IMAGES, labels, ignore=[7])
    assert model.ids == (2, 300)
    assert model.classes.names == ("free", "class 2", "class 300")
    assert np.flatnonzero(model.logits(IMAGE)[0, 0] > -np.inf).tolist() == [2, 300]
    assert (model.labels(IMAGE) == ids[TRUTH])[TRUTH != SKY].mean() > 0.93


def test_the_class_sets_ignored_ids_are_not_learned():
    labels = [np.where(each == SKY, VOID, each) for each in LABELS]
    assert learn_classifier(IMAGES, labels, classes="urban").ids == (FLOOR, WALL)


def test_a_few_labelled_pixels_train():
    labels = np.full((60, 80), -1)
    labels[30, 40:42] = 0, 1
    assert np.isfinite(learn_classifier([IMAGE], [labels]).logits(IMAGE)).all()


def test_grey_and_rgba_arrays(model):
    grey = IMAGE[..., 0]
    assert np.array_equal(model.logits(grey), model.logits(np.dstack([grey] * 3)))
    assert np.array_equal(model.logits(np.dstack([IMAGE, grey])), model.logits(IMAGE))


def test_the_examples_are_bounded_however_many_images_there_are():
    pairs = examples.labelled_pairs(IMAGES * 5, LABELS * 5, {})
    features, ids = examples.draw_examples(*pairs, (), 0, lambda *_: None)
    assert len(features) == len(ids) == examples.EXAMPLES


@pytest.mark.parametrize(
    ("images", "labels", "options", "message"),
    [
        ([IMAGE], [TRUTH * 0], {}, "two ids or more.*only 0"),
        ([IMAGE], [TRUTH], {"ignore": [0, 1, 2]}, "there is none"),
        ([IMAGE], [TRUTH], {"ignore": "1"}, "list of ids"),
        ([IMAGE], [TRUTH], {"seed": -1}, "seed"),
        ([IMAGE], [TRUTH.T], {}, r"labels\[0\].*aspect ratio"),
        ([IMAGE], [IMAGE], {}, "shape"),
        ([IMAGE], [TRUTH * 0.5], {}, "float64"),
        ([IMAGE], [TRUTH * np.int64(2**32)], {}, "ignore or renumber"),
        ([IMAGE], [np.arange(4800).reshape(60, 80) % 99], {}, "photograph"),
        ([IMAGE / 255], [TRUTH], {}, "uint8"),
        ([IMAGE.transpose(2, 0, 1)], [TRUTH], {}, "uint8 of shape"),
        ([IMAGE], [], {}, "1 images and 0"),
        ("folder", [TRUTH], {}, "two folders"),
    ],
)
def test_bad_training_input_is_named(images, labels, options, message):
    with pytest.raises(sf.InputError, match=message):
        learn_classifier(images, labels, **options)


def test_copies_and_files_score_alike(model, tmp_path):
    model.save(tmp_path / "model")
    loaded = Classifier.load(tmp_path / "model")
    for other in (loaded, copy.deepcopy(model), pickle.loads(pickle.dumps(model))):
        assert other == model
        assert np.array_equal(other.logits(IMAGE), model.logits(IMAGE))


def test_a_version_1_file_scores_as_it_did():
    model = Classifier.load(TESTS / "data" / "classifier-1.json")
    stored = np.load(TESTS / "data" / "classifier-1.npy")
    assert np.abs(model.logits(IMAGE)[::5, ::5] - stored).mean() < 0.005


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[: len(text) // 2], "damaged"),
        (lambda text: "", "damaged"),
        (lambda text: "[1]", "not a file written by"),
        (lambda text: text.replace("num_leaves=", "num_leaves=9", 1), "checksum"),
        (lambda text: json.dumps(json.loads(text) | {"ids": [0]}), "checksum"),
        (lambda text: json.dumps(json.loads(text) | {"version": 2}), "newer streetform"),
    ],
)
def test_a_damaged_file_is_refused(model, tmp_path, damage, message):
    model.save(path := tmp_path / "model.json")
    path.write_text(damage(path.read_text()))
    with pytest.raises(sf.InputError, match=rf"model\.json.*{message}"):
        Classifier.load(path)


SCRIPT = """
import {}, hashlib
import streetform as sf
from painted import paint, train_briefly
from scenes import FLOOR, INTRINSICS, camera_poses, photograph
from streetform.perception.classifier import learn_classifier
from pytest import MonkeyPatch
train_briefly(MonkeyPatch())
model = learn_classifier(*zip(*map(paint, range(2))))
pose = next(iter(camera_poses()))
frame = sf.DepthFrame(photograph([FLOOR], pose)[0], INTRINSICS, pose)
sf.reconstruct([frame], voxel_size=0.5, classes="free-solid")
print(hashlib.sha256(model.trees.encode() + model.logits(paint(9)[0]).tobytes()).hexdigest())
"""


def test_neither_threads_nor_the_order_of_imports_matter():
    def run(modules, threads):
        paths = os.pathsep.join([str(TESTS / "support"), *sys.path])
        env = os.environ | {"OMP_NUM_THREADS": threads, "PYTHONPATH": paths}
        env["OMP_WAIT_POLICY"] = "passive"
        return subprocess.check_output([sys.executable, "-c", SCRIPT.format(modules)], env=env)

    first, second = "lightgbm, streetform._core", "streetform._core, lightgbm"
    assert run(first, "1") == run(first, "2") == run(second, "2")
