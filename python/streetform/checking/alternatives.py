"""Other ways to read the poses of the sampled frames."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from streetform.errors import InputError
from streetform.io.poses.conventions import Convention, rolled_quaternions
from streetform.io.source import FrameSource

Poses = NDArray[np.float64]

# Between metres, centimetres and millimetres, and the depth units of TUM, KITTI and Replica.
_RATIOS = (1000 / 256, 5, 6.5535, 10, 100, 1000)


class Alternative(NamedTuple):
    topic: str
    fix: str
    poses: Poses


def conventions(
    source: FrameSource | None, indices: Sequence[int], poses: Poses, cameras: bool
) -> Iterator[Alternative]:
    """Those with the fewest changes come first."""
    if source is None or source.reread is None:
        yield from _of_arrays(poses, cameras)
    elif source.convention is not None:
        for other in _others(source.convention):
            try:
                again = source.reread(pose_convention=str(other))
                if len(again) != len(source):
                    continue
                known = again.poses
                read = [again.loaders[i]().pose if known is None else known[i] for i in indices]
            except InputError:
                continue
            yield Alternative("poses", f"pass --pose-convention {other}", np.array(read))


def scales(source: FrameSource | None, poses: Poses, cameras: bool) -> Iterator[Alternative]:
    """Scaling the poses' steps makes frames agree just as scaling the depths the other way does."""
    for factor in (*_RATIOS, *(1 / ratio for ratio in _RATIOS)):
        depths = _times("the depths" if cameras else "the points", 1 / factor)
        if cameras and source is not None:
            depths = (
                f"{_times('--depth-scale', factor)} "
                f"(from 1000, that makes --depth-scale {1000 * factor:.7g})"
            )
        fix = f"{depths}, or else {_times('the positions in the poses', factor)}"
        yield Alternative("units", fix, stretched(poses, factor))


def stretched(poses: Poses, factor: float) -> Poses:
    scaled = poses.copy()
    scaled[:, :3, 3] *= factor
    return scaled


def _times(what: str, factor: float) -> str:
    return (
        f"multiply {what} by {factor:.6g}" if factor > 1 else f"divide {what} by {1 / factor:.6g}"
    )


def _others(convention: Convention) -> Iterator[Convention]:
    choices = {field: not value for field, value in vars(convention).items() if value is not None}
    for count in range(len(choices)):
        for changes in combinations(choices.items(), count + 1):
            yield replace(convention, **dict(changes))


def _of_arrays(poses: Poses, cameras: bool) -> Iterator[Alternative]:
    orders = {
        "": poses,
        "read their quaternions as w, x, y, z": rolled_quaternions(poses, -1),
        "read their quaternions as x, y, z, w": rolled_quaternions(poses, 1),
    }
    given = Convention(opengl=False if cameras else None)
    for order, written in orders.items():
        for other in (given, *_others(given))[0 if order else 1 :]:
            steps = [
                order,
                "invert them" if other.inverted else "",
                "negate their second and third columns (OpenGL's axes)" if other.opengl else "",
            ]
            fix = f"change the poses: {', then '.join(filter(None, steps))}"
            yield Alternative("poses", fix, other.poses(written))
