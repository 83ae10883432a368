"""Whether overlapping frames agree, and whether they would under another convention or unit."""

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import chain, combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from streetform.checking.alternatives import Alternative, Poses, conventions, scales, stretched
from streetform.checking.findings import Finding
from streetform.checking.view import View
from streetform.io.source import FrameSource

_PAIRS = 10
_LEAST_POINTS = 200  # of a frame that is compared
_OVERLAP = 0.15  # the least share of points that the other frame judges
_GOOD = 0.01  # the most conflict of frames that plainly agree
_FAIR = 0.1  # and of frames that an alternative is said to bring together
_POOR = 0.3
_CLEAR = 0.25  # the least share of points that meet, in a pair that counts towards a refusal


class _Scores(NamedTuple):
    """For each pair, the shares of points on the other frame's surfaces, and in its free space."""

    on: NDArray[np.float64]
    through: NDArray[np.float64]

    @property
    def overlap(self) -> NDArray[np.bool_]:
        return self.on + self.through > _OVERLAP

    @property
    def conflict(self) -> NDArray[np.float64]:
        return self.through / np.maximum(self.on + self.through, 1e-9)

    @property
    def merit(self) -> float:
        return float((self.on - self.through).mean())

    def cleaner(self, other: "_Scores") -> NDArray[np.bool_]:
        return other.conflict > 2.5 * self.conflict + 0.02

    def beats(self, other: "_Scores") -> NDArray[np.bool_]:
        """Where these frames agree, and clearly better than the others."""
        agree = self.overlap & (self.conflict < _FAIR)
        return agree & (self.on > np.where(self.cleaner(other), 1, 3) * other.on)


def check_agreement(views: Mapping[int, View], source: FrameSource | None) -> Finding:
    """A problem needs an alternative that wins on several pairs and loses on none.

    Open ground, a corridor and traffic that keeps pace look alike from everywhere. So a convention
    must also beat a sensor that stands still, and a unit must beat shorter and longer steps.
    """
    indices = [index for index, view in views.items() if len(view.points) >= _LEAST_POINTS]
    used = [views[index] for index in indices]
    pairs = sorted(combinations(range(len(used)), 2), key=lambda p: indices[p[1]] - indices[p[0]])
    if not pairs:
        return Finding("poses", "there are no two frames to compare")
    score = partial(_score, used, pairs[:_PAIRS])
    poses = np.array([view.pose for view in used])
    given = score(poses)
    if (given.overlap & (given.conflict < _GOOD)).mean() > 0.85:
        return _verdict(given)
    still = score(np.broadcast_to(np.eye(4), poses.shape))
    if (given.beats(still) & given.beats(score(stretched(poses, 0)))).mean() >= 0.5:
        return _verdict(given)

    cameras = all(view.is_camera for view in used)
    better = []
    for other in chain(
        conventions(source, indices, poses, cameras), scales(source, poses, cameras)
    ):
        scores = score(other.poses)
        wins = scores.beats(given)
        if not wins.any() or given.beats(scores).any():
            continue
        if other.topic == "units":
            wins &= scores.cleaner(score(stretched(other.poses, 0)))
            wins &= scores.cleaner(score(stretched(other.poses, 2.5)))
        else:
            wins &= scores.cleaner(still) | scores.beats(still)
        if wins.any() and np.median(scores.conflict[scores.overlap]) < _FAIR:
            better.append((other, scores, wins))
    return _objection(given, better) if better else _verdict(given)


def _objection(
    given: _Scores, better: list[tuple[Alternative, _Scores, NDArray[np.bool_]]]
) -> Finding:
    (best, scores, wins), *rest = sorted(better, key=lambda entry: -entry[1].merit)
    rivals = [other.fix for other, own, _ in rest[:1] if own.merit > 0.97 * scores.merit]
    fix = best.fix + "".join(f" (about as good: {rival})" for rival in rivals)
    gain = (
        f"better with other {best.topic}: {scores.on[wins].mean():.0%} of their points meet, "
        f"not {given.on[wins].mean():.0%}"
    )
    least = np.where(given.overlap & (given.conflict > 2 * _POOR), _OVERLAP, _CLEAR)
    clear = wins & (scores.on > np.maximum(least, 1.05 * given.on))
    # Vehicles that fill the view can win a pair or two, but then others conflict.
    worst = scores.conflict[scores.overlap].max()
    # The only pair is enough if it fits well, and many times worse as it is given.
    torn = given.conflict > max(1.5 * _FAIR, 8 * worst)
    apart = (scores.on > 2 * given.on) & (worst < 2 * _GOOD)
    lone = len(clear) == 1 and (clear & (torn | apart)).all()
    if not lone and (clear.sum() < 2 or worst > 1.5 * _FAIR):
        text = f"some frames agree {gain}"
        return Finding(best.topic, text, f"if the model looks wrong, {fix}", "note")
    return Finding(best.topic, f"the frames agree clearly {gain}", fix, "problem")


def _verdict(given: _Scores) -> Finding:
    if not len(conflict := given.conflict[given.overlap]):
        return Finding("poses", "the sampled frames do not overlap, so their poses are untested")
    text = f"overlapping frames agree on {1 - np.median(conflict):.0%} of the points that both see"
    if conflict.min() > _POOR:
        fix = (
            "unless much moves, look at the calibration (--extrinsics; for cameras, --intrinsics "
            "and --ray-depth) and at which pose goes with which frame"
        )
        return Finding("poses", text, fix, "note")
    return Finding("poses", text)


def _score(views: Sequence[View], pairs: Sequence[tuple[int, int]], poses: Poses) -> _Scores:
    shares = np.zeros((len(pairs), 2))
    for row, pair in zip(shares, pairs, strict=True):
        for seer, seen in (pair, pair[::-1]):
            back = poses[seer, :3, :3].T
            shift = back @ (poses[seen, :3, 3] - poses[seer, :3, 3])
            points = views[seen].probes @ (back @ poses[seen, :3, :3]).T + shift
            row += np.divide(views[seer].judge(points), 2 * len(points))
    return _Scores(*shares.T)
