"""Lengths beside the voxel size: the depths, the extent, and the memory that follows from them."""

from collections.abc import Sequence

import numpy as np

from streetform import _core
from streetform.checking.findings import Finding, rough
from streetform.checking.view import Floats, View
from streetform.memory import Budget
from streetform.settings import Settings
from streetform.volume.tiling import HALO

FARTHEST_SENSOR = 1e9  # voxels from the origin

_COLUMN = 12  # voxels; with its neighbours, it reaches as far beside a measurement as the region
_MARGINS = 11  # voxels below and above, together
_STATIONS = 32
_BYTES_PER_VOXEL = 75  # of the region, with a street's share of evidence


def check_units(views: Sequence[View], voxel_size: float, from_files: bool) -> Finding:
    ranges = np.concatenate([view.ranges for view in views])
    near, median, far = np.quantile(ranges, (0.1, 0.5, 0.9))
    text = f"the median range is {rough(median)} m, or {rough(median / voxel_size)} voxels"
    reach = _core.LONGEST_RAY * voxel_size
    if near <= reach and far >= voxel_size:
        return Finding("units", text)
    if near > reach:
        text += f": {len(ranges):,} points sampled, {(ranges > reach).sum():,} out of range"
    if not from_files:
        remedy = "convert them"
    elif views[0].is_camera:
        remedy = "give the units per metre with --depth-scale, or a model's size with --scale"
    else:
        remedy = "convert the scans and poses"
    size = "larger" if near > reach else "smaller"
    fix = f"if the units are not metres, {remedy}; if they are, pass a {size} --voxel-size"
    return Finding("units", text, fix, "problem")


def check_extent(positions: Floats, voxel_size: float) -> Finding:
    if (farthest := np.abs(positions).max()) >= FARTHEST_SENSOR * voxel_size:
        text = f"a pose is {farthest:.3g} m from the origin, over {FARTHEST_SENSOR:.0e} voxels"
        return Finding("extent", text, "move the origin, or pass a larger --voxel-size", "problem")
    sides = " x ".join(f"{side:,.1f}" for side in np.ptp(positions, axis=0))
    return Finding("extent", f"the sensor stays within {sides} m")


def estimate_bytes(views: Sequence[View], poses: Floats, settings: Settings) -> tuple[int, float]:
    """Of the largest tile, and how many voxels wide its contents are.

    It sets the nearest view down at the first places along the path.
    """
    typical = np.median(np.concatenate([view.ranges for view in views]))
    places = np.column_stack([poses[:, :3, 3] / typical, poses[:, :3, 0], poses[:, :3, 2]])
    stations = poses[np.sort(np.unique(np.round(2 * places), axis=0, return_index=True)[1])]
    grid_from_world = settings.grid_from_world() / settings.voxel_size
    clouds = []
    for pose in stations[:_STATIONS]:
        view = min(views, key=lambda view: float(np.linalg.norm(view.pose - pose)))
        points = view.points[view.ranges < _core.LONGEST_RAY * settings.voxel_size]
        clouds.append((points @ pose[:3, :3].T + pose[:3, 3]) @ grid_from_world.T)
    points, side = np.vstack(clouds), settings.tile_size
    points -= grid_from_world @ settings.origin
    tiles = np.floor(points[:, :2] / side + 0.5) @ (2.0**26, 1)
    parts = (points[tiles == tile] for tile in np.unique(tiles))
    sizes = ((_region_voxels(part), np.ptp(part[:, :2], axis=0).max()) for part in parts)
    voxels, width = max(sizes, default=(0, 0))
    return int(Budget.total_for(voxels * _BYTES_PER_VOXEL)), float(width)


def check_memory(needed: float, width: float, budget: Budget, settings: Settings) -> Finding:
    """`needed` is for the whole process, while it solves a tile whose contents have `width`."""
    text = f"a tile needs about {needed / 1e9:.2g} GB at a voxel size of {settings.voxel_size:g} m"
    if needed <= (free := budget.total):
        return Finding("memory", f"{text}, and {free / 1e9:.3g} GB may be used")
    share = max(budget.working, 1) / (needed - free + budget.working)
    # Most may lie along one street, or at a spot.
    side = (width * share**1.5 - 2 * HALO) // 64 * 64
    # Memory follows the area of the surfaces, but the margin around them shrinks more slowly.
    voxel_size = 1.1 * settings.voxel_size * share ** (-2 / 3)
    fix = f"--tile-size {side:.0f}" if side >= 128 else f"a voxel size of {voxel_size:.2g} m"
    text += f", but only {free / 1e9:.3g} GB may be used"
    return Finding("memory", text, f"{fix} should fit", "note")


def _region_voxels(points: Floats) -> float:
    """Of the columns beside the points, each over the heights that occur there."""
    columns = np.floor(points[:, :2] / _COLUMN).astype(np.int64) @ (1 << 32, 1)
    low = high = points[:, 2]
    for step in (1 << 32, 1):
        spread = np.concatenate([columns - step, columns, columns + step])
        columns, index = np.unique(spread, return_inverse=True)
        lows, highs = np.tile(low, 3), np.tile(high, 3)
        low, high = np.full(len(columns), np.inf), np.full(len(columns), -np.inf)
        np.minimum.at(low, index, lows)
        np.maximum.at(high, index, highs)
    return float((high - low + _MARGINS).sum() * _COLUMN**2)
