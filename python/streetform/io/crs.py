"""Coordinate reference systems as users name them."""

from __future__ import annotations

import textwrap
from typing import TYPE_CHECKING

from streetform.errors import InputError
from streetform.extras import require

if TYPE_CHECKING:
    from pyproj import CRS


def parse_crs(text: str) -> CRS:
    require("pyproj", "geo", "a coordinate reference system")
    import pyproj

    try:
        return pyproj.CRS(text)
    except pyproj.exceptions.CRSError as error:
        raise InputError(
            f"the CRS {text!r:.60} is unknown; --crs takes one such as EPSG:32632"
        ) from error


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
