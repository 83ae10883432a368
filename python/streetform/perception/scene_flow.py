"""3D flow from two posed stereo pairs, with the platform's own motion taken out."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from streetform.errors import InputError
from streetform.perception.stereo import StereoCamera, grey_images
from streetform.validation import as_pose

_FEATURES = 2000
_LOOP_ERROR = 1.0  # pixels by which a feature may miss its start after all four images
_STATIC_ERROR = 3.0  # pixels by which it must miss the place where it would be if it stood still
_LEAST_DISPARITY = 8.0  # pixels; further away, a velocity is mostly noise
_FASTEST = 55.0  # m/s; a wrong disparity beside an outline looks faster
_NEIGHBOURS, _REACH, _AGREEMENT = 3, 2.0, 0.5  # so many within so many metres must move alike


def stereo_flow(
    camera: StereoCamera,
    before: tuple[ArrayLike, ArrayLike],
    after: tuple[ArrayLike, ArrayLike],
    world_from_cameras: tuple[ArrayLike, ArrayLike],
    seconds: float,
) -> NDArray[np.float64]:
    """(M, 6): where the features that move are in `after`, and their velocities, in the world.

    `before` and `after` are (left, right) images, `seconds` apart, and the poses are the left
    camera's.
    """
    if not 0 < seconds < np.inf:
        raise InputError(f"the time between two stereo pairs must be positive, not {seconds:g} s")
    first, second = (as_pose(pose, "world_from_cameras") for pose in world_from_cameras)
    seen_before, seen_after = _matches(grey_images(*before, *after))
    start, end = (camera.points(seen[:, :2], seen[:, 2]) for seen in (seen_before, seen_after))
    second_from_first = np.linalg.inv(second) @ first
    if_static = start @ second_from_first[:3, :3].T + second_from_first[:3, 3]
    moving = np.linalg.norm(camera.project(if_static) - seen_after, axis=1) > _STATIC_ERROR
    moving &= np.linalg.norm(end - if_static, axis=1) < _FASTEST * seconds
    turn = second[:3, :3].T
    points, velocities = end[moving] @ turn + second[:3, 3], (end - if_static)[moving] @ turn
    return _coherent(points, velocities / seconds)


def _matches(images: list[NDArray[np.uint8]]) -> tuple[NDArray[Any], NDArray[Any]]:
    """Column, row and disparity in each pair, of the corners that track round all four images."""
    import cv2

    left, right, next_left, next_right = images
    corners = cv2.goodFeaturesToTrack(left, _FEATURES, 0.01, 6)
    if corners is None:
        return np.empty((0, 3)), np.empty((0, 3))
    loop = [left, next_left, next_right, right, left]
    places, kept = [corners.reshape(-1, 2)], np.ones(len(corners), bool)
    for step in range(4):
        found, tracked, _ = cv2.calcOpticalFlowPyrLK(
            loop[step], loop[step + 1], places[-1], places[-1].copy(), winSize=(11, 11), maxLevel=5
        )
        places.append(found)
        kept &= tracked.ravel() > 0
    kept &= np.linalg.norm(places[4] - places[0], axis=1) < _LOOP_ERROR
    seen = []
    for own, other in ((places[4], places[3]), (places[1], places[2])):
        disparity, rise = (own - other).T
        kept &= (np.abs(rise) < _LOOP_ERROR) & (disparity > _LEAST_DISPARITY)
        seen.append(np.column_stack([own, disparity]).astype(np.float64))
    return seen[0][kept], seen[1][kept]


def _coherent(points: NDArray[np.float64], velocities: NDArray[np.float64]) -> NDArray[np.float64]:
    """A vehicle gives several features that move alike; a false match stands alone."""
    from scipy.spatial import KDTree

    own, other = KDTree(points).query_pairs(_REACH, output_type="ndarray").T
    speed = np.linalg.norm(velocities, axis=1)
    difference = np.linalg.norm(velocities[own] - velocities[other], axis=1)
    alike = difference < _AGREEMENT * np.minimum(speed[own], speed[other])
    pairs = np.concatenate([own[alike], other[alike]])
    return np.hstack([points, velocities])[np.bincount(pairs, minlength=len(points)) >= _NEIGHBOURS]
