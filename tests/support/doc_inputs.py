"""Small inputs, under the names that the snippets in the README and the docs use."""

import json
import shutil
from itertools import product

import numpy as np
import osmium
from PIL import Image

import depth_room
import small_streets
import streetform as sf
from junctions import TEE, TEE_TURNS, as_flow, drive, write_case
from painted import paint
from scenes import BUILDING, GROUND
from stereo_planes import BASELINE, INTRINSICS, pair, pose

ROOM_SCALE = 0.25  # keeps 2 cm voxels few


def scans():
    """Of a street with urban ids, out to 7 m."""
    for scan in small_streets.drive("lidar", places=small_streets.bend(3), labelled=True):
        ranges = np.linalg.norm(scan.points, axis=1)
        near = (ranges > 0) & (ranges < 7)
        yield scan.points[near], scan.pose, scan.labels[near]


def write_kitti_scans(folder):
    for name in ("velodyne", "labels"):
        (folder / name).mkdir(parents=True)
    (folder / "calib.txt").write_text("Tr: 1 0 0 0 0 1 0 0 0 0 1 0\n")
    np.savetxt(folder / "poses.txt", [place[:3].ravel() for _, place, _ in scans()])
    for index, (points, _, ids) in enumerate(scans()):
        np.pad(points, ((0, 0), (0, 1))).astype("<f4").tofile(folder / f"velodyne/{index}.bin")
        labels = np.select([ids == GROUND, ids == BUILDING], [40, 50])
        labels.astype("<u4").tofile(folder / f"labels/{index}.label")


def write_kitti_pairs(folder):
    lines = []
    for side in range(2):
        for index in range(2):
            depth_room.save(folder / f"image_{2 + side}/{index}.png", pair(0.4 * index)[side])
        projection = INTRINSICS @ np.c_[np.eye(3), (-side * BASELINE, 0, 0)]
        lines.append(f"P{2 + side}: " + " ".join(map(str, projection.ravel())))
    (folder / "calib.txt").write_text("\n".join(lines))
    np.savetxt(folder / "poses.txt", [pose(0.4 * index).ravel() for index in range(2)])


def write_room(folder):
    depth_room.save(folder / "camera-intrinsics.txt", depth_room.K)
    for index in range(3):
        place = depth_room.pose(index)
        depth, _ = depth_room.render(place)
        place[:3, 3] *= ROOM_SCALE
        depth_room.save(folder / f"frame-{index}.depth.png", ROOM_SCALE * depth, 1000)
        depth_room.save(folder / f"frame-{index}.pose.txt", place)


def write_camvid(folder):
    for index in range(2):
        image, labels = paint(index)
        depth_room.save(folder / f"train/{index}.png", image)
        depth_room.save(folder / f"trainannot/{index}.png", labels)
    (folder / "test").mkdir()
    Image.fromarray(paint(2)[0]).save(folder / "test/2.png")


def write_house(path):
    box = [[0, 2, 6, 4], [1, 5, 7, 3], [0, 4, 5, 1], [2, 3, 7, 6], [0, 1, 3, 2], [4, 6, 7, 5]]
    solid = {"type": "Solid", "lod": "1", "boundaries": [[[face] for face in box]]}
    city = {
        "type": "CityJSON",
        "version": "2.0",
        "transform": {"scale": [1, 1, 1], "translate": [2.6e6, 1.2e6, 400]},
        "vertices": list(product((0, 8), (0, 6), (0, 5))),
        "CityObjects": {"house": {"type": "Building", "geometry": [solid]}},
    }
    path.write_text(json.dumps(city))


def write_crossroads(path):
    places = [(0, 0), (-1, 0), (1, 0), (0, -1), (0, 1)]
    with osmium.SimpleWriter(path) as writer:
        for id_, place in enumerate(places, 1):
            location = tuple(10 + 0.001 * np.array(place))
            writer.add_node(osmium.osm.mutable.Node(id=id_, location=location))
        for id_, nodes in enumerate([(2, 1, 3), (4, 1, 5)], 1):
            tags = {"highway": "residential"}
            writer.add_way(osmium.osm.mutable.Way(id=id_, nodes=nodes, tags=tags))


def write_mesh(folder):
    write_kitti_scans(folder / "input")
    sf.reconstruct(sf.read_frames(folder / "input"), 0.4).mesh().save(folder / "street.ply")


def write_junction(folder):
    write_case(folder, [0, 90, 180])
    flow = as_flow([drive(TEE, *turn) for turn in TEE_TURNS])
    np.savetxt(folder / "flow.csv", flow, "%g", ",", header="x,y,vx,vy", comments="")
    truth = json.loads((folder / "truth.json").read_text()) | {"driven": TEE_TURNS}
    (folder / "truth.json").write_text(json.dumps(truth))


TOWNS = ("berlin-miraustr", "karlsruhe-kirchfeld", "london", "manhattan", "porto", "rome")
FILES = {
    write_kitti_scans: ["INPUT", "semantickitti/sequences/07", "sequences/07"],
    write_kitti_pairs: ["semantickitti/sequences/00"],
    write_room: ["7scenes/kitchen"],
    write_camvid: ["camvid"],
    write_house: ["city.json", "../shared/data/cityjson/city.json"],
    write_crossroads: ["town.osm.pbf", *(f"data/osm/{town}.osm.pbf" for town in TOWNS)],
    write_mesh: ["scans"],
    write_junction: ["cases/tee", "labelled-cases/tee", "data/junctions/train/tee"],
}


def write_files(folder):
    for write, names in FILES.items():
        for name in names:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            write(folder / name)
    (folder / "python/streetform/junction").mkdir(parents=True)
    shutil.copy(folder / "cases/tee/tracks.csv", folder)
    (folder / "my-classes.toml").write_text(
        "".join(f'[[class]]\nname = "wall {id_}"\nids = [{id_}]\n' for id_ in range(7))
    )


class Tensor(np.ndarray):
    """The part of PyTorch's tensor that the docs use."""

    permute = np.ndarray.transpose
    detach = cpu = np.ndarray.view
    numpy = np.ndarray.__array__


def variables():
    points, place, ids = next(scans())
    depth, walls = depth_room.render(depth_room.pose(0))
    scores = 5 * np.eye(7)[walls]
    views = [np.dstack([grey] * 3) for grey in (*pair(0), *pair(0, 0.3))]
    return {
        "my_scans": list(scans()),
        "frames": [sf.LidarScan(points, place)],
        "points": points,
        "world_from_sensor": place,
        "ids": ids,
        "depth": depth,
        "millimetres": (1000 * depth).astype(np.uint16),
        "intrinsics": depth_room.K,
        "pose": depth_room.pose(0),
        "last_pose": depth_room.pose(0),
        "world_from_camera": depth_room.pose(0),
        "scores": scores,
        "rgb": depth_room.photo(walls),
        "image": paint(3)[0],
        "batch": scores.transpose(2, 0, 1)[None],
        "network": lambda batch: batch.view(Tensor),
        "unary": np.random.default_rng(0).normal(size=(8, 8, 8, 3)),
        **dict(zip(("last_left", "last_right", "left", "right"), views, strict=True)),
    }
