"""Vehicle tracks through a known junction. They teach the weights what real tracks are like."""

import numpy as np
from numpy.typing import NDArray

from streetform.junction.frame import Points, as_pairs
from streetform.junction.layout import Layout

_LANE = 3.4  # m
_REACH = 60.0


def simulate_tracks(
    layout: Layout, count: int, rng: np.random.Generator, *, strays: float = 0.05
) -> list[NDArray[np.float64]]:
    """Up to `count` tracks (n, 2) in right-hand traffic; the share `strays` follows no road.

    As on real streets, arms bend, miss the centre a little, may be one-way or divided and carry
    very different amounts of traffic, and most tracks show only a part of their way. A median
    holds a pocket for turning left, and a short recording shows one phase of the signals.
    """
    arms = np.exp(1j * np.radians(layout.headings_deg))
    widths, k = layout.widths, len(arms)
    misses = rng.normal(0, 0.3 + 0.04 * widths)
    bends = rng.standard_t(3, k) * 0.0012
    one_way = (widths < 5) | (rng.random(k) < np.where(widths < 12, 0.2, 0.05))
    inbound = rng.random(k) < 0.5
    medians = np.where(widths > 14, rng.uniform(0, 0.25, k) * widths, 0)
    angles = np.angle(-arms[None, :] / arms[:, None])  # turned from arm i to arm j, to the left
    busy = rng.gamma(1.2, size=k) * np.sqrt(widths)
    chances = np.outer(busy * (~one_way | inbound), busy * (~one_way | ~inbound)) + 1e-3
    chances *= np.where(np.abs(angles) < 0.6, 3, 1) * rng.gamma(0.8, size=(k, k)) * (1 - np.eye(k))
    if rng.random() < 0.5:
        has_green = np.abs((arms / arms[rng.integers(k)]).real) > 0.7
        chances *= np.where(has_green, 1, rng.uniform(0.02, 0.4))[:, None]
        chances *= np.where(np.abs(angles) < 0.6, rng.lognormal(-0.5, 1), 1)

    def lane(arm: int, turn: float) -> float:
        """How far right of the arm's middle to drive. Turning traffic keeps to its side."""
        inner = -widths[arm] / 2 if one_way[arm] else medians[arm] / 2
        if turn > 0.6 and medians[arm] > 2 and rng.random() < 0.8:
            return float(inner - _LANE / 2 + rng.normal(0, 0.5))
        lanes = max(1, round((widths[arm] / 2 - inner) / _LANE))
        index = (
            rng.integers(lanes)
            if abs(turn) < 0.6 or rng.random() < 0.25
            else (lanes - 1) * (turn < 0)
        )
        return float(inner + (index + 0.5) * (widths[arm] / 2 - inner) / lanes + rng.normal(0, 0.3))

    def along(arm: int, left: float, other: int) -> Points:
        """From the edge of the crossing outwards."""
        crossing = np.delete(widths, arm).max() / 2
        slant = min(2.0, max(1.0, np.tan(abs(angles[arm, other]) / 2)))
        distance = np.arange(min(35, (crossing + rng.uniform(1, 9)) * slant), _REACH)
        change = rng.choice([-_LANE, 0, 0, 0, 0, 0, 0, 0, 0, _LANE]) * (widths[arm] > 12)
        drift = bends[arm] * distance * (distance - 25) + change * np.clip(distance / 25 - 1, 0, 1)
        return np.asarray(arms[arm] * (distance + 1j * (misses[arm] + left + drift)), complex)

    tracks, typical = [], rng.uniform(25, 120)
    for choice in rng.choice(k * k, count, p=chances.ravel() / chances.sum()):
        start, end = divmod(choice, k)
        turn = angles[start, end]
        right_in = lane(start, turn)
        keeps_lane = abs(turn) < 0.6 and abs(widths[start] - widths[end]) < 4
        right_out = right_in * widths[end] / widths[start] if keeps_lane else lane(end, turn)
        before, after = along(start, right_in, end)[::-1], along(end, -right_out, start)
        pull = rng.uniform(0.33, 0.48) * abs(after[0] - before[-1])
        controls = (
            before[-1],
            before[-1] - pull * arms[start],
            after[0] - pull * arms[end],
            after[0],
        )
        t = np.linspace(0, 1, max(3, int(3 * pull)))[1:-1, None]
        curve = ((1 - t) ** [3, 2, 1, 0] * t ** [0, 1, 2, 3] * [1, 3, 3, 1]) @ controls
        path = np.concatenate([before, curve, after])
        length = min(
            typical * rng.uniform(0.1, 1.3), 20 if (stray := rng.random() < strays) else 200
        )
        middle = rng.normal(len(path) / 2, len(path) / 4.5)
        path = path[max(0, int(middle - length / 2)) : max(0, int(middle + length / 2))]
        if len(path) > 3:
            if stray:
                path = (path - path[0]) * np.exp(2j * np.pi * rng.random()) + path[0]
            noise = rng.normal(0, rng.uniform(0.01, 0.1), (len(path), 2))
            tracks.append(layout.center + as_pairs(path) + noise)
    return tracks
