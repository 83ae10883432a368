"""What a car sees as it approaches a known junction, among made-up buildings and parked cars."""

import numpy as np
from numpy.typing import NDArray

from streetform.junction.evidence import JunctionEvidence, OccupancyGrid
from streetform.junction.frame import Points, as_pairs
from streetform.junction.layout import Layout
from streetform.junction.learning.tracks import simulate_tracks

_CELL, _REACH = 0.5, 60.0
_SIDE = round(2 * _REACH / _CELL)
_CENTRES = (np.arange(_SIDE) + 0.5) * _CELL - _REACH
_PLANE = _CENTRES + 1j * _CENTRES[:, None]
_POSES, _RAYS = 11, 300
_LENGTH = 130  # m along an arm


def simulate_approach(layout: Layout, rng: np.random.Generator) -> JunctionEvidence:
    """A grid and flow, from the last 30 m of a drive that ends at the origin, heading along x."""
    solid = _obstacles(layout, rng)
    cells = _look(solid, rng)
    flow = [np.empty((0, 4))]
    for track in simulate_tracks(layout, int(rng.integers(0, 8)), rng, strays=0):
        picks = rng.integers(1, len(track) - 1, size=int(len(track) * rng.uniform(0.8, 2)))
        ahead = (track[picks + 1] - track[picks - 1]) @ np.array([3, 3j])
        places = track[picks] + rng.normal(0, 0.5, (len(picks), 2))
        moving = np.hstack([places, as_pairs(ahead * np.exp(1j * rng.normal(0, 0.12, len(picks))))])
        flow.append(moving[cells[_cell_of(places @ np.array([1, 1j]))] == 0])
    known = _PLANE[cells == 1] if (cells == 1).any() else _PLANE[cells == 0]
    outliers = rng.choice(known, 2 + sum(map(len, flow)) // 10)
    flow.append(np.hstack([as_pairs(outliers), rng.normal(0, 3, (len(outliers), 2))]))
    return JunctionEvidence(OccupancyGrid(cells, _CELL, (-_REACH, -_REACH)), np.vstack(flow))


def _cell_of(points: Points) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    rows, columns = (
        np.clip((part + _REACH) / _CELL, 0, _SIDE - 1).astype(np.intp)
        for part in (points.imag, points.real)
    )
    return rows, columns


def _row(rng: np.random.Generator, lengths: tuple[float, float], gaps: float) -> NDArray[np.intp]:
    """For each half metre along an arm: the number, from 1, of the thing there, or 0 in a gap."""
    sizes = np.column_stack([rng.uniform(*lengths, 40), rng.exponential(gaps, 40) + min(gaps, 0.8)])
    index = np.searchsorted(sizes.cumsum(), np.arange(0, _LENGTH, _CELL) + rng.uniform(0, 20))
    return np.where(index % 2 == 0, index // 2 + 1, 0)


def _obstacles(layout: Layout, rng: np.random.Generator) -> NDArray[np.bool_]:
    arms = np.exp(1j * np.radians(layout.headings_deg))
    local = (_PLANE - complex(*layout.center)) * arms.conj()[:, None, None]
    along = np.clip(local.real / _CELL, 0, _LENGTH / _CELL - 1).astype(np.intp)
    beside = np.hypot(local.imag, np.minimum(local.real, 0)) - layout.widths[:, None, None] / 2
    open_town, usual = rng.random() < 0.45, rng.uniform(0.5, 8)
    buildings, cars, posts = np.zeros((3, _SIDE, _SIDE), bool)
    street = np.zeros_like(buildings)
    for arm in range(len(arms)):
        others = np.delete(beside, arm, axis=0)[
            np.delete((arms * arms[arm].conj()).real, arm) > -0.85
        ]
        clear = others.min(axis=0, initial=99)
        setback = usual * rng.lognormal(0, 0.25)
        for side in (local[arm].imag > 0, local[arm].imag <= 0):
            front = setback * rng.lognormal(0, 0.4 if open_town else 0.12)
            street |= side & (beside[arm] < front)
            gaps = rng.choice([3, 8, 25, 80] if open_town else [0.01, 0.01, 0.01, 1, 6])
            house = _row(rng, (8, 30), gaps)[along[arm]]
            fronts = front + rng.exponential(rng.uniform(1, 5) if open_town else 0.4, 42)[house]
            buildings |= (
                side
                & (local[arm].real > 0)
                & (house > 0)
                & (beside[arm] > fronts)
                & (beside[arm] < fronts + 14)
            )
            roadside = side & (local[arm].real > 0) & (clear > 1)
            if rng.random() < 0.45 and front > 1.5:
                parked = _row(rng, (4, 5), rng.uniform(0.8, 7))[along[arm]] > 0
                cars |= (
                    roadside
                    & parked
                    & (np.abs(beside[arm] - 1) < 0.95)
                    & (clear > rng.uniform(4, 9))
                )
            pavement = roadside & (beside[arm] > 0.4) & (beside[arm] < min(front + 1, 5))
            posts |= pavement & (rng.random(posts.shape) < 0.006)
    posts |= np.roll(posts, 1, axis=int(rng.integers(2)))
    return np.asarray((buildings & ~street | cars | posts) & (beside.min(axis=0) > 0))


def _look(solid: NDArray[np.bool_], rng: np.random.Generator) -> NDArray[np.int8]:
    """Casts noisy rays, all round or ahead only."""
    view = np.pi if rng.random() < 0.5 else np.pi / 3
    eyes = np.linspace(-29, 0, _POSES)[:, None]
    rays = np.exp(1j * view * (np.arange(_RAYS) + rng.random((_POSES, 1))) * 2 / _RAYS - 1j * view)
    steps = np.arange(0.5, _REACH, 0.4)
    rows, columns = _cell_of(eyes[..., None] + rays[..., None] * steps)
    blocked = np.logical_or.accumulate(solid[rows, columns], axis=2)
    cells = np.full(solid.shape, -1, np.int8)
    cells[rows[~blocked], columns[~blocked]] = 0
    ranges = steps[blocked.argmax(axis=2)] + rng.normal(-0.1, 0.12, rays.shape)
    cells[_cell_of((eyes + rays * ranges)[blocked[..., -1]])] = 1
    return cells
