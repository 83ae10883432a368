from itertools import product

import numpy as np
import pytest

from road_maps import CRS, LAYOUTS, UTM, junction, mouth_offset, varied

lanelet2 = pytest.importorskip("lanelet2", reason="the lanelet2 package is not installed")
ORIGIN = lanelet2.io.Origin(0, 0)


def load(path, projector=None):
    projector = projector or lanelet2.projection.LocalCartesianProjector(ORIGIN)
    loaded, errors = lanelet2.io.loadRobust(str(path), projector)
    assert not errors
    return loaded


def routes(loaded, arms):
    """The pairs of arms, U-turns included, that lanelet2 finds a way between."""
    traffic = lanelet2.traffic_rules
    rules = traffic.create(traffic.Locations.Germany, traffic.Participants.Vehicle)
    graph = lanelet2.routing.RoutingGraph(loaded, rules)
    assert not graph.checkValidity()
    lanes = by_arms(loaded)
    paths = {
        (a, b): graph.shortestPath(lanes[a, None], lanes[None, b])
        for a, b in product(range(arms), repeat=2)
    }
    found = {turn: [lane.id for lane in path] for turn, path in paths.items() if path}
    assert all(path[1:-1] == [lanes[turn].id] for turn, path in found.items())
    return set(found)


def by_arms(loaded):
    def arm(lane, key):
        return int(lane.attributes[key]) if key in lane.attributes else None

    return {(arm(lane, "from_arm"), arm(lane, "to_arm")): lane for lane in loaded.laneletLayer}


@pytest.mark.parametrize("left_hand", [False, True])
def test_every_permitted_turn_is_routed_and_no_other(tmp_path, left_hand):
    for result in varied(3, left_hand=left_hand, center=(0, 0)):
        widths = result.layout.widths
        result.save(tmp_path / "all.osm")
        loaded = load(tmp_path / "all.osm")
        assert routes(loaded, len(widths)) == set(result.turns())
        for arm, width in enumerate(widths):
            line = by_arms(loaded)[arm, None].centerline
            start, end = (mouth_offset(result, arm, (line[i].x, line[i].y)) for i in (0, -1))
            assert start - end == pytest.approx(30, abs=1e-3)
            assert end.imag == pytest.approx(width / 4 * (1 if left_hand else -1), abs=1e-3)
        result.save(tmp_path / "driven.osm", driven_only=True)
        assert routes(load(tmp_path / "driven.osm"), len(widths)) == result.layout.driven


def test_a_lanelet_that_does_not_share_its_nodes_is_not_routed(tmp_path):
    path = tmp_path / "map.osm"
    junction(*LAYOUTS["cross"]).save(path)
    path.write_text(path.read_text().replace('<nd ref="2"/>', '<nd ref="5"/>', 1))
    assert (0, 1) not in routes(load(path), 4)


def test_utm_coordinates_come_back_to_a_millimetre(tmp_path):
    junction(*LAYOUTS["six"], center=(0, 0)).save(tmp_path / "local.osm")
    junction(*LAYOUTS["six"], center=UTM, crs=CRS).save(tmp_path / "utm.osm")
    projector = lanelet2.projection.UtmProjector(lanelet2.io.Origin(49, 8.4), False, False)
    local, utm = load(tmp_path / "local.osm"), load(tmp_path / "utm.osm", projector)
    assert len(routes(utm, 6)) == 30
    for point in utm.pointLayer:
        expected = np.add(UTM, (local.pointLayer[point.id].x, local.pointLayer[point.id].y))
        tagged = [float(point.attributes[key]) for key in ("local_x", "local_y")]
        assert np.abs([(point.x, point.y), tagged] - expected).max() < 1e-3
