"""Coordinate reference systems as users name them."""

from __future__ import annotations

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
