"""Other people's readers judge the mesh files."""

import json
import re
import resource
import struct
import weakref
from contextlib import contextmanager
from dataclasses import replace

import laspy
import numpy as np
import pyproj
import pytest
import trimesh
from hypothesis import given
from hypothesis import strategies as st
from trimesh.exchange.ply import load_ply

import scenes
import streetform as sf
from streetform.io import meshes
from streetform.io.meshes import FORMATS, digits, glb, write_mesh

UTM = np.array([691_234.5, 5_334_567.25, 512.0])
NAMES = {7: "<script>alert('x')</script>", 300: '=1+"2"\nv 9 9 9', 70_000: "Straße\\"}


def ball(subdivisions=2, centre=UTM, **changes):
    sphere = trimesh.creation.icosphere(subdivisions, radius=40)
    rng, count = np.random.default_rng(0), len(sphere.vertices)
    mesh = sf.Mesh(
        np.array(sphere.vertices) + centre,
        np.array(sphere.faces, np.int32),
        rng.choice(list(NAMES), count).astype(np.int32),
        rng.random(count, np.float32),
        rng.random(count) < 0.5,
        *rng.integers(0, 256, (2, count, 3), np.uint8),
        crs="EPSG:32632",
        class_names=NAMES,
    )
    return replace(mesh, **changes)


def chunks(mesh, cuts):
    last = mesh.faces.max(axis=1)
    for start, end in zip([0, *cuts], [*cuts, len(mesh.vertices)], strict=True):
        names = ("vertices", "labels", "confidence", "observed", "class_colors", "image_colors")
        parts = {name: getattr(mesh, name)[start:end].copy() for name in names}
        yield replace(mesh, faces=mesh.faces[(last >= start) & (last < end)], **parts)


def gltf(path):
    data = path.read_bytes()
    magic, version, length, size, kind = struct.unpack_from("<4sIII4s", data)
    assert (magic, version, length, kind, size % 4) == (b"glTF", 2, len(data), b"JSON", 0)
    return json.loads(data[20 : 20 + size])


def read(path):
    """Vertices in the world, for z up, and faces."""
    if path.suffix in (".las", ".laz"):
        return laspy.read(path).xyz, None
    loaded = trimesh.load_scene(path, process=False, maintain_order=True).to_mesh()
    vertices = np.array(loaded.vertices)
    return vertices[:, [0, 2, 1]] * (1, -1, 1) if path.suffix == ".glb" else vertices, loaded.faces


def in_order(faces):
    return sorted(map(tuple, np.asarray(faces).tolist()))


@contextmanager
def disk_of(size):
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


@pytest.mark.parametrize("suffix", FORMATS)
@pytest.mark.parametrize("cuts", [[], [0, 5, 5, 100, 162]])
def test_geometry_comes_back_whole_or_from_chunks(tmp_path, suffix, cuts):
    mesh, path = ball(), tmp_path / f"a.{suffix}"
    write_mesh(path, chunks(mesh, cuts))
    vertices, faces = read(path)
    assert np.abs(vertices - mesh.vertices).max() < 1e-4
    assert faces is None or in_order(faces) == in_order(mesh.faces)
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("suffix", ["ply", "glb", "las"])
def test_many_blocks_give_the_same_bytes_and_chunks_are_let_go(tmp_path, suffix):
    mesh, alive = ball(6), []
    mesh = replace(mesh, faces=mesh.faces[mesh.faces.max(axis=1).argsort()])

    def watched():
        for chunk in chunks(mesh, [10, 20, 30, 40, 40_000]):
            assert all(earlier() is None for earlier in alive[:-1])
            alive.append(weakref.ref(chunk.vertices))
            yield chunk

    mesh.save(tmp_path / f"whole.{suffix}")
    write_mesh(tmp_path / f"parts.{suffix}", watched())
    whole, parts = ((tmp_path / f"{name}.{suffix}").read_bytes() for name in ("whole", "parts"))
    assert whole == parts


@pytest.mark.parametrize("suffix", ["ply", "glb", "obj"])
def test_open3d_reads_a_closed_coloured_ball(tmp_path, suffix):
    o3d = pytest.importorskip("open3d", exc_type=ImportError)
    mesh, path = ball(centre=0, crs=pyproj.CRS(32632).to_wkt(pretty=True)), tmp_path / f"a.{suffix}"
    mesh.save(path)
    loaded = o3d.io.read_triangle_mesh(str(path))
    assert len(loaded.triangles) == len(mesh.faces) and loaded.has_vertex_colors()
    exact = trimesh.Trimesh(mesh.vertices, mesh.faces)
    assert trimesh.Trimesh(loaded.vertices, loaded.triangles).volume == pytest.approx(exact.volume)


@pytest.mark.parametrize("suffix", ["ply", "obj"])
def test_a_long_crs_is_kept_in_comments(tmp_path, suffix):
    ball(crs=pyproj.CRS(32632).to_wkt(pretty=True)).save(tmp_path / f"a.{suffix}")
    lines = re.findall(rb"(?:comment|#) crs (.*)\n", (tmp_path / f"a.{suffix}").read_bytes())
    assert pyproj.CRS(b" ".join(lines).decode()).to_epsg() == 32632


def test_ply_attributes(tmp_path):
    (mesh := ball()).save(tmp_path / "a.PLY")
    with (tmp_path / "a.PLY").open("rb") as file:
        columns = load_ply(file)["metadata"]["_ply_raw"]["vertex"]["data"]
    assert (columns["label"] == mesh.labels).all() and (columns["observed"] == mesh.observed).all()
    assert (columns["image_blue"] == mesh.image_colors[:, 2]).all()


@pytest.mark.parametrize("up", [(0, 0, 1), (0, 1, 0), (0, -1, 0), (1, -2, 2)])
def test_glb_stands_upright_and_keeps_its_attributes(tmp_path, up):
    (mesh := ball(up=up)).save(path := tmp_path / "a.glb")
    scene, document = trimesh.load_scene(path, process=False), gltf(path)
    heights = mesh.vertices @ up / np.linalg.norm(up)
    assert np.abs(scene.to_mesh().vertices[:, 1] - heights).max() < 1e-4
    (stored,), extras = scene.geometry.values(), document["nodes"][0]["extras"]
    assert np.abs(stored.vertices + extras["origin"] - mesh.vertices).max() < 1e-4
    assert [document["accessors"][0][key] for key in ("min", "max")] == stored.bounds.tolist()
    assert (stored.vertex_attributes["_LABEL"].ravel() == mesh.labels).all()
    assert (stored.vertex_attributes["_IMAGE_COLOR"][:, :3] == mesh.image_colors).all()
    assert extras["classes"] == {str(id_): name for id_, name in NAMES.items()}
    assert extras["crs"] == "EPSG:32632"


def test_obj_groups_by_class_and_names_stay_text(tmp_path):
    (mesh := ball()).save(path := tmp_path / "a.obj")
    text = path.read_text()
    names = re.findall(r"^# class (\d+) (.*)$", text, re.M)
    assert {int(id_): json.loads(name) for id_, name in names} == NAMES
    groups = re.findall(r"^g [\w-]+_(\d+)\n((?:f .*\n)+)", text, re.M)
    assert len(groups) == 3
    for id_, lines in groups:
        labels = mesh.labels[np.loadtxt(lines.splitlines(), int, usecols=(1, 2, 3)) - 1]
        assert all(row.count(int(id_)) == max(map(row.count, row)) for row in labels.tolist())
    colors = trimesh.load(path, process=False, maintain_order=True).visual.vertex_colors
    assert (colors[:, :3] == mesh.class_colors).all()


@given(st.lists(st.floats(-1e9, 1e9) | st.sampled_from([0.9999999, 1e4, 1e8]), min_size=1))
def test_numbers_are_printed_as_python_reads_them(values):
    text = digits.lines(len(values), [*digits.fixed(np.array(values), 6), b"\n"]).decode()
    assert re.fullmatch(r"(-?(0|[1-9]\d*)\.\d{6}\n)+", text)
    assert list(map(float, text.split())) == pytest.approx(values, abs=1e-6, rel=0)


@pytest.mark.parametrize("suffix", ["las", "laz"])
def test_las_attributes(tmp_path, suffix):
    (mesh := ball()).save(tmp_path / f"a.{suffix}")
    las = laspy.read(tmp_path / f"a.{suffix}")
    assert las.header.are_points_compressed == (suffix == "laz")
    assert las.header.parse_crs().to_epsg() == 32632
    assert np.allclose(las.header.maxs, mesh.vertices.max(axis=0), rtol=0, atol=1e-3)
    assert (las.label == mesh.labels).all() and (las.observed == mesh.observed).all()
    assert (las.confidence == mesh.confidence).all()
    assert (las.classification == 7 * (mesh.labels == 7)).all()
    assert (las.green >> 8 == mesh.image_colors[:, 1]).all()
    (record,) = las.vlrs.get_by_id("streetform")
    assert list(json.loads(record.record_data)["classes"].values()) == list(NAMES.values())


def test_an_empty_mesh_is_a_valid_file(tmp_path):
    for suffix in FORMATS:
        write_mesh(tmp_path / f"a.{suffix}", [])
    assert "meshes" not in gltf(tmp_path / "a.glb")
    assert trimesh.load(tmp_path / "a.ply").is_empty and trimesh.load(tmp_path / "a.obj").is_empty
    assert len(laspy.read(tmp_path / "a.las")) == len(laspy.read(tmp_path / "a.laz")) == 0


@pytest.mark.parametrize("suffix", FORMATS)
@pytest.mark.parametrize("room", [100, 20_000])
def test_an_earlier_file_survives_a_full_disk_and_an_interrupt(tmp_path, suffix, room):
    path, mesh = tmp_path / f"a.{suffix}", ball(4)
    path.write_text("earlier")
    with pytest.raises(OSError, match=f"earlier file is kept.*a.{suffix}"), disk_of(room):
        mesh.save(path)

    def interrupted():
        yield mesh
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write_mesh(path, interrupted())
    assert list(tmp_path.iterdir()) == [path] and path.read_text() == "earlier"


@pytest.mark.parametrize(
    ("name", "changes", "message"),
    [
        ("a.stl", {}, "must end in .ply, .glb"),
        ("a.ply", {"crs": "EPSG:4326"}, "in degrees"),
        ("a.las", {"crs": "EPSG:2263"}, "foot"),
        ("a.glb", {"crs": "moon"}, "unknown"),
        ("a.obj", {"faces": np.array([[0, 1, 162]], np.int32)}, "not among the 162"),
        ("a.glb", {"vertices": ball(centre=0).vertices * 500}, "40 km wide"),
        ("a.las", {"vertices": ball(centre=0).vertices * 5000}, "within 200 km"),
        ("a.glb", {"labels": np.full(162, 2**24 + 1, np.int32)}, "ids up to"),
    ],
)
def test_refusals_name_the_file_and_the_cause(tmp_path, name, changes, message):
    with pytest.raises(sf.InputError, match=f"{name}: .*{message}"):
        ball(**changes).save(tmp_path / name)
    assert not list(tmp_path.iterdir())


def test_size_limits_are_named(tmp_path, monkeypatch):
    monkeypatch.setattr(glb, "MOST_BYTES", 1000)
    with pytest.raises(sf.InputError, match="4 GB"):
        ball().save(tmp_path / "a.glb")
    monkeypatch.setattr(meshes, "MOST_VERTICES", 100)
    with pytest.raises(sf.InputError, match="32-bit indices"):
        ball().save(tmp_path / "a.ply")


def test_utm_coordinates_give_the_same_model_in_every_output(tmp_path):
    move = np.eye(4)
    move[:3, 3] = 691_200, 5_334_400, 512  # Whole blocks of voxels, so the grid falls alike.
    frames = scenes.depth_frames(), scenes.depth_frames(move=move)
    here, there = (sf.reconstruct(each, 0.2, classes="urban") for each in frames)
    near, far = here.mesh(), there.mesh()
    assert (near.faces == far.faces).all() and (near.labels == far.labels).all()
    for suffix in FORMATS:
        far.save(tmp_path / f"a.{suffix}")
        assert np.abs(read(tmp_path / f"a.{suffix}")[0] - move[:3, 3] - near.vertices).max() < 1e-3
    assert (sf.project_labels(here, frames[0][0]) == sf.project_labels(there, frames[1][0])).all()
