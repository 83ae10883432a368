"""A junction as ASAM OpenDRIVE 1.7.

Arm i is road i + 1, and runs towards the junction. The turn from arm a to arm b is the connecting
road 100 + 10 (a + 1) + (b + 1). A lane's id is its side of the reference line.
"""

import math
from xml.dom.minidom import Document, Element  # ElementTree writes no CDATA.

from streetform.io.maps.lanes import Lane
from streetform.io.maps.road_map import FORMAT_VERSION, RoadMap

_JUNCTION, _NO_JUNCTION = 100, -1


def as_opendrive(road_map: RoadMap) -> str:
    document, lanes = Document(), road_map.lanes
    root = _add(document, "OpenDRIVE")
    header = _add(root, "header", revMajor=1, revMinor=7, name=road_map.name, vendor="streetform")
    if road_map.projection:
        reference = document.createCDATASection(road_map.projection.proj_string())
        _add(header, "geoReference").appendChild(reference)
    _add(header, "userData", code="streetform_version", value=FORMAT_VERSION)
    _add(header, "userData", code="frame", value=road_map.frame())

    joined = {arm for turn in lanes.turns for arm in turn}
    for arm, lane in enumerate(lanes.inward):
        road, link = _road(root, road_map, lane, f"arm {arm}", arm + 1)
        if arm in joined:
            _add(link, "successor", elementType="junction", elementId=_JUNCTION)
        _lanes(road, lane, (1, -1))
    if lanes.turns:
        _junction(root, road_map)
    return document.toprettyxml(" ", encoding="UTF-8").decode()


def _junction(root: Element, road_map: RoadMap) -> None:
    junction = _add(root, "junction", id=_JUNCTION, name=road_map.name)
    for index, ((a, b), lane) in enumerate(road_map.lanes.turns.items()):
        number = _JUNCTION + 10 * (a + 1) + b + 1
        road, link = _road(root, road_map, lane, f"arm {a} to arm {b}", number)
        lane_link = _lanes(road, lane, (lane.side,))[lane.side]
        for tag, arm, side in (("predecessor", a, lane.side), ("successor", b, -lane.side)):
            _add(link, tag, elementType="road", elementId=arm + 1, contactPoint="end")
            _add(lane_link, tag, id=side)
        _add(road, "userData", code="probability", value=road_map.probability((a, b)))
        roads = {"incomingRoad": a + 1, "connectingRoad": number}
        connection = _add(junction, "connection", id=index, **roads, contactPoint="start")
        _add(connection, "laneLink", **{"from": lane.side, "to": lane.side})
    root.appendChild(junction)  # The schema wants it after the roads.


def _road(
    root: Element, road_map: RoadMap, lane: Lane, name: str, number: int
) -> tuple[Element, Element]:
    """A road along the lane's reference line, and its empty link."""
    road = _add(
        root,
        "road",
        name=name,
        length=lane.length,
        id=number,
        junction=_JUNCTION if lane.is_turn else _NO_JUNCTION,
        rule="LHT" if lane.side > 0 else "RHT",
    )
    link, plan, driven = _add(road, "link"), _add(road, "planView"), 0.0
    for piece in lane.pieces:
        start, heading = road_map.center + piece.start, math.remainder(piece.heading, math.tau)
        geometry = _add(
            plan, "geometry", s=driven, x=start.real, y=start.imag, hdg=heading, length=piece.length
        )
        if piece.curvature:
            _add(geometry, "arc", curvature=piece.curvature)
        else:
            _add(geometry, "line")
        driven += piece.length
    return road, link


def _lanes(road: Element, lane: Lane, sides: tuple[int, ...]) -> dict[int, Element]:
    """Gives the road a lane of that width on some sides. Returns their empty links."""
    section, links = _add(_add(road, "lanes"), "laneSection", s=0), {}
    for side, tag in ((1, "left"), (0, "center"), (-1, "right")):
        if side and side not in sides:
            continue
        kind = "driving" if side else "none"
        element = _add(_add(section, tag), "lane", id=side, type=kind, level="false")
        if side:
            links[side] = _add(element, "link")
            width = dict(zip("abcd", lane.width_polynomial(), strict=True))
            _add(element, "width", sOffset=0, **width)
        elif not lane.is_turn:
            _add(element, "roadMark", sOffset=0, type="solid", color="standard")
    return links


def _add(parent: Document | Element, tag: str, /, **attributes: object) -> Element:
    element = (parent.ownerDocument or Document()).createElement(tag)
    for key, value in attributes.items():
        element.setAttribute(key, str(value))
    parent.appendChild(element)
    return element
