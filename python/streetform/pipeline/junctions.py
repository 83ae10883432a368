"""Finds the junctions along a drive, and infers the layout of each."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from streetform import defaults
from streetform.junction.evidence import JunctionEvidence
from streetform.junction.frame import MOST_ARMS, as_pairs
from streetform.junction.inference import infer_scene, noting_roundabout, with_layout
from streetform.junction.layout import Layout
from streetform.junction.prior import JunctionPrior, as_prior
from streetform.junction.result import Junction, JunctionSettings
from streetform.junction.scene import Scene, prepare
from streetform.model import Model
from streetform.pipeline.drive import Drive, Rows, approach, looking_ahead, plan
from streetform.pipeline.overhead import BirdsEye, Overhead
from streetform.pipeline.road_fit import fit_to_kerbs, guides
from streetform.pipeline.streets import Streets
from streetform.progress import Progress, require_callback, silent
from streetform.settings import Settings
from streetform.validation import validated

# Lengths are in metres, as are the steps between a route's stations.
_STRETCH = 50  # of a route, searched in one view
_BESIDE, _SPACING = 9.0, 1.5  # A centre is looked for this far from the route, and this finely.
_APART = 18.0  # Nearer centres are one junction.
_LEVELS_APART = 4.0
_MOST_TILT = np.radians(10)  # of an estimated up, from the z of a map projection
_LEAST_DEPTH = 6.0  # A way that is seen this far beyond its corners may be an arm.
_CLEAR_DEPTH = 11.0  # One that is seen this far is an arm.


class Found(NamedTuple):
    """A junction, and what to draw it over."""

    junction: Junction
    evidence: JunctionEvidence
    """With the grid as it was measured."""
    view: BirdsEye


class _Fork(NamedTuple):
    route: int
    station: int
    place: Rows
    depth: float


def find_junctions(
    model: Model,
    seed: int = defaults.SEED,
    left_hand: bool = False,
    *,
    prior: JunctionPrior | str | Path | None = None,
    steps: int | None = None,
    progress: Progress = silent,
) -> list[Junction]:
    """The junctions of three or more arms along a model's drive, in the order first reached.

    They are in the world's frame, turned by the least rotation that takes `up` to z.
    """
    settings = validated(
        JunctionSettings, observer=None, left_hand=left_hand, seed=seed, steps=steps
    )
    require_callback(progress)
    return [found.junction for found in survey(model, settings, as_prior(prior), progress)]


def survey(
    model: Model,
    settings: JunctionSettings,
    prior: JunctionPrior,
    progress: Progress = silent,
    crs: str | None = None,
) -> Iterator[Found]:
    """As `find_junctions`, with each junction's evidence. The observer comes from the drive.

    `crs` replaces the model's.
    """
    overhead, drive = Overhead(model), Drive(model)
    forks = _distinct(list(_forks(overhead, drive, progress)))
    centers = _Places()
    for done, fork in enumerate(forks):
        progress("junctions", done / len(forks))
        view, place = overhead.view(fork.place), complex(*fork.place[:2])
        streets, (flow, tracks) = Streets.of(view), drive.traffic(fork.place)
        observer = approach(drive.routes[fork.route], fork.station, place)
        own = settings.model_copy(update={"observer": observer})
        junction = _infer(streets, place, flow, tracks, own, prior)
        layout = junction.layout
        is_here = abs(complex(*layout.center) - place) < _APART
        if len(layout.widths) > 2 and is_here and centers.add(np.r_[layout.center, fork.place[2]]):
            evidence = JunctionEvidence(view.grid, flow, tracks)
            placed = _placed(junction, model.settings, fork.place[2], crs or model.settings.crs)
            yield Found(noting_roundabout(placed, evidence), evidence, view)


def _placed(junction: Junction, settings: Settings, height: float, crs: str | None) -> Junction:
    """The junction, with what takes it back to the model's world."""
    matrix = np.eye(4)
    matrix[:3, :3] = settings.grid_from_world().T
    if (matrix == np.eye(4)).all():
        return replace(junction, crs=crs)
    matrix[:3, 3] = height * matrix[:3, 2]
    if crs is not None and matrix[2, 2] < np.cos(_MOST_TILT):
        note = "the model's up is far from the z of its CRS, so the maps are in local metres"
        return replace(junction, world_from_layout=matrix, notes=[*junction.notes, note])
    return replace(junction, world_from_layout=matrix, crs=crs)


def _infer(
    streets: Streets,
    place: complex,
    flow: Rows,
    tracks: Rows,
    settings: JunctionSettings,
    prior: JunctionPrior,
) -> Junction:
    """Road labels guide the sampler to the arms that they show clearly, and place the result."""
    grid = streets.grid()

    def scene(with_tracks: Rows) -> Scene:
        evidence = JunctionEvidence(grid, flow, with_tracks)
        return prepare(evidence, settings.observer, settings.left_hand, near=place)

    if not streets.is_labelled:
        return infer_scene(scene(tracks), settings, prior)
    (headings,), (depths,) = streets.ways(np.array([place]), MOST_ARMS)
    shown, kerbs = depths >= _LEAST_DEPTH, streets.kerbs()
    guided, fit = tracks, None
    if shown.sum() > 1:
        clear = depths[shown] >= _CLEAR_DEPTH
        rough = Layout(as_pairs(np.asarray(place)), headings[shown], np.full(shown.sum(), np.nan))
        fit = fit_to_kerbs(rough, kerbs)
        arms = Layout(fit.center, fit.headings_deg[clear], fit.widths[clear])
        guided = np.vstack([tracks, guides(arms, settings.left_hand)])
    junction = infer_scene(scene(guided), settings, prior, fit)
    return with_layout(junction, fit_to_kerbs(junction.layout, kerbs), scene(tracks), prior)


def _forks(overhead: Overhead, drive: Drive, progress: Progress) -> Iterator[_Fork]:
    """The places beside the routes from which three ways lead, in the drive's order."""
    routes = [looking_ahead(route) for route in drive.routes]
    stretches = [(i, at) for i, route in enumerate(routes) for at in range(0, len(route), _STRETCH)]
    for done, (index, start) in enumerate(stretches):
        progress("searching", done / len(stretches))
        stations = routes[index][start : start + _STRETCH]
        middle = stations[len(stations) // 2]
        steps = np.arange(-_STRETCH / 2 - _BESIDE, _STRETCH / 2 + _BESIDE, _SPACING)
        places = plan(middle) + (steps + 1j * steps[:, None]).ravel()
        distances = np.abs(places[:, None] - plan(stations))
        beside = distances.min(axis=1) < _BESIDE
        places, nearest = places[beside], distances[beside].argmin(axis=1)
        depths = Streets.of(overhead.view(middle)).ways(places, 3)[1][:, -1]
        for at in np.flatnonzero(depths >= _LEAST_DEPTH):
            place = np.array([places[at].real, places[at].imag, stations[nearest[at], 2]])
            yield _Fork(index, start + int(nearest[at]), place, depths[at])


def _distinct(forks: list[_Fork]) -> list[_Fork]:
    """The clearest fork of each junction, placed in the drive where it was first passed."""
    places, best = _Places(), []
    first: list[_Fork] = []
    for fork in sorted(forks, key=lambda fork: -fork.depth):
        if places.add(fork.place):
            best.append(fork)
            first.append(fork)
        elif (same := places.find(fork.place)) is not None and fork[:2] < first[same][:2]:
            first[same] = fork
    merged = [early._replace(place=fork.place) for fork, early in zip(best, first, strict=True)]
    return sorted(merged, key=lambda fork: fork[:2])


class _Places:
    """Places that are well apart, numbered as they were added."""

    def __init__(self) -> None:
        self._places: list[Rows] = []
        self._squares: dict[tuple[int, int], list[int]] = {}

    def find(self, place: Rows) -> int | None:
        x, y = (place[:2] // _APART).astype(int).tolist()
        for index in self._squares.get((x, y), ()):
            offset = self._places[index] - place
            if np.hypot(*offset[:2]) < _APART and abs(offset[2]) < _LEVELS_APART:
                return index
        return None

    def add(self, place: Rows) -> bool:
        """Whether the place is new."""
        if self.find(place) is not None:
            return False
        x, y = (place[:2] // _APART).astype(int).tolist()
        for dx, dy in np.ndindex(3, 3):
            self._squares.setdefault((x + dx - 1, y + dy - 1), []).append(len(self._places))
        self._places.append(place)
        return True
