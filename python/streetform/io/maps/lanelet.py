"""A junction as a Lanelet2 map. Lanelets follow each other where they share their end nodes."""

from itertools import count
from xml.dom.minidom import Document, Element

import numpy as np

from streetform.io.maps.crs import Points
from streetform.io.maps.markup import add, as_text
from streetform.io.maps.road_map import FORMAT_VERSION, RoadMap

# Of WGS 84 at the equator: east, and north.
_METRES_PER_DEGREE = 111_319.490_793, 110_574.275_822
_ROAD = {"type": "lanelet", "subtype": "road", "location": "urban", "one_way": "yes"}


def as_lanelet2(road_map: RoadMap) -> str:
    osm, lanes = _Osm(road_map), road_map.lanes
    middles, entries, exits = [], [], []
    for arm, (inward, outward) in enumerate(zip(lanes.inward, lanes.outward, strict=True)):
        middle, entry, exit_ = map(osm.nodes, (*inward.edges(), outward.edges()[1]))
        divider = osm.way(middle, type="line_thin", subtype="solid")
        osm.lanelet(divider, osm.way(entry, type="road_border"), from_arm=arm)
        osm.lanelet(divider, osm.way(exit_, type="road_border"), to_arm=arm)
        middles.append(middle[-1])
        entries.append(entry[-1])
        exits.append(exit_[0])
    for (a, b), lane in lanes.turns.items():
        inner, outer = (osm.nodes(edge[1:-1]) for edge in lane.edges())
        osm.lanelet(
            osm.way([middles[a], *inner, middles[b]], type="virtual"),
            osm.way([entries[a], *outer, exits[b]], type="virtual"),
            from_arm=a,
            to_arm=b,
            turn_direction=lane.direction,
            probability=road_map.probability((a, b)),
        )
    return osm.text()


class _Osm:
    def __init__(self, road_map: RoadMap) -> None:
        self._map, self._ids, self._document = road_map, count(1), Document()
        self._root = add(self._document, "osm", version="0.6", generator="streetform")
        add(self._root, "MetaInfo", streetform_version=FORMAT_VERSION, frame=road_map.frame())

    def nodes(self, points: Points) -> list[str]:
        metres = self._map.center + points
        if self._map.projection:
            degrees = self._map.projection.to_degrees(metres)
        else:
            degrees = points.real / _METRES_PER_DEGREE[0] + 1j * points.imag / _METRES_PER_DEGREE[1]
        ids = []
        for place, local in np.column_stack([degrees, metres]).tolist():
            node = self._add("node", lat=f"{place.imag:.11f}", lon=f"{place.real:.11f}")
            ids.append(_tag(node, ele=0, local_x=f"{local.real:.4f}", local_y=f"{local.imag:.4f}"))
        return ids

    def way(self, nodes: list[str], **tags: object) -> str:
        way = self._add("way")
        for node in nodes:
            add(way, "nd", ref=node)
        return _tag(way, **tags)

    def lanelet(self, inner: str, outer: str, **tags: object) -> None:
        relation = self._add("relation")
        roles = ("right", "left") if self._map.junction.settings.left_hand else ("left", "right")
        for way, role in zip((inner, outer), roles, strict=True):
            add(relation, "member", type="way", ref=way, role=role)
        _tag(relation, **_ROAD, junction=self._map.name, **tags)

    def text(self) -> str:
        order = ["MetaInfo", "node", "way", "relation"]  # which OSM tools rely on
        self._root.childNodes.sort(key=lambda element: order.index(element.nodeName or ""))
        return as_text(self._document)

    def _add(self, tag: str, **attributes: object) -> Element:
        return add(self._root, tag, id=next(self._ids), visible="true", version=1, **attributes)


def _tag(element: Element, /, **tags: object) -> str:
    """Tags the element, and gives its id."""
    for key, value in tags.items():
        add(element, "tag", k=key, v=value)
    return element.getAttribute("id")
