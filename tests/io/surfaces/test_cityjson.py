import json
from itertools import product

import numpy as np
import pytest

from streetform.errors import InputError
from streetform.io.surfaces.cityjson import read_cityjson

# A box of 2 x 3 x 4 m, and a window of 1 m2 in its wall at y = 0.
VERTICES = [*product((0, 2), (0, 3), (0, 4)), (0.5, 0, 1), (1.5, 0, 1), (1.5, 0, 2), (0.5, 0, 2)]
FLOOR, ROOF, FRONT = [0, 2, 6, 4], [1, 5, 7, 3], [0, 4, 5, 1]
BOX = [[FLOOR], [ROOF], [FRONT], [[2, 3, 7, 6]], [[0, 1, 3, 2]], [[4, 6, 7, 5]]]
VALUES = [0, None, 1, 1, 1, None]
WHOLE = {("ground", "structure"): (6, 6), ("structure", "free"): (46, 6)}


def geometry(type_="Solid", boundaries=(BOX,), values=(VALUES,), lod="2"):
    semantics = {"surfaces": [{"type": "GroundSurface"}, {"type": "WallSurface"}], "values": values}
    return {"type": type_, "lod": lod, "boundaries": boundaries, "semantics": semantics}


def city(*geometries, type_="Building", **more):
    return {
        "type": "CityJSON",
        "version": "2.0",
        "transform": {"scale": [0.01, 0.01, 0.001], "translate": [2.6e6, 1.2e6, 400]},
        "vertices": (np.array(VERTICES) * (100, 100, 1000)).astype(int).tolist(),
        "CityObjects": {"a": {"type": type_, "geometry": geometries}},
    } | more


@pytest.fixture
def read(tmp_path):
    def read(*documents, name="city.json"):
        """Each pair's area, and its area seen from above."""
        (tmp_path / name).write_text("\r\n".join(map(json.dumps, documents)), "utf-8-sig")
        return {
            pair: (np.linalg.norm(vectors, axis=1).sum().round(6), vectors[:, 2].sum().round(6))
            for pair, vectors in read_cityjson(tmp_path / name)
            if len(vectors)
        }

    return read


@pytest.mark.parametrize(
    "given",
    [
        geometry("MultiSurface", BOX, VALUES),
        geometry("CompositeSurface", BOX, None, lod=2),
        geometry("Solid", [BOX, BOX], [VALUES, None]),  # The second shell is a cavity.
        geometry("Solid", [BOX], [None]),
        geometry("MultiSolid", [[BOX]], [[VALUES]]),
        geometry("CompositeSolid", [[BOX]], [None]),
    ],
)
def test_every_nesting(read, given):
    assert read(city(given)) == WHOLE


@pytest.mark.parametrize("window", [[8, 9, 10, 11], [11, 10, 9, 8]])
def test_holes(read, window):
    wall = geometry("MultiSurface", [[FRONT, window]], [1])
    assert read(city(wall)) == {("structure", "free"): (7, 0)}


def test_only_the_finest_level_counts(read):
    coarse = geometry("MultiSurface", [[ROOF]], None, lod="1.3")
    assert read(city(coarse, geometry(lod="2.2"))) == WHOLE
    objects = {
        "a": {"type": "Building", "geometry": [coarse], "children": ["b", "c"]},
        "b": {"type": "BuildingPart", "geometry": [geometry()], "parents": ["a"]},
        "c": {"type": "BuildingRoom", "geometry": [geometry(lod="3")], "parents": ["a"]},
    }
    assert read(city(CityObjects=objects)) == WHOLE


def test_terrain_has_no_seams(read):
    road = geometry("MultiSurface", [[ROOF], [FRONT]], None)
    assert read(city(road, type_="Road")) == {("ground", "free"): (6, 6)}


@pytest.mark.parametrize("mirror", [1, -1])
def test_templates(read, mirror):
    matrix = np.diag([2 * mirror, 2, 2, 1]).ravel().tolist()
    instance = {"type": "GeometryInstance", "template": 0, "boundaries": [0]}
    templates = {"templates": [geometry()], "vertices-templates": VERTICES}
    document = city(instance | {"transformationMatrix": matrix}, type_="SolitaryVegetationObject")
    assert read(document | {"geometry-templates": templates}) == {
        ("ground", "vegetation"): (24, 24),
        ("vegetation", "free"): (184, 24),
    }


def test_a_sequence(read):
    feature = city(geometry()) | {"type": "CityJSONFeature"}
    del feature["transform"]
    assert read(city(CityObjects={}, vertices=[]), feature, name="a.city.jsonl") == WHOLE


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"type": "FeatureCollection"}, "not CityJSON"),
        ({"vertices": [[0, 0, 0]]}, "damaged"),
        ({"CityObjects": []}, "damaged"),
        ({"metadata": {"referenceSystem": "urn:ogc:def:crs:EPSG::4979"}}, "degrees"),
        ({"transform": {"scale": [1e-7, 1e-7, 1e-3], "translate": [8.5, 47.4, 400]}}, "degrees"),
    ],
)
def test_bad_files(read, change, message):
    with pytest.raises(InputError, match=rf"city\.json.*{message}"):
        read(city(geometry()) | change)
