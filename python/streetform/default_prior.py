"""The surface prior that a class set gets from the kinds of its classes."""

from typing import Literal

from streetform.prior import Cap, Isotropic, Segment, Shape

Kind = Literal["ground", "structure", "vegetation", "object", "thin"]

# A key is (below, above). Every unordered pair of kinds appears once.
DEFAULT_SHAPES: dict[tuple[str, str], Shape] = {
    ("ground", "free"): Cap(cost=0.15, radius=1.5, height=0.1),
    ("structure", "free"): Segment(cost=0.5, half_length=0.6),
    ("vegetation", "free"): Isotropic(cost=0.8),
    ("object", "free"): Isotropic(cost=0.8),
    ("thin", "free"): Isotropic(cost=0.4),
    ("ground", "ground"): Segment(cost=0.5, half_length=0.6),
    ("ground", "structure"): Cap(cost=0.15, radius=1.5, height=0.1),
    ("ground", "vegetation"): Cap(cost=0.3, radius=1.5, height=0.1),
    ("ground", "object"): Cap(cost=0.3, radius=1.5, height=0.1),
    ("ground", "thin"): Cap(cost=0.3, radius=1.5, height=0.1),
    ("structure", "structure"): Isotropic(cost=1.2),
    ("structure", "vegetation"): Isotropic(cost=1.2),
    ("structure", "object"): Isotropic(cost=1.2),
    ("structure", "thin"): Isotropic(cost=1.2),
    ("vegetation", "vegetation"): Isotropic(cost=1.2),
    ("vegetation", "object"): Isotropic(cost=1.2),
    ("vegetation", "thin"): Isotropic(cost=0.6),
    ("object", "object"): Isotropic(cost=1.2),
    ("object", "thin"): Isotropic(cost=1.2),
    ("thin", "thin"): Isotropic(cost=0.6),
}
