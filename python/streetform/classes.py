"""What the input's class ids mean, and which surfaces to expect between the classes."""

from __future__ import annotations

import colorsys
import dataclasses
import re
from collections import Counter
from collections.abc import Iterable
from itertools import combinations
from pathlib import Path
from typing import Annotated, Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import (
    AliasChoices,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StrictFloat,
    field_validator,
    model_validator,
)

from streetform.default_prior import DEFAULT_SHAPES, Kind
from streetform.errors import InputError
from streetform.prior import MAX_LABELS, Cap, Isotropic, Polytope, Segment, Shape, SurfacePrior
from streetform.toml_file import read_toml
from streetform.validation import as_path

FREE = "free"

_BUILT_IN = Path(__file__).parent / "class_sets"
_SHAPES: dict[str, type[Shape]] = {
    "isotropic": Isotropic,
    "segment": Segment,
    "cap": Cap,
    "polytope": Polytope,
}

_FROM_NUMPY = BeforeValidator(lambda value: int(value) if isinstance(value, np.integer) else value)
_ClassId = Annotated[int, Field(strict=True, ge=0, lt=2**31), _FROM_NUMPY]
_RoleId = Annotated[int, Field(strict=True), _FROM_NUMPY]
_Channel = Annotated[int, Field(strict=True, ge=0, le=255), _FROM_NUMPY]


class _Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class SolidClass(_Frozen):
    """One label of the model. All of `ids` map to it, and it comes back as the first."""

    name: str = Field(min_length=1)
    ids: tuple[_ClassId, ...] = Field(min_length=1)
    kind: Kind = "object"
    color: tuple[_Channel, _Channel, _Channel] | None = None
    road: bool | None = Field(None, strict=True)
    """Whether it is carriageway. By default, a ground class named "road" is."""

    @property
    def is_road(self) -> bool:
        if self.road is None:
            return self.kind == "ground" and self.name.casefold() == "road"
        return self.road

    @field_validator("color", mode="before")
    @classmethod
    def _parse_color(cls, color: object) -> object:
        if isinstance(color, str) and re.fullmatch("#[0-9a-fA-F]{6}", color):
            return tuple(bytes.fromhex(color[1:]))
        if color is None or (isinstance(color, list | tuple) and len(color) == 3):
            return color
        raise InputError(f'must be "#rrggbb" or [red, green, blue], not {color!r}')


class Surface(_Frozen):
    """The shape for one pair of classes; `between` is (below, above)."""

    between: tuple[str, ...] = Field(min_length=2, max_length=2)
    shape: Literal["isotropic", "segment", "cap", "polytope"]
    cost: StrictFloat
    half_length: StrictFloat | None = None
    radius: StrictFloat | None = None
    height: StrictFloat | None = None
    vertices: tuple[tuple[StrictFloat, ...], ...] | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        self.wulff_shape()
        return self

    def wulff_shape(self) -> Shape:
        given = self.model_dump(exclude={"between", "shape"}, exclude_none=True)
        needed = [field.name for field in dataclasses.fields(_SHAPES[self.shape])]
        if set(given) != set(needed):
            raise InputError(f"the shape {self.shape!r} takes {needed}, but has {list(given)}")
        return _SHAPES[self.shape](**given)


class ClassSet(_Frozen):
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

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not 1 <= len(self.classes) < MAX_LABELS:
            raise InputError(f"needs 1 to {MAX_LABELS - 1} classes, but has {len(self.classes)}")
        if FREE in self.names[1:]:
            raise InputError(f"the name {FREE!r} is taken by free space; list its ids under sky")
        _refuse_repeats("class name", self.names)
        class_ids = [id_ for solid in self.classes for id_ in solid.ids]
        _refuse_repeats("id", [*class_ids, *self.sky, *self.moving, *self.ignored])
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

    def prior(self) -> SurfacePrior:
        """The default shape for each pair's kinds, except where `surface` gives another."""
        kinds = {FREE: FREE} | {solid.name: solid.kind for solid in self.classes}
        pairs = {}
        for below, above in combinations(self.names, 2):
            if (kinds[below], kinds[above]) not in DEFAULT_SHAPES:
                below, above = above, below
            pairs[below, above] = DEFAULT_SHAPES[kinds[below], kinds[above]]
        return _override(SurfacePrior(self.names, pairs), self.surface)


class _PriorFile(_Frozen):
    surface: tuple[Surface, ...]


def load_classes(name_or_path: str | Path | ClassSet) -> ClassSet:
    """A built-in class set ("urban", "semantickitti", "free-solid"), or one from a TOML file."""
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
    """The prior of `classes`, with the pairs that a TOML file of `[[surface]]` entries replaces."""
    prior = load_classes(classes).prior()
    surfaces = read_toml(as_path(path, "a prior's file"), _PriorFile).surface
    try:
        return _override(prior, surfaces)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def _override(prior: SurfacePrior, surfaces: tuple[Surface, ...]) -> SurfacePrior:
    _refuse_repeats("surface between", [tuple(sorted(entry.between)) for entry in surfaces])
    pairs = dict(prior.pairs)
    for entry in surfaces:
        below, above = entry.between
        pairs.pop((above, below), None)
        pairs[below, above] = entry.wulff_shape()
    return SurfacePrior(prior.labels, pairs)


def _refuse_repeats(what: str, values: Iterable[object]) -> None:
    for value, count in Counter(values).items():
        if count > 1:
            raise InputError(f"the {what} {value!r} is listed more than once")


def _palette(index: int) -> tuple[int, ...]:
    """Hues a golden angle apart, so that any number of classes stay distinct."""
    hue, lightness = (0.58 + 0.381966 * index) % 1, (0.55, 0.42, 0.68)[index // 5 % 3]
    return tuple(round(255 * channel) for channel in colorsys.hls_to_rgb(hue, lightness, 0.55))
