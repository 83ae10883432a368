"""Drives over open ground, on which only the labels say where the roads are."""

import numpy as np

import streetform as sf

ROAD, LAWN, WALL = 1, 2, 3
CLASSES = sf.ClassSet.model_validate(
    {
        "class": [
            {"name": "road", "ids": [ROAD], "kind": "ground"},
            {"name": "lawn", "ids": [LAWN], "kind": "ground"},
            {"name": "wall", "ids": [WALL], "kind": "structure"},
        ]
    }
)


def star(center, headings_deg, width=7.0):
    """Whether places, as complex numbers, are on a junction's arms."""

    def on_road(places):
        local = (places[:, None] - center) * np.exp(-1j * np.radians(headings_deg))
        return (np.hypot(local.imag, np.minimum(local.real, 0)) < width / 2).any(axis=1)

    return on_road


def scans(path, on_road, grade=0.0, extra=None, world=None):
    """`extra` is (N, 3) points of wall, and `world` is a 4 x 4 motion of the whole town."""
    rng = np.random.default_rng(0)
    for place in np.asarray(path, complex):
        around = 27 * np.sqrt(rng.random(12_000)) * np.exp(2j * np.pi * rng.random(12_000)) + place
        points = np.column_stack([around.real, around.imag, grade * around.real])
        labels = np.where(on_road(around), ROAD, LAWN)
        if extra is not None:
            points, labels = np.vstack([points, extra]), np.r_[labels, [WALL] * len(extra)]
        pose = np.eye(4)
        pose[:3, 3] = place.real, place.imag, grade * place.real + 1.8
        yield sf.LidarScan(
            points - pose[:3, 3], pose if world is None else world @ pose, labels=labels
        )


def model_of(path, on_road, up="z", **options):
    return sf.reconstruct(scans(path, on_road, **options), 0.4, classes=CLASSES, up=up)
