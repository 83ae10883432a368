"""Arguments that are odd but legal, and ones that are wrong."""

import copy
import pickle

import numpy as np
import pytest

import streetform as sf
from scenes import BUILDING
from streetform.settings import Settings

POINT, POSE = [[1.0, 2.0, 3.0]], np.eye(4)
SCAN = sf.LidarScan(POINT, POSE)
PRIOR = sf.SurfacePrior(["a", "b"], default=sf.Isotropic(0.3))
UNARY = np.random.default_rng(0).normal(size=(4, 5, 3, 2))


@pytest.fixture(scope="module")
def model():
    return sf.reconstruct([SCAN], 0.4)


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda it: pickle.loads(pickle.dumps(it))])
def test_results_can_be_copied_after_use(model, clone):
    mesh = model.mesh()
    assert np.array_equal(clone(model).mesh().vertices, mesh.vertices)
    solution = sf.solve(UNARY, PRIOR)
    twin = clone(clone(solution))
    assert twin.energy == solution.energy
    assert np.array_equal(twin.labels(), solution.labels())
    assert np.array_equal(twin.indicator(), solution.indicator())


@pytest.mark.parametrize("kind", [np.float16, np.float32, np.int64, bool])
def test_a_prior_of_numpy_scalars_is_saved(kind, tmp_path):
    prior = sf.SurfacePrior(["free", "solid"], default=sf.Isotropic(kind(1)))
    sf.reconstruct([SCAN], 0.4, prior=prior).save(tmp_path / "model")
    assert sf.load(tmp_path / "model").prior.all_pairs() == {("free", "solid"): sf.Isotropic(1.0)}


def test_class_ids_may_be_numpy_integers():
    classes = sf.ClassSet(classes=[{"name": "a", "ids": np.arange(3, 5)}], sky=[np.uint8(0)])
    assert (classes.ids.tolist(), classes.sky) == ([-1, 3], (0,))


@pytest.mark.parametrize("length", [1e-200, 1e200])
def test_the_length_of_up_does_not_matter(length):
    rotation = Settings(voxel_size=1, up=(0, -length, 0)).grid_from_world()
    assert rotation @ (0, -1, 0) == pytest.approx((0, 0, 1))


@pytest.mark.parametrize(
    ("kind", "best", "other", "nothing"),
    [
        ("probabilities", 1e-60, 1e-70, 0),
        ("probabilities", 1e60, 1e50, 0),
        ("logits", 1e300, 1e299, -np.inf),
        ("logits", -1e299, -1e300, -np.inf),
    ],
)
def test_scores_beyond_single_precision_keep_their_class(kind, best, other, nothing):
    scores = np.array([[other, other, best, other], [nothing] * 4])
    rays = sf.LidarScan(2 * POINT, POSE, **{kind: scores}).rays(sf.load_classes("urban"))
    assert rays.labels[:, 0].tolist() == [BUILDING, 0]
    assert rays.support[:, 0].tolist() == [1, 0]


def test_masked_depth_is_missing():
    depth = np.ma.masked_greater([[1.0, 2.0, 9.0]], 5)
    summary = sf.reconstruct([sf.DepthFrame(depth, np.eye(3), POSE)], 0.4).summary
    assert (summary.used, summary.invalid) == (2, 1)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda _: sf.solve([[1], [1, 2]], PRIOR), "unary"),
        (lambda _: sf.solve(UNARY, "urban"), "SurfacePrior"),
        (lambda _: sf.solve(UNARY, PRIOR, gap="small"), "gap"),
        (lambda _: sf.solve(UNARY, PRIOR, progress=True), "progress"),
        (lambda _: sf.Isotropic("1"), "cost"),
        (lambda _: sf.Isotropic(1e39), "at most"),
        (lambda _: sf.Cap(0, 1, 1e-50), "too small"),
        (lambda _: sf.SurfacePrior(3), "list"),
        (lambda _: sf.SurfacePrior({"free", "solid"}), "list"),
        (lambda _: sf.SurfacePrior(["a", "b"], sf.Isotropic(1)), "default="),
        (lambda _: sf.SurfacePrior(["a", "b"], {"ab": sf.Isotropic(1)}), "not a pair"),
        (lambda _: sf.LidarScan(POINT, POSE, labels=np.ma.masked_equal([1], 1)), "masked"),
        (lambda _: sf.reconstruct([SCAN], classes=np.array(["a", "b"])), "ClassSet"),
        (lambda _: sf.reconstruct([SCAN], prior={}), "prior"),
        (lambda _: sf.reconstruct([SCAN], progress=True), "progress"),
        (lambda _: sf.read_frames(None), "Path"),
        (lambda _: sf.load(3), "Path"),
        (lambda model: model.query([[1, 2, 3], [1]]), "points"),
        (lambda model: model.save(None), "Path"),
        (lambda model: model.mesh().save(None), "Path"),
    ],
)
def test_a_wrong_argument_is_explained(model, call, message):
    with pytest.raises(sf.InputError, match=message):
        call(model)


def test_an_obstacle_at_an_output_path_is_explained(model, tmp_path):
    (tmp_path / "file").touch()
    (tmp_path / "folder.ply").mkdir()
    with pytest.raises(sf.InputError, match="a file is in the way"):
        model.save(tmp_path / "file" / "model")
    with pytest.raises(sf.InputError, match="a file is in the way"):
        model.mesh().save(tmp_path / "file" / "mesh.ply")
    with pytest.raises(sf.InputError, match="is a folder"):
        model.mesh().save(tmp_path / "folder.ply")


def test_the_longest_file_name_is_written(model, tmp_path):
    path = tmp_path / f"{'x' * 251}.ply"
    model.mesh().save(path)
    assert list(tmp_path.iterdir()) == [path]
