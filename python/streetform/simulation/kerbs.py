"""A simulated drive as a segmenter that tells the road from the pavement would label it."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from streetform.classes import ClassSet, SolidClass, load_classes
from streetform.frames import LidarScan
from streetform.simulation.drive import Drive
from streetform.simulation.roadside import GROUND
from streetform.simulation.scene import transform

ROAD = 6


def classes_with_road() -> ClassSet:
    urban = load_classes("urban")
    road = SolidClass(name="road", ids=(ROAD,), kind="ground")
    return urban.model_copy(update={"classes": (*urban.classes, road)})


def scans_with_road(drive: Drive) -> Iterator[LidarScan]:
    """The drive's scans, in which ground on a travel lane has the id `ROAD`."""
    town = drive._recipe.world()[0]
    roads = [*town.driven, *town.side_roads]
    starts, ends = np.array([(road.start, road.end) for road in roads]).T
    widths = np.array([road.width for road in roads])
    for scan in drive:
        assert isinstance(scan, LidarScan) and scan.labels is not None
        ground = np.flatnonzero(scan.labels == GROUND)
        x, y, _ = drive.scene.to_street(transform(scan.pose, scan.points[ground])).T
        offsets = (x + 1j * y)[:, None] - starts
        nearest = (offsets / (ends - starts)).real.clip(0, 1) * (ends - starts)
        labels = scan.labels.copy()
        labels[ground[(np.abs(offsets - nearest) < widths / 2).any(axis=1)]] = ROAD
        yield replace(scan, labels=labels)
