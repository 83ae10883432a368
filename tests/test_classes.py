import json
from itertools import combinations_with_replacement
from typing import get_args

import pytest

from streetform.classes import ClassSet, load_classes, load_prior
from streetform.default_prior import DEFAULT_SHAPES, Kind
from streetform.errors import InputError
from streetform.prior import Cap, Isotropic

CLASSES = """
version = 1
sky = [0]

[[class]]
name = "floor"
ids = [7, 3]
kind = "ground"
color = "#10ff20"

[[class]]
name = "Möbel"
ids = [4]
color = [1, 2, 3]
"""
SURFACE = """
[[surface]]
between = ["free", "floor"]
shape = "cap"
cost = 1
radius = 2.0
height = 0.5
"""


@pytest.fixture
def write(tmp_path):
    def write(text, name="mine.toml", encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return write


def test_a_users_file(write):
    classes = load_classes(write((CLASSES + SURFACE).replace("\n", "\r\n"), encoding="utf-8-sig"))
    assert classes.names == ("free", "floor", "Möbel")
    assert classes.ids.tolist() == [-1, 7, 4]
    assert classes.colors[1:].tolist() == [[16, 255, 32], [1, 2, 3]]
    assert classes.prior().pairs["free", "floor"] == Cap(1, 2, 0.5)
    assert classes.prior().pairs["floor", "Möbel"] == DEFAULT_SHAPES["ground", "object"]
    assert (
        ClassSet.model_validate(json.loads(json.dumps(classes.model_dump(mode="json")))) == classes
    )


@pytest.mark.parametrize(
    ("name", "count"), [("urban", 4), ("semantickitti", 19), ("free-solid", 1)]
)
def test_built_in_sets(name, count):
    classes = load_classes(name)
    assert len(set(map(tuple, classes.colors))) == len(classes.prior().labels) == count + 1
    assert load_classes(classes) is classes


def test_ground_is_below_whatever_the_order_of_the_classes():
    prior = load_classes("semantickitti").prior()
    for above in ("free", "car", "building"):
        assert isinstance(prior.pairs["road", above], Cap)


def test_each_pair_of_kinds_has_one_default():
    pairs = combinations_with_replacement(("free", *get_args(Kind)), 2)
    assert sorted(map(sorted, DEFAULT_SHAPES)) == sorted(map(sorted, list(pairs)[1:]))


def test_default_colours_differ_up_to_the_largest_set(write):
    entries = [f'[[class]]\nname = "{id_}"\nids = [{id_}]\n' for id_ in range(64)]
    assert len(set(map(tuple, load_classes(write("".join(entries[:63]))).colors))) == 64
    with pytest.raises(InputError, match="1 to 63 classes"):
        load_classes(write("".join(entries)))


def test_a_prior_file_replaces_only_its_pairs(write):
    classes = load_classes(write(CLASSES + SURFACE))
    entry = '[[surface]]\nbetween = ["Möbel", "floor"]\nshape = "isotropic"\ncost = 9'
    prior = load_prior(write(entry, "prior.toml"), classes)
    assert prior.pairs["Möbel", "floor"] == Isotropic(9)
    assert prior.pairs["free", "floor"] == Cap(1, 2, 0.5)
    with pytest.raises(InputError, match=r"prior\.toml.*Möbel"):
        load_prior(write(entry, "prior.toml"), "urban")
    with pytest.raises(InputError, match="unknown key"):
        load_prior(write(CLASSES + entry), classes)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("version = 1", "version = 2", "newer streetform"),
        ("version = 1", 'version = "1"', "whole number"),
        ("ids = [4]", "ids = [3]", "id 3 is listed more than once"),
        ("sky = [0]", "sky = [4]", "id 4 is listed more than once"),
        ("Möbel", "floor", "name 'floor' is listed more than once"),
        ("Möbel", "free", "taken by free space"),
        ("ids = [4]", "id = [4]", "class 2: unknown key 'id'"),
        ("ids = [4]", "", "class 2: the key 'ids' is missing"),
        ("ids = [4]", "ids = 4", "must be a list"),
        ("ids = [4]", "ids = [true]", "valid integer"),
        ("ids = [4]", "ids = [4", "not valid TOML"),
        ('"ground"', '"soil"', "'vegetation'.*'soil'"),
        ("#10ff20", "green", "#rrggbb"),
        ("cost = 1", "cost = -1", "cost must be finite and not negative"),
        ("height = 0.5", "half_length = 0.5", "'cap' takes"),
        ('"free", "floor"', '"free", "flor"', "'flor'"),
        (SURFACE, SURFACE * 2, "more than once"),
    ],
)
def test_mistakes_name_the_file_and_the_cause(write, old, new, message):
    with pytest.raises(InputError, match=rf"mine\.toml: .*{message}") as caught:
        load_classes(write((CLASSES + SURFACE).replace(old, new)))
    assert "\n" not in str(caught.value)


def test_files_that_cannot_be_read(write, tmp_path):
    with pytest.raises(InputError, match=r"urbn.*free-solid, semantickitti, urban"):
        load_classes("urbn")
    with pytest.raises(InputError, match=r"absent\.toml: cannot be read"):
        load_prior(tmp_path / "absent.toml", "urban")
    with pytest.raises(InputError, match="UTF-8"):
        load_classes(write(CLASSES, encoding="utf-16"))
