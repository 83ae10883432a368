"""A junction as a Lanelet2 map. Lanelets follow each other where they share their end nodes."""

from itertools import chain, count
from xml.sax.saxutils import quoteattr

import numpy as np

from streetform.io.maps.crs import Points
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
    """Written as text, since a DOM of thousands of nodes takes longer than the inference."""

    def __init__(self, road_map: RoadMap) -> None:
        self._map, self._ids = road_map, count(1)
        self._elements: dict[str, list[str]] = {"node": [], "way": [], "relation": []}

    def nodes(self, points: Points) -> list[int]:
        metres = self._map.center + points
        if self._map.projection:
            degrees = self._map.projection.to_degrees(metres)
        else:
            east, north = _METRES_PER_DEGREE
            degrees = np.asarray(points.real / east + 1j * points.imag / north, complex)
        return [
            self._add(
                "node",
                '<tag k="ele" v="0"/>'
                f'<tag k="local_x" v="{local.real:.4f}"/><tag k="local_y" v="{local.imag:.4f}"/>',
                f' lat="{place.imag:.11f}" lon="{place.real:.11f}"',
            )
            for place, local in np.column_stack([degrees, metres]).tolist()
        ]

    def way(self, nodes: list[int], **tags: object) -> int:
        return self._add("way", "".join(f'<nd ref="{node}"/>' for node in nodes) + _tags(**tags))

    def lanelet(self, inner: int, outer: int, **tags: object) -> None:
        left, right = (outer, inner) if self._map.junction.settings.left_hand else (inner, outer)
        members = (
            f'<member type="way" ref="{left}" role="left"/>'
            f'<member type="way" ref="{right}" role="right"/>'
        )
        self._add("relation", members + _tags(**_ROAD, junction=self._map.name, **tags))

    def text(self) -> str:
        frame = quoteattr(self._map.frame())
        return (
            '<?xml version="1.0" encoding="UTF-8"?>\n<osm version="0.6" generator="streetform">\n'
            f' <MetaInfo streetform_version="{FORMAT_VERSION}" frame={frame}/>\n'
            f"{''.join(chain(*self._elements.values()))}</osm>\n"
        )

    def _add(self, kind: str, content: str, attributes: str = "") -> int:
        number = next(self._ids)
        self._elements[kind].append(
            f' <{kind} id="{number}" visible="true" version="1"{attributes}>{content}</{kind}>\n'
        )
        return number


def _tags(**tags: object) -> str:
    return "".join(f'<tag k="{key}" v={quoteattr(str(value))}/>' for key, value in tags.items())
