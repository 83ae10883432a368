"""A junction as GeoJSON (RFC 7946)."""

import json
from typing import Any

import numpy as np

from streetform.io.maps.crs import Points
from streetform.io.maps.lanes import Lane
from streetform.io.maps.road_map import FORMAT_VERSION, RoadMap

_DEGREE_DIGITS, _METRE_DIGITS = 9, 4  # a tenth of a millimetre


def as_geojson(road_map: RoadMap) -> str:
    lanes, junction = road_map.lanes, road_map.junction
    about = {"kind": "junction", "name": road_map.name, "arms": len(lanes.inward)}
    about |= {"left_hand": junction.settings.left_hand, "notes": "; ".join(junction.notes)}
    features = [_feature("Point", _positions(road_map, np.zeros(1, complex))[0], about)]
    for lane in (*lanes.inward, *lanes.outward):
        features += _lane(road_map, lane, {"width": round(lane.widths[0], 3)})
    for turn, lane in lanes.turns.items():
        more = {"direction": lane.direction, "probability": road_map.probability(turn)}
        features += _lane(road_map, lane, more)
    frame = "longitude and latitude, WGS 84" if road_map.projection else road_map.frame()
    collection = {
        "type": "FeatureCollection",
        "name": road_map.name,
        "streetform": {"version": FORMAT_VERSION, "frame": frame},
        "features": features,
    }
    return json.dumps(collection) + "\n"


def _lane(road_map: RoadMap, lane: Lane, more: dict[str, Any]) -> list[dict[str, Any]]:
    inner, outer = lane.edges()
    counter_clockwise = np.r_[inner, outer[::-1], inner[0]][:: lane.side]
    about = {"from_arm": lane.from_arm, "to_arm": lane.to_arm, **more}
    middle = _positions(road_map, (inner + outer) / 2)
    return [
        _feature("Polygon", [_positions(road_map, counter_clockwise)], {"kind": "lane", **about}),
        _feature("LineString", middle, {"kind": "centerline", **about}),
    ]


def _positions(road_map: RoadMap, points: Points) -> Any:
    points, digits = road_map.center + points, _METRE_DIGITS
    if road_map.projection:
        points, digits = road_map.projection.to_degrees(points), _DEGREE_DIGITS
    return np.column_stack([points.real, points.imag]).round(digits).tolist()


def _feature(kind: str, coordinates: Any, properties: dict[str, Any]) -> dict[str, Any]:
    geometry = {"type": kind, "coordinates": coordinates}
    return {"type": "Feature", "geometry": geometry, "properties": properties}
