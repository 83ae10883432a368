"""Reads the junctions of an OpenStreetMap extract."""

from os import PathLike
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from streetform.errors import InputError
from streetform.extras import require
from streetform.io.junctions.roads import Roads

_MAIN = ("trunk", "primary", "secondary", "tertiary")
_LINKS = tuple(f"{kind}_link" for kind in _MAIN)
_MOTORWAYS = ("motorway", "motorway_link")
_ROADS = (*_MAIN, *_LINKS, *_MOTORWAYS, "unclassified", "residential", "living_street")
_ONE_WAY = {"yes": 1, "true": 1, "1": 1, "-1": -1}
_JUNCTIONS_PER_PLAIN_SAMPLE = 5


def read_osm_junctions(path: str | PathLike[str]) -> list[NDArray[np.float64]]:
    """Each junction's arm headings, ascending, in degrees counter-clockwise from east.

    The junctions of 3 to 6 arms come first, then a fifth as many two-arm points on plain road.
    """
    roads = _read_roads(Path(path))
    junctions = roads.junctions()
    plain = roads.plain_places(round(len(junctions) / _JUNCTIONS_PER_PLAIN_SAMPLE))
    return [np.sort(np.angle(arms, deg=True) % 360) for arms in (*junctions, *plain)]


def _read_roads(path: Path) -> Roads:
    """The public roads for cars."""
    require("osmium", "osm", "reading OpenStreetMap")
    import osmium

    if not path.is_file():
        raise InputError(f"{path}: is not a file")
    roads = Roads()
    wanted = osmium.filter.TagFilter(*(("highway", kind) for kind in (*_ROADS, "mini_roundabout")))
    try:
        for item in osmium.FileProcessor(str(path)).with_locations().with_filter(wanted):
            tags = dict(item.tags)
            if isinstance(item, osmium.osm.Node):
                roads.shunned.add(item.id)
            elif isinstance(item, osmium.osm.Way) and _is_public(tags):
                located = {n.ref: complex(n.lon, n.lat) for n in item.nodes if n.location.valid()}
                _add_way(roads, [node.ref for node in item.nodes], located, tags)
    except (RuntimeError, ValueError, osmium.InvalidLocationError) as error:
        raise InputError(f"{path}: is not a readable .osm or .osm.pbf file ({error})") from error
    return roads


def _is_public(tags: dict[str, str]) -> bool:
    access = tags.get("motorcar") or tags.get("motor_vehicle") or tags.get("access")
    return access not in ("no", "private") and tags.get("area") != "yes"


def _add_way(
    roads: Roads, nodes: list[int], located: dict[int, complex], tags: dict[str, str]
) -> None:
    if tags["highway"] in _MOTORWAYS or tags.get("junction") in ("roundabout", "circular"):
        roads.shunned.update(nodes)
    one_way = _ONE_WAY.get(tags.get("oneway", ""), 0)
    roads.add(nodes, located, tags.get("name", ""), one_way, link=tags["highway"] in _LINKS)
