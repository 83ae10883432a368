"""What the input's class ids mean, and which surfaces to expect between the classes."""

from __future__ import annotations

import colorsys
import re
from collections import Counter
from collections.abc import Iterable
from itertools import combinations
from pathlib import Path
from typing import Annotated, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import (
    AliasChoices,
    BeforeValidator,
    Field,
    model_validator,
)

from streetform.default_prior import DEFAULT_SHAPES, Kind, shapes_by_kind
from streetform.errors import InputError
from streetform.io.prior_file import Frozen, PriorFile, Surface
from streetform.io.toml_file import read_toml
from streetform.prior import MAX_LABELS, Shape, SurfacePrior
from streetform.validation import as_path

FREE = "free"

_BUILT_IN = Path(__file__).parent / "class_sets"

_Pairs = dict[tuple[str, str], Shape]
_FROM_NUMPY = BeforeValidator(lambda value: int(value) if isinstance(value, np.integer) else value)
_ClassId = Annotated[int, Field(strict=True, ge=0, lt=2**31), _FROM_NUMPY]
_RoleId = Annotated[int, Field(strict=True), _FROM_NUMPY]
_Channel = Annotated[int, Field(strict=True, ge=0, le=255), _FROM_NUMPY]


def _parse_color(color: object) -> object:
    if isinstance(color, str) and re.fullmatch("#[0-9a-fA-F]{6}", color):
        return tuple(bytes.fromhex(color[1:]))
    if isinstance(color, list | tuple) and len(color) == 3:
        return color
    raise InputError(f'must be "#rrggbb" or [red, green, blue], not {color!r}')


_Color = Annotated[tuple[_Channel, _Channel, _Channel], BeforeValidator(_parse_color)]
_AS_PAIRS = BeforeValidator(lambda table: [*table.items()] if isinstance(table, dict) else table)


class SolidClass(Frozen):
    """One label of the model. All of `ids` map to it, and it comes back as the first."""

    name: str = Field(min_length=1)
    ids: tuple[_ClassId, ...] = Field(min_length=1)
    kind: Kind = "object"
    color: _Color | None = None
    road: bool | None = Field(None, strict=True)
    """Whether it is carriageway. By default, a ground class named "road" is."""

    @property
    def is_road(self) -> bool:
        if self.road is None:
            return self.kind == "ground" and self.name.casefold() == "road"
        return self.road


class ClassSet(Frozen):
    """Gives each input id a class or a role.

    Label 0 is free space and label i is `classes[i - 1]`. A `sky` ray is free all along, a
    `moving` one hit something that is not part of the model, and an `ignored` one gives geometry
    but no class.
    """

    classes: tuple[SolidClass, ...] = Field(validation_alias=AliasChoices("class", "classes"))
    sky: tuple[_RoleId, ...] = ()
    moving: tuple[_RoleId, ...] = ()
    ignored: tuple[_RoleId, ...] = ()
    surface: tuple[Surface, ...] = ()
    instance_factor: int | None = Field(None, strict=True, ge=2, le=2**24)
    """A label from this value up is id * instance_factor + instance; a smaller one is an id."""
    color_table: Annotated[tuple[tuple[_Color, _ClassId], ...], _AS_PAIRS] = ()
    """The id of each colour in label images, beside the classes' own colours."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not 1 <= len(self.classes) < MAX_LABELS:
            raise InputError(f"needs 1 to {MAX_LABELS - 1} classes, but has {len(self.classes)}")
        if FREE in self.names[1:]:
            raise InputError(f"the name {FREE!r} is taken by free space; list its ids under sky")
        _refuse_repeats("class name", self.names)
        class_ids = [id_ for solid in self.classes for id_ in solid.ids]
        ids = [*class_ids, *self.sky, *self.moving, *self.ignored]
        _refuse_repeats("id", ids)
        _refuse_repeats("colour", [color for color, _ in self.color_table])
        if self.instance_factor is not None and max(ids) >= self.instance_factor:
            raise InputError(f"the id {max(ids)} is not below instance_factor")
        self.prior()
        return self

    @property
    def names(self) -> tuple[str, ...]:
        """The name of each label, starting with "free"."""
        return (FREE, *(solid.name for solid in self.classes))

    @property
    def ids(self) -> NDArray[np.int32]:
        """The input id that stands for each label; -1 for free space."""
        return np.array([-1, *(solid.ids[0] for solid in self.classes)], np.int32)

    @property
    def colors(self) -> NDArray[np.uint8]:
        """The RGB colour of each label, (L, 3); white for free space."""
        solids = [solid.color or _palette(index) for index, solid in enumerate(self.classes)]
        return np.array([(255, 255, 255), *solids], np.uint8)

    @property
    def ids_by_color(self) -> dict[tuple[int, int, int], int]:
        """The input id that each colour stands for in a label image."""
        own = zip(self.colors[1:].tolist(), self.ids[1:].tolist(), strict=True)
        return {(r, g, b): id_ for (r, g, b), id_ in own} | dict(self.color_table)

    def prior(self, file: PriorFile | None = None) -> SurfacePrior:
        """The default shape for each pair's kinds, unless `surface`, or `file`, has another."""
        prior = _override(SurfacePrior(self.names, self._by_kind(DEFAULT_SHAPES)), self.surface)
        if file is None:
            return prior
        _refuse_repeats(
            "kind_surface between", [tuple(sorted(e.between)) for e in file.kind_surface]
        )
        pairs = self._by_kind(shapes_by_kind(file))
        return _override(_replace(prior, pairs), file.surface)

    def _by_kind(self, shapes: _Pairs) -> _Pairs:
        kinds = {FREE: FREE} | {solid.name: solid.kind for solid in self.classes}
        pairs = {}
        for below, above in combinations(self.names, 2):
            if (kinds[below], kinds[above]) not in shapes:
                below, above = above, below
            if shape := shapes.get((kinds[below], kinds[above])):
                pairs[below, above] = shape
        return pairs


def load_classes(name_or_path: str | Path | ClassSet) -> ClassSet:
    """A built-in class set, such as "urban" or "free-solid", or one from a TOML file."""
    if isinstance(name_or_path, ClassSet):
        return name_or_path
    built_in = {path.stem: path for path in sorted(_BUILT_IN.glob("*.toml"))}
    path = as_path(name_or_path, "classes, unless it is a ClassSet,")
    if isinstance(name_or_path, str):
        path = built_in.get(name_or_path.lower(), path)
    if not path.exists():
        raise InputError(
            f"{path}: is neither a file nor a built-in class set ({', '.join(built_in)})"
        )
    return read_toml(path, ClassSet)


def load_prior(path: str | Path, classes: str | Path | ClassSet) -> SurfacePrior:
    """The prior of `classes`, with the pairs that a TOML file replaces, by name or by kind."""
    class_set, file = load_classes(classes), read_toml(as_path(path, "a prior's file"), PriorFile)
    try:
        return class_set.prior(file)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def _override(prior: SurfacePrior, surfaces: tuple[Surface, ...]) -> SurfacePrior:
    _refuse_repeats("surface between", [tuple(sorted(entry.between)) for entry in surfaces])
    return _replace(prior, {(e.between[0], e.between[1]): e.wulff_shape() for e in surfaces})


def _replace(prior: SurfacePrior, pairs: _Pairs) -> SurfacePrior:
    kept = {pair: shape for pair, shape in prior.pairs.items() if pair[::-1] not in pairs}
    return SurfacePrior(prior.labels, kept | pairs)


def _refuse_repeats(what: str, values: Iterable[object]) -> None:
    for value, count in Counter(values).items():
        if count > 1:
            raise InputError(f"the {what} {value!r} is listed more than once")


def _palette(index: int) -> tuple[int, ...]:
    """Hues a golden angle apart, so that any number of classes stay distinct."""
    hue, lightness = (0.58 + 0.381966 * index) % 1, (0.55, 0.42, 0.68)[index // 5 % 3]
    return tuple(round(255 * channel) for channel in colorsys.hls_to_rgb(hue, lightness, 0.55))
