"""The coordinate reference system that a mesh is written with."""

from __future__ import annotations

import textwrap
from typing import TYPE_CHECKING

from streetform.errors import InputError
from streetform.io.crs import parse_crs

if TYPE_CHECKING:
    from pyproj import CRS

_LONGEST_LINE = 200  # Common PLY readers fail on a comment of over 1,024 bytes.


def metric_crs(text: str) -> CRS:
    """Raises unless pyproj knows the system and its axes are in metres."""
    crs, name = parse_crs(text), textwrap.shorten(text, 60)
    if crs.is_geographic:
        raise InputError(
            f"the CRS {name!r} is in degrees, but a model is in metres; "
            "project the poses, for example to UTM, and give that CRS"
        )
    for axis in crs.axis_info:
        if axis.unit_conversion_factor != 1:
            raise InputError(f"the CRS {name!r} is in {axis.unit_name}, but a model is in metres")
    return crs


def crs_comments(crs: str | None) -> list[str]:
    """Lines "crs ...". Joined by spaces, what follows that word is the CRS."""
    lines = textwrap.wrap(
        " ".join((crs or "").split()), _LONGEST_LINE, break_long_words=False, break_on_hyphens=False
    )
    return [f"crs {line}" for line in lines]
