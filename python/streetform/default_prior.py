"""The surface prior that a class set gets from the kinds of its classes."""

from itertools import combinations_with_replacement
from typing import Literal

from streetform.prior import Cap, Isotropic, Segment, Shape

Kind = Literal["ground", "structure", "vegetation", "object", "thin"]

_ON_GROUND = Cap(cost=0.5, radius=1.5, height=0.1)

# A key is (below, above). Every unordered pair of kinds appears once. The costs against free space
# are alike, or the kind with the cheapest surface would take over foliage, which has so much.
DEFAULT_SHAPES: dict[tuple[str, str], Shape] = {
    ("ground", "free"): Cap(cost=0.15, radius=1.5, height=0.1),
    ("structure", "free"): Segment(cost=0.4, half_length=0.3),
    ("vegetation", "free"): Isotropic(cost=0.45),
    ("object", "free"): Isotropic(cost=0.45),
    ("thin", "free"): Isotropic(cost=0.65),
    ("ground", "ground"): Segment(cost=0.2, half_length=0.6),
    ("ground", "structure"): Cap(cost=0.15, radius=1.5, height=0.1),
    ("ground", "vegetation"): _ON_GROUND,
    ("ground", "object"): _ON_GROUND,
    ("ground", "thin"): _ON_GROUND,
    **{
        pair: Isotropic(cost=1.2 if "thin" in pair else 2.0)
        for pair in combinations_with_replacement(("structure", "vegetation", "object", "thin"), 2)
    },
}
