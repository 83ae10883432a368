"""What one frame adds, against NumPy in double precision."""

import numpy as np
import pytest
from scipy.ndimage import maximum_filter, minimum_filter
from scipy.spatial.transform import Rotation

import streetform as sf
from streetform import _core
from streetform.volume.fingerprints import frame_mark

URBAN = sf.load_classes("urban")
VOXEL = 0.05
CAMERA = np.array([[150.0, 3, 100], [0, 140, 66], [0, 0, 1]])
SHAPE = 135, 203


def camera(seed, depth=None, **more):
    rng, pose = np.random.default_rng(seed), np.eye(4)
    pose[:3, :3], pose[:3, 3] = Rotation.random(random_state=seed).as_matrix(), rng.normal(0, 3, 3)
    if depth is None:
        depth = 2 + 0.3 * np.sin(np.arange(SHAPE[1]) / 20) + rng.normal(0, 0.01, SHAPE)
        depth[40:80, 50:120] -= 1
    return sf.DepthFrame(depth, CAMERA, pose, **more)


def added(*frames):
    evidence = _core.Evidence(VOXEL)
    tallies = [frame.rays(URBAN).add_to(evidence, frame.pose) for frame in frames]
    voxels, sums, bricks, passes = evidence.arrays()
    brick, *offset = np.nonzero(passes.reshape(-1, 4, 4, 4))
    free = 4 * bricks[brick] + np.column_stack(offset)
    return dict(zip(map(tuple, voxels), sums, strict=True)), set(map(tuple, free)), tallies, passes


def as_scan(frame):
    return sf.LidarScan(frame.rays(URBAN).points, frame.pose)


@pytest.mark.parametrize("kind", [lambda frame: frame, as_scan], ids=["image", "scan"])
def test_voxels_hold_their_points_moments(kind):
    frames = [camera(0), camera(0, camera(0).depth + 0.04), camera(1)]
    found = added(*map(kind, frames))[0]
    rows, columns = np.indices(SHAPE).reshape(2, -1)
    rays = np.column_stack([columns, rows, np.ones_like(rows)]) @ np.linalg.inv(CAMERA).T
    world = [rays * f.depth.reshape(-1, 1) @ f.pose[:3, :3].T + f.pose[:3, 3] for f in frames]
    corners, offsets = np.divmod(np.vstack(world) / VOXEL, 1)
    voxels, owner = np.unique(corners.astype(int), axis=0, return_inverse=True)
    terms = [
        np.ones(len(offsets)),
        *offsets.T,
        *offsets.T**2,
        *(offsets * np.roll(offsets, -1, 1)).T,
    ]
    wanted = np.column_stack([np.bincount(owner.ravel(), term) for term in terms])
    got = np.array([found.get(tuple(voxel), np.zeros(26))[1:11] for voxel in voxels])
    # Single precision puts a few points on the other side of a face.
    assert np.isclose(got, wanted, atol=2e-3).all(axis=1).mean() > 0.995
    assert sum(sums[1] for sums in found.values()) == len(offsets)


@pytest.mark.parametrize("seed", range(4))
def test_an_image_frees_what_lies_before_its_depth_and_nothing_behind(seed):
    frame = camera(seed)
    hit, free, _, passes = added(frame)
    voxels = np.indices((140,) * 3).reshape(3, -1).T - 70 + (frame.pose[:3, 3] // VOXEL).astype(int)
    local = ((voxels + 0.5) * VOXEL - frame.pose[:3, 3]) @ frame.pose[:3, :3]
    u, v, z = (local @ CAMERA.T).T
    column, row = np.rint([u / z, v / z]).astype(int)
    seen = (z > 0) & (row >= 0) & (row < SHAPE[0]) & (column >= 0) & (column < SHAPE[1])
    voxels, z, pixel = voxels[seen], z[seen], (row[seen], column[seen])
    surely = z < minimum_filter(frame.depth, 3)[pixel] - 1.5 * VOXEL
    possibly = z < maximum_filter(frame.depth, 9)[pixel] - 0.5 * VOXEL
    assert len(set(map(tuple, voxels[surely])) - set(hit) - free) <= 2  # on the image's rim
    assert len(free - set(map(tuple, voxels[possibly]))) <= 2
    assert surely.sum() > 10_000 and passes.max() == 1 and not free & set(hit)


def test_an_image_with_few_depths_frees_about_what_its_rays_do():
    depth = camera(0).depth * (np.random.default_rng(0).random(SHAPE) < 0.3)
    image, rays = added(camera(0, depth))[1], added(as_scan(camera(0, depth)))[1]
    assert len(image & rays) > 0.5 * len(rays) and len(image) < 1.2 * len(rays)


def test_pixels_far_wider_than_a_voxel_free_only_their_rays():
    frame = sf.DepthFrame(np.full((4, 4), 50.0), [[4, 0, 1.5], [0, 4, 1.5], [0, 0, 1]], np.eye(4))
    assert 15_000 < len(added(frame)[1]) <= 16 * 50 / VOXEL


def test_every_pixel_is_accounted_for():
    depth, labels = camera(0).depth, np.ones(SHAPE, int)
    depth[0], depth[1], depth[2], depth[3], depth[4, :7] = 0, np.nan, np.inf, -1, 500
    labels[0, :50], labels[-1, :9] = URBAN.sky[0], URBAN.moving[0]
    _, free, (tally,), _ = added(frame := camera(0, depth, labels=labels))
    counts = {"invalid": 4 * SHAPE[1] - 50, "out_of_range": 7, "sky": 50, "moving": 9}
    assert tally == counts | {"used": depth.size - sum(counts.values())}
    reach = np.linalg.norm(np.array(list(free)) - frame.pose[:3, 3] / VOXEL, axis=1).max()
    assert 240 < reach < 260  # the sky's


def test_a_depth_frame_keeps_the_mark_that_saved_models_know_it_by():
    count = np.arange(96 * 128).reshape(96, 128)
    depth = np.where(count < 128, -1, 1 + count % 97 / 16)
    matrix = [[100, 2, 60], [0, 110, 50], [0, 0, 1]]
    frame = sf.DepthFrame(depth, matrix, np.eye(4), labels=count % 5)
    assert frame_mark(frame.rays(URBAN), frame.pose) == 3077169497315790552
