"""ROS's tree of coordinate frames, from /tf and /tf_static."""

from collections.abc import Mapping, Sequence
from functools import reduce
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from streetform.errors import InputError
from streetform.io.poses.trajectory import Trajectory

Link = Trajectory | NDArray[np.float64]
"""A frame's pose in another: moving, or a fixed 4x4."""


class FrameTree:
    def __init__(self, links: Mapping[tuple[str, str], Link], max_gap: float) -> None:
        """`links` are by (parent, child)."""
        self._links, self._max_gap = links, max_gap

    def ancestors(self, frame: str) -> list[str]:
        """From the frame itself to its root."""
        chain = [frame]
        while parents := sorted(parent for parent, child in self._links if child == chain[-1]):
            if len(parents) > 1 or parents[0] in chain:
                raise InputError(
                    f"/tf is not a tree: {chain[-1]!r} is a child of {' and '.join(parents)}"
                )
            chain.append(parents[0])
        return chain

    def between(self, base: str, frame: str) -> Link | None:
        """`base_from_frame`; None if nothing joins them."""
        if base == frame:
            return np.eye(4)
        up, down = self.ancestors(base), self.ancestors(frame)
        if up[-1] != down[-1]:
            return None
        shared = set(up) & set(down)
        rising, falling = (
            [self._links[parent, child] for child, parent in pairwise(c) if child not in shared]
            for c in (up, down)
        )
        return compose([*map(_inverse, rising), *falling[::-1]], self._max_gap)


def compose(links: Sequence[Link], max_gap: float) -> Link:
    """The product of the links, at every time that one of them has a stamp for."""
    moving = [link for link in links if isinstance(link, Trajectory)]
    times = np.unique(np.concatenate([[], *(link.tracked[0] for link in moving)]))
    factors = [link.at(times, max_gap) if isinstance(link, Trajectory) else link for link in links]
    product: NDArray[np.float64] = reduce(np.matmul, factors, np.eye(4))
    return Trajectory(product, times, moving[0].name) if moving else product


def _inverse(link: Link) -> Link:
    if isinstance(link, Trajectory):
        times, poses = link.tracked
        return Trajectory(np.linalg.inv(poses).astype(np.float64), times, link.name)
    return np.linalg.inv(link).astype(np.float64)
