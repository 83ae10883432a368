"""The map formats, by name and by suffix."""

from collections.abc import Callable
from typing import NamedTuple

from streetform.io.maps.geojson import as_geojson
from streetform.io.maps.lanelet import as_lanelet2
from streetform.io.maps.opendrive import as_opendrive
from streetform.io.maps.road_map import RoadMap


class Format(NamedTuple):
    suffix: str
    as_text: Callable[[RoadMap], str]


FORMATS = {
    "geojson": Format(".geojson", as_geojson),
    "lanelet2": Format(".osm", as_lanelet2),
    "opendrive": Format(".xodr", as_opendrive),
}
