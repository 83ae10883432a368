"""The surface prior that a class set gets from the kinds of its classes."""

from itertools import combinations_with_replacement
from pathlib import Path
from typing import Literal, get_args

from streetform.errors import InputError
from streetform.io.prior_file import PriorFile
from streetform.io.toml_file import read_toml
from streetform.prior import Cap, Isotropic, Segment, Shape

Kind = Literal["ground", "structure", "vegetation", "object", "thin"]

LEARNED = Path(__file__).with_suffix(".toml")
"""The pairs that open city models show, as `streetform learn surface-prior` wrote them."""


def shapes_by_kind(file: PriorFile) -> dict[tuple[str, str], Shape]:
    kinds = ("free", *get_args(Kind))
    for entry in file.kind_surface:
        if not set(entry.between) <= set(kinds) or set(entry.between) == {"free"}:
            raise InputError(f"{list(entry.between)} is not a pair of the kinds {list(kinds)}")
    return {(e.between[0], e.between[1]): e.wulff_shape() for e in file.kind_surface}


_ON_GROUND = Cap(cost=0.5, radius=1.5, height=0.1)

# A key is (below, above). Every unordered pair of kinds appears once. The costs against free space
# are alike, or the kind with the cheapest surface would take over foliage, which has so much.
DEFAULT_SHAPES: dict[tuple[str, str], Shape] = {
    **shapes_by_kind(read_toml(LEARNED, PriorFile)),
    ("vegetation", "free"): Isotropic(cost=0.45),
    ("object", "free"): Isotropic(cost=0.45),
    ("thin", "free"): Isotropic(cost=0.65),
    ("ground", "ground"): Segment(cost=0.2, half_length=0.6),
    ("ground", "vegetation"): _ON_GROUND,
    ("ground", "object"): _ON_GROUND,
    ("ground", "thin"): _ON_GROUND,
    **{
        pair: Isotropic(cost=1.2 if "thin" in pair else 2.0)
        for pair in combinations_with_replacement(("structure", "vegetation", "object", "thin"), 2)
    },
}
