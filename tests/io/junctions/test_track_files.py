"""Whole track files, as data sets and receivers give them."""

import numpy as np
import pyproj
import pytest

import streetform as sf
from junctions import drive, heading_error, layout
from streetform.errors import InputError

TRUTH = layout([10, 100, 190], center=(456_000, 5_430_000))
CARS = [drive(TRUTH, *turn) for turn in [(0, 2), (1, 0), (2, 1)]]
PARKED = TRUTH.center + np.random.default_rng(0).normal((20, -9), 0.1, (50, 2))
# They cross where a fourth arm could be.
WALKERS = [drive(layout([100, 280], center=TRUTH.center), *turn) for turn in [(0, 1), (1, 0)]]


def write(path, header, row, tracks, types=("",) * 9):
    rows = [
        row.format(id=id_, t=t, x=x, y=y, type=types[id_])
        for id_, track in enumerate(tracks)
        for t, (x, y) in enumerate(track)
    ]
    path.write_text("\n".join([header, *np.random.default_rng(0).permutation(rows)]))
    return path


def assert_truth(junction):
    assert len(junction.layout.widths) == 3 and heading_error(junction.layout, TRUTH) < 4
    assert junction.layout.center == pytest.approx(TRUTH.center, abs=2)


@pytest.mark.parametrize(
    ("header", "row", "others"),
    [
        (
            "recordingId,trackId,frame,xCenter,yCenter",
            "7,{id},{t},{x},{y}",
            ["pedestrian", "bicycle"],
        ),
        (
            "track_id,frame_id,agent_type,x,y,psi_rad",
            "P{id},{t},{type},{x},{y},",
            ["pedestrian/bicycle"] * 2,
        ),
        (
            "track_id,object_type,timestep,position_x,position_y",
            "a-{id},{type},{t},{x},{y}",
            ["TYPE_PEDESTRIAN", "cyclist"],
        ),
    ],
    ids=["inD", "INTERACTION", "Argoverse"],
)
def test_unsorted_tracks_with_parked_cars_and_people(tmp_path, header, row, others):
    types = ["car", "motorcyclist", "Motor bike", "moped", *others]
    path = write(tmp_path / "07_tracks.csv", header, row, [*CARS, PARKED, *WALKERS], types)
    if "type" not in header:
        assert len(sf.infer_junction(sf.read_case(path)).layout.widths) == 4
        meta = "".join(f"7,{id_},{name}\n" for id_, name in enumerate(types))
        (tmp_path / "07_tracksMeta.csv").write_text("recordingId,trackId,class\n" + meta)
    evidence = sf.read_case(path)
    assert evidence.tracks[:, 2:] == pytest.approx(np.vstack([*CARS, PARKED]), abs=1e-6)
    assert_truth(sf.infer_junction(evidence))


def test_most_of_a_tracks_rows_decide_its_type(tmp_path):
    rows = "1,0,1,0,car\n1,1,2,0,bike\n1,2,3,0,car\n2,0,7,0,bike\n2,1,8,0,car\n2,2,9,0,bike\n"
    (tmp_path / "a.csv").write_text("id,t,x,y,label\n" + rows)
    assert sf.read_case(tmp_path / "a.csv").tracks[:, 2].tolist() == [1, 2, 3]


def in_degrees(folder, crs="EPSG:32632", tracks=CARS):
    degrees = [np.transpose(pyproj.Proj(crs)(*track.T, inverse=True)) for track in tracks]
    degrees[0] = np.vstack([degrees[0], (0, 0)])
    return write(folder / "tracks.csv", "id,time,Lat (deg),Lon (°)", "{id},{t},{y},{x}", degrees)


@pytest.mark.parametrize("crs", ["EPSG:32632", "EPSG:32719", "EPSG:32601"])
def test_longitude_and_latitude_go_to_their_utm_zone(tmp_path, crs):
    evidence = sf.read_case(in_degrees(tmp_path, crs))
    assert evidence.crs == crs
    assert np.abs(evidence.tracks[:, 2:] - np.vstack(CARS)).max() < 1e-3


def test_tracks_across_the_antimeridian_keep_their_length(tmp_path):
    (tmp_path / "a.csv").write_text("id,t,lon,lat\n1,0,179.9999,-16.8\n1,1,-179.9999,-16.8\n")
    length = pyproj.Geod(ellps="WGS84").inv(179.9999, -16.8, -179.9999, -16.8)[2]
    step = np.diff(sf.read_case(tmp_path / "a.csv").tracks[:, 2:], axis=0)
    assert np.linalg.norm(step) == pytest.approx(length, rel=2e-3)


def test_the_junction_knows_its_crs_and_an_observer_in_degrees_is_converted_in_the_error(tmp_path):
    evidence = sf.read_case(in_degrees(tmp_path))
    lon, lat = pyproj.Proj(evidence.crs)(455_985, 5_429_995, inverse=True)
    for observer in [(lon, lat, 10), (lat, lon, 10)]:
        with pytest.raises(InputError, match=r"give 455985\.00,5429995\.00,10"):
            sf.infer_junction(evidence, observer=observer)
    junction = sf.infer_junction(evidence, observer=(455_985, 5_429_995, 10))
    assert_truth(junction)
    assert junction.as_dict()["crs"] == "EPSG:32632"


def test_flow_in_degrees_is_turned_from_east_and_north_to_the_grid(tmp_path):
    (tmp_path / "flow.csv").write_text("lon,lat,vx,vy\n11.9,60,0,10\n")
    here, north = np.transpose(pyproj.Proj("EPSG:32632")([11.9, 11.9], [60, 60.0001]))
    expected = [*here, *10 * (north - here) / np.linalg.norm(north - here)]
    assert sf.read_case(tmp_path).flow[0] == pytest.approx(expected, abs=1e-3)


def test_degrees_beside_metres_need_a_crs_which_also_reveals_swapped_columns(tmp_path):
    tracks = in_degrees(tmp_path)
    (tmp_path / "flow.csv").write_text("x,y,vx,vy\n456000,5430000,1,0\n")
    with pytest.raises(InputError, match="name their system with --crs"):
        sf.read_case(tmp_path)
    assert sf.read_case(tmp_path, "EPSG:25832").tracks[0, 2:] == pytest.approx(CARS[0][0], abs=0.01)
    tracks.write_text(tracks.read_text().replace("Lat (deg),Lon (°)", "lon,lat"))
    with pytest.raises(InputError, match="swapped"):
        sf.read_case(tmp_path, "EPSG:25832")
