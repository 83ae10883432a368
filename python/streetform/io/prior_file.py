"""Surface costs as they are written in TOML files."""

from __future__ import annotations

import dataclasses
import json
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, StrictFloat, ValidationError, model_validator

from streetform.errors import InputError
from streetform.io.atomic import replacing
from streetform.io.toml_file import VERSION, first_cause
from streetform.prior import Cap, Isotropic, Polytope, Segment, Shape

if TYPE_CHECKING:
    from pydantic._internal._model_construction import ModelMetaclass
else:
    ModelMetaclass = type(BaseModel)

_SHAPES: dict[str, type[Shape]] = {
    shape.__name__.lower(): shape for shape in (Isotropic, Segment, Cap, Polytope)
}


class _RaisesInputError(ModelMetaclass):
    """For models built by hand. Those that pydantic builds from a file do not pass here."""

    def __call__(cls, /, *args: object, **values: object) -> Any:
        try:
            return super().__call__(*args, **values)
        except ValidationError as error:
            raise InputError(f"{cls.__name__}: {first_cause(error)}") from error


class Frozen(BaseModel, metaclass=_RaisesInputError):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Surface(Frozen):
    """The shape for one pair of classes or kinds; `between` is (below, above)."""

    between: tuple[str, ...] = Field(min_length=2, max_length=2)
    shape: Literal["isotropic", "segment", "cap", "polytope"]
    cost: StrictFloat
    half_length: StrictFloat | None = None
    radius: StrictFloat | None = None
    height: StrictFloat | None = None
    vertices: tuple[tuple[StrictFloat, ...], ...] | None = None

    @classmethod
    def of(cls, between: tuple[str, str], shape: Shape) -> Self:
        name = type(shape).__name__.lower()
        return cls.model_validate({"between": between, "shape": name, **dataclasses.asdict(shape)})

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


class PriorFile(Frozen):
    """`surface` names classes. `kind_surface` names kinds, and so suits any class set."""

    credit: str = ""
    surface: tuple[Surface, ...] = ()
    kind_surface: tuple[Surface, ...] = ()

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not {"surface", "kind_surface"} & self.model_fields_set:
            raise InputError("has no [[surface]] or [[kind_surface]] entry")
        return self

    def save(self, path: Path) -> None:
        lines = [
            "# A streetform surface prior. `between` is (below, above), and z is up.",
            f"version = {VERSION}",
            *([f"credit = {_toml(self.credit)}"] if self.credit else []),
        ]
        for table, entries in self.model_dump(exclude={"credit"}, exclude_none=True).items():
            for entry in entries:
                lines += ["", f"[[{table}]]", *(f"{key} = {_toml(entry[key])}" for key in entry)]
        with replacing(path) as partial:
            partial.write_text("\n".join(lines) + "\n", encoding="utf-8", errors="replace")


def _toml(value: object) -> str:
    if isinstance(value, tuple) and isinstance(value[0], tuple):
        return "[\n" + "".join(f"  {_toml(row)},\n" for row in value) + "]"
    if isinstance(value, tuple):
        return f"[{', '.join(map(_toml, value))}]"
    if isinstance(value, float):
        return repr(float(f"{value:.4g}"))
    return json.dumps(value, ensure_ascii=False).replace("\x7f", r"\u007f")
