import re
import shlex
import subprocess
import sys
import tomllib
from pathlib import Path

import numpy as np
import pytest
import trimesh
from PIL import Image

import streetform as sf
from streetform.default_prior import LEARNED
from streetform.io.surfaces.labelled_ply import read_labelled_ply
from streetform.surfaces.sources import Pair

UP, SIDE = (0, 0, 1), (1, 0, 0)
# Ground (1) of 100 m2, a wall (2) of 20 m2 in two triangles, and an unlisted id.
PLY = """ply
format ascii 1.0
element vertex 6
property float x
property float y
property float z
element face 4
property list uchar int vertex_indices
property int label
end_header
0 0 0
10 0 0
10 10 0
0 10 0
10 0 2
0 0 2
4 0 1 2 3 1
3 0 1 4 2
3 0 4 5 2
3 0 1 2 77
"""


def totals(learned):
    return {frozenset(pair[:2]): round(area.sum(), 3) for pair, area in learned.areas.items()}


@pytest.fixture
def ply(tmp_path):
    (tmp_path / "scene.PLY").write_text(PLY)
    return tmp_path / "scene.PLY"


@pytest.fixture(scope="module")
def model():
    return sf.reconstruct(sf.simulate_drive(3, beams=16, wrong_labels=0), 0.4)


def test_costs_are_log_z_less_log_share(ply):
    learned = sf.learn_surface_prior([ply.parent, ply], polytopes=False, scale=1, floor=0.5)
    assert [area.sum() for area in learned.areas.values()] == pytest.approx([100, 20])
    ground, wall = learned.shapes.values()
    assert (type(ground), type(wall), ground.cost) == (sf.Cap, sf.Segment, 0.5)
    z = np.linspace(-1, 1, 20_001)
    normals = np.column_stack([np.sqrt(1 - z * z), 0 * z, z])
    mass = [np.exp(-shape.cost - shape.support(normals)).mean() for shape in (ground, wall)]
    assert mass[0] / mass[1] == pytest.approx(100 / 20, rel=0.06)


def test_up(ply):
    learned = sf.learn_surface_prior(ply, up="-y")
    assert learned.areas[Pair("building", "free")].argmax() == 0


def test_a_binary_ply_with_face_labels(tmp_path):
    box = trimesh.creation.box((1, 2, 3))
    box.face_attributes["label"] = np.where(box.face_normals[:, 2] > 0.5, 1, 2).astype(np.int32)
    box.export(tmp_path / "box.ply")
    vectors, ids = read_labelled_ply(tmp_path / "box.ply")
    assert vectors[ids == 1].sum(axis=0) == pytest.approx([0, 0, 2])
    assert np.linalg.norm(vectors, axis=1).sum() == pytest.approx(22)


def test_a_model_its_folder_and_its_mesh_agree(model, tmp_path):
    model.save(tmp_path / "model.zarr")
    model.mesh().save(tmp_path / "mesh.ply")
    learned = sf.learn_surface_prior(tmp_path, polytopes=False)
    from_mesh = totals(sf.learn_surface_prior(tmp_path / "mesh.ply", polytopes=False))
    assert from_mesh == totals(sf.learn_surface_prior(model.mesh(), polytopes=False))
    assert from_mesh.items() < totals(learned).items()
    assert isinstance(learned.shapes[Pair("ground", "free")], sf.Cap)
    assert isinstance(learned.shapes[Pair("building", "free")], sf.Segment)
    assert frozenset({"ground", "building"}) in totals(learned)


def test_the_file_holds_the_prior_and_a_reconstruction_takes_it(ply, tmp_path):
    ply.write_text(PLY.replace("10 0 2\n0 0 2", "10 2 2\n0 2 2"))  # The wall becomes a roof.
    credit = 'Zürich "open"\\ $data$\n'
    learned = sf.learn_surface_prior(ply, credit=credit)
    learned.save(path := tmp_path / "prior.toml")
    assert tomllib.loads(path.read_text("utf-8"))["credit"] == credit
    model = sf.reconstruct(sf.simulate_drive(1, beams=4), 1.0, prior=path)
    found, wanted = (prior.pairs["building", "free"] for prior in (model.prior, learned.prior()))
    assert np.array(found.vertices) == pytest.approx(np.array(wanted.vertices), rel=1e-3)
    assert model.prior.pairs["clutter", "free"] == model.classes.prior().pairs["clutter", "free"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "cannot be read"),
        (PLY[:-40], "cannot be read"),
        (PLY.replace("label", "class"), "no `label`"),
        (PLY.replace("face 4", "face 0"), "no faces"),
        (re.sub(r"(?m)^([34] .*) \d$", r"\1 40", PLY), "no surface of a known class"),
    ],
)
def test_bad_meshes(ply, text, message):
    ply.write_text(text)
    with pytest.raises(sf.InputError, match=rf"scene\.PLY.*{message}"):
        sf.learn_surface_prior(ply)


@pytest.mark.parametrize("name", ["gone.ply", "gone.json"])
def test_a_broken_link_in_a_folder_is_named(tmp_path, name):
    (tmp_path / name).symlink_to(tmp_path / "nowhere")
    with pytest.raises(sf.InputError, match=f"{name}: cannot be read"):
        sf.learn_surface_prior(tmp_path)


def test_nothing_to_learn_from(tmp_path):
    for data, message in ([], "no data"), (tmp_path, "neither is"), (tmp_path / "a", "not exist"):
        with pytest.raises(sf.InputError, match=message):
            sf.learn_surface_prior(data)


def test_names_win_over_kinds(tmp_path):
    entry = '[[{}]]\nbetween = ["free", "{}"]\nshape = "isotropic"\ncost = {}\n'.format
    path = tmp_path / "prior.toml"
    path.write_text(entry("surface", "fence", 7) + entry("kind_surface", "structure", 5))
    pairs = sf.load_prior(path, "semantickitti").pairs
    assert (pairs["free", "fence"].cost, pairs["free", "building"].cost) == (7, 5)
    assert ("building", "free") not in pairs
    path.write_text(entry("kind_surface", "building", 5))
    with pytest.raises(sf.InputError, match=r"prior\.toml.*not a pair of the kinds"):
        sf.load_prior(path, "urban")


@pytest.mark.parametrize("polytopes", [False, True])
def test_zurichs_walls_favour_vertical_faces(shared_data, polytopes):
    learned = sf.learn_surface_prior(shared_data / "cityjson" / "zurich", polytopes=polytopes)
    for classes in ("urban", "semantickitti"):
        wall, flat = learned.prior(classes).pairs["building", "free"].support([SIDE, UP])
        assert 1.1 * wall < flat


def test_the_documented_command_gives_the_built_in_prior(shared_data, tmp_path):
    docs = (Path(__file__).parents[2] / "docs" / "classes.md").read_text("utf-8")
    command = re.search(r"^streetform learn surface-prior \.\./shared.*?[^\\]$", docs, re.M | re.S)
    words = shlex.split(command[0].replace("\\\n", ""))
    words[3], words[words.index("-o") + 1] = shared_data / "cityjson", tmp_path / "prior.toml"
    subprocess.run([sys.executable, "-m", *words], check=True)
    found, shipped = (
        tomllib.loads(p.read_text("utf-8")) for p in (tmp_path / "prior.toml", LEARNED)
    )
    assert found["credit"] == shipped["credit"]
    for entry, wanted in zip(found["kind_surface"], shipped["kind_surface"], strict=True):
        for key in ("between", "shape"):
            assert entry.pop(key) == wanted.pop(key)
        assert entry == pytest.approx(wanted, rel=0.01)
    assert np.asarray(Image.open(tmp_path / "prior.normals.png")).std() > 10
