"""Picks the few frames that are checked, and keeps them so that none is loaded twice."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass
from itertools import chain, islice
from operator import length_hint
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from streetform.errors import InputError
from streetform.frames import DepthFrame, Frame, LidarScan
from streetform.io.source import FrameSource

# From the middle frame. Whatever the frame rate, some pair has moved enough and still overlaps.
_LADDER = np.array([0, 1, 3, 9, 27])
_HELD = 5  # of frames that can be read only once


@dataclass(frozen=True, eq=False)
class Sample:
    frames: dict[int, Frame]
    """By their indices, in order."""
    count: int
    """Of all frames; 0 if that is unknown."""
    poses: NDArray[np.float64] | None
    """Of all frames, where they are known without loading each."""
    source: FrameSource | None
    stream: Iterator[Frame]
    """All frames, once. It empties `frames` as it passes them."""


def take_sample(frames: Iterable[Frame]) -> Sample:
    if isinstance(frames, str | Path | DepthFrame | LidarScan) or not isinstance(frames, Iterable):
        raise InputError("frames must be an iterable of frames, such as read_frames(path) gives")
    if isinstance(frames, FrameSource):
        loaders = frames.loaders
        return _spread(lambda index: loaders[index](), len(frames), frames.poses, frames)
    if isinstance(frames, list | tuple):
        poses = np.array([_frame(*entry).pose for entry in enumerate(frames)])
        return _spread(frames.__getitem__, len(frames), poses, None)

    count, rest = length_hint(frames), (_frame(*entry) for entry in enumerate(frames))
    # Copies, because a generator may fill the same arrays for each frame.
    held = dict(enumerate(map(deepcopy, islice(rest, _HELD))))
    _require_frames(len(held))
    count = len(held) if len(held) < _HELD else count
    return Sample(held, count, None, None, chain(map(held.pop, list(held)), rest))


def _spread(
    load: Callable[[int], Frame],
    count: int,
    poses: NDArray[np.float64] | None,
    source: FrameSource | None,
) -> Sample:
    _require_frames(count)
    candidates = np.arange(count) if poses is None else _moving(poses)
    held = {index: _frame(index, load(index)) for index in _pick(candidates.tolist())}
    stream = (held.pop(i) if i in held else _frame(i, load(i)) for i in range(count))
    return Sample(held, count, poses, source, stream)


def _pick(candidates: Sequence[int]) -> list[int]:
    last = len(candidates) - 1
    start = max((last - _LADDER[-1]) // 2, 0)
    return sorted({candidates[i] for i in (0, *np.minimum(start + _LADDER, last), last)})


def _moving(poses: NDArray[np.float64]) -> NDArray[np.intp]:
    """The frames that have a pose, without those in which the sensor waits."""
    posed = np.flatnonzero(np.isfinite(poses).all(axis=(1, 2)))
    if len(posed) <= _LADDER[-1]:
        return posed if len(posed) else np.zeros(1, np.intp)
    steps = np.linalg.norm(np.diff(poses[posed], axis=0), axis=(1, 2))
    return posed.compress(np.append(True, steps >= 0.1 * np.quantile(steps, 0.9)))


def _require_frames(count: int) -> None:
    if not count:
        raise InputError("there are no frames")


def _frame(index: int, frame: object) -> Frame:
    if not isinstance(frame, DepthFrame | LidarScan):
        raise InputError(
            f"frame {index} is a {type(frame).__name__}; wrap its arrays in a "
            "streetform.DepthFrame or a streetform.LidarScan"
        )
    return frame
