"""Learns a surface prior."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path

from streetform import defaults
from streetform.classes import ClassSet, load_classes
from streetform.errors import InputError
from streetform.io.prior_file import PriorFile, Surface
from streetform.io.storage.model_folder import load
from streetform.mesh import Mesh
from streetform.model import Model
from streetform.prior import Shape, SurfacePrior
from streetform.progress import Progress, require_callback, silent
from streetform.settings import Settings
from streetform.surfaces.fit import Fit, fit_shape, with_polytope
from streetform.surfaces.sources import Pair, file_areas, find_inputs, mesh_areas, model_areas
from streetform.surfaces.tilts import Floats
from streetform.validation import as_path, validated

Source = str | PathLike[str] | Mesh | Model

# From benchmarks/surface_priors.py. A higher floor suits simulated drives, but not real ones.
SCALE = 0.1
FLOOR = 0.15

_PSEUDO_SHARE = 0.01  # Added to each pair's share of the area, so that no rare pair is ruled out.
_LEAST_SHARE = 0.001  # A pair with less of the area is too poorly known to be learned.


@dataclass(frozen=True, eq=False)
class LearnedSurfaces:
    """The pairs that the data shows, the largest first."""

    shapes: dict[Pair, Shape]
    areas: dict[Pair, Floats]
    """Square metres at each whole degree, 0 to 180, between the normal and straight up."""
    classes: ClassSet
    credit: str = ""

    def prior(self, classes: str | Path | ClassSet | None = None) -> SurfacePrior:
        """The prior of `classes`, by default those learned with, with these pairs replaced."""
        return load_classes(classes or self.classes).prior(self._file())

    def save(self, path: str | Path) -> None:
        """Write a TOML file for `load_prior` or `--prior`."""
        self._file().save(as_path(path))

    def draw(self, path: str | Path) -> None:
        """Write a PNG with a polar plot for each pair: its cost over its normals."""
        from streetform.report.surface_plots import draw_surface_prior

        draw_surface_prior(as_path(path), self.shapes, self.areas)

    def _file(self) -> PriorFile:
        entries: dict[bool, list[Surface]] = {False: [], True: []}
        for pair, shape in self.shapes.items():
            entries[pair.of_kinds].append(Surface.of((pair.below, pair.above), shape))
        return PriorFile(
            credit=self.credit, surface=tuple(entries[False]), kind_surface=tuple(entries[True])
        )


def learn_surface_prior(
    data: Source | Iterable[Source],
    classes: str | Path | ClassSet | None = None,
    *,
    up: str | tuple[float, float, float] = defaults.UP,
    polytopes: bool = True,
    scale: float = SCALE,
    floor: float = FLOOR,
    credit: str = "",
    progress: Progress = silent,
) -> LearnedSurfaces:
    """Fit each pair's shape and cost to CityJSON, labelled meshes, models, or folders of them.

    `classes` says what the ids of meshes and models mean: by default the first model's own set,
    or else "urban". `up` is for meshes. One nat of log-likelihood costs `scale`, and the lowest
    `cost`, polytopes aside, is `floor`.
    """
    require_callback(progress)
    if not (0 < scale < math.inf and 0 <= floor < math.inf):
        raise InputError(f"needs scale > 0 and floor >= 0, but has {scale} and {floor}")
    turn = validated(Settings, voxel_size=defaults.VOXEL_SIZE, up=up).grid_from_world()
    progress("reading", None)
    sources = list(_opened(data))
    own = (source.classes for source in sources if isinstance(source, Model))
    class_set = load_classes(classes or next(own, "urban"))
    areas = _gather(sources, class_set, turn)

    total = sum(area.sum() for area in areas.values())
    fits: dict[Pair, tuple[Fit, float]] = {}
    kept: dict[Pair, Floats] = {}
    lowest = math.inf
    for pair, area in sorted(areas.items(), key=lambda item: -item[1].sum()):
        if (share := area.sum() / total) >= _LEAST_SHARE:
            progress("fitting", len(fits) / len(areas))
            fit, rarity = fit_shape(area), -math.log(share + _PSEUDO_SHARE)
            lowest = min(lowest, fit.log_z + rarity)
            fit = with_polytope(area, fit) if polytopes else fit
            if fit.flipped:
                pair, area = _reversed(pair), area[::-1]
            fits[pair], kept[pair] = (fit, rarity), area
    shapes = {
        pair: _priced(fit, floor + scale * (fit.log_z + rarity - lowest), scale)
        for pair, (fit, rarity) in fits.items()
    }
    return LearnedSurfaces(shapes, kept, class_set, credit)


def _priced(fit: Fit, cost: float, scale: float) -> Shape:
    """A large polytope may be left with a negative cost, which the solver cannot take.

    It then shrinks until the mean over its normals is right at a cost of zero. Raising every
    learned cost instead would hand the scene to the classes that the data does not show.
    """
    if cost >= 0:
        return replace(fit.shape(scale), cost=cost)
    return fit.shape(max(scale + cost / fit.mean_psi, scale / 10))


def _opened(data: Source | Iterable[Source]) -> Iterator[Path | Mesh | Model]:
    seen = set()
    for source in data if isinstance(data, Iterable) and not isinstance(data, str) else [data]:
        if isinstance(source, Mesh | Model):
            yield source
            continue
        for path in find_inputs(as_path(source, "data, unless it is a Mesh or a Model,")):
            if path.resolve() not in seen:
                seen.add(path.resolve())
                yield load(path) if path.is_dir() else path


def _gather(
    sources: list[Path | Mesh | Model], classes: ClassSet, up: Floats
) -> dict[Pair, Floats]:
    if not sources:
        raise InputError("there is no data to learn from")
    areas: dict[Pair, Floats] = {}
    for source in sources:
        if isinstance(source, Model):
            found = model_areas(source, classes)
        elif isinstance(source, Mesh):
            found = mesh_areas(source, classes, up)
        else:
            found = file_areas(source, classes, up)
        if not (parts := [(pair, area) for pair, area in found if area.any()]):
            raise InputError(
                f"{source}: has no surface of a known class. CityJSON needs buildings, roads, "
                f"terrain or plants; a mesh needs the ids of {', '.join(classes.names[1:])}"
            )
        for pair, area in parts:
            if _reversed(pair) in areas:
                pair, area = _reversed(pair), area[::-1]
            areas[pair] = areas.get(pair, 0) + area
    return areas


def _reversed(pair: Pair) -> Pair:
    return Pair(pair.above, pair.below, pair.of_kinds)
