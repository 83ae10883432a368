"""All that is learned about junctions, and its file."""

from __future__ import annotations

import json
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Annotated, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, FiniteFloat, ValidationError, model_validator

from streetform._core import junction as core
from streetform.errors import InputError
from streetform.io.atomic import replacing
from streetform.io.text import read_text
from streetform.junction.angles import ARM_COUNTS, AnglePrior
from streetform.junction.frame import Blocks
from streetform.junction.turns import TURN_SHAPES
from streetform.validation import as_path, first_fault

FORMAT = "streetform junction prior"
FORMAT_VERSION = 1

_Deviation = Annotated[FiniteFloat, Field(gt=0)]


class WidthPrior(BaseModel):
    """An arm's log width is normal: a part that the junction's arms share, and its own."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    log_width: FiniteFloat
    shared_deviation: _Deviation
    own_deviation: _Deviation


class JunctionPrior(BaseModel):
    """The prior over layouts, with the weights of the likelihood."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    credit: str
    angles: AnglePrior
    widths: WidthPrior
    weights: dict[str, list[list[FiniteFloat]] | list[list[list[FiniteFloat]]]] = Field(repr=False)

    @model_validator(mode="after")
    def _check(self) -> Self:
        zeros = core.zero_weights(core.MEMBERS)
        shapes = {name: block.shape for name, block in zeros.items()} | TURN_SHAPES
        if {name: np.shape(block) for name, block in self.weights.items()} != shapes:
            raise ValueError("the weights do not have the names and shapes of this version")
        return self

    @staticmethod
    @cache
    def built_in() -> JunctionPrior:
        return JunctionPrior.load(Path(__file__).with_name("prior.json"))

    @staticmethod
    def load(path: str | Path) -> JunctionPrior:
        text = read_text(as_path(path))
        try:
            content = dict(json.loads(text))
        except (RecursionError, TypeError, ValueError) as error:
            raise InputError(f"{path}: is not a junction prior: {error}") from error
        if content.pop("format", None) != FORMAT:
            raise InputError(f"{path}: is not a junction prior")
        if (version := content.pop("version", None)) != FORMAT_VERSION:
            raise InputError(
                f"{path}: has format version {version}, but this streetform reads version "
                f"{FORMAT_VERSION}; upgrade it"
            )
        try:
            return JunctionPrior.model_validate(content)
        except ValidationError as error:
            raise InputError(f"{path}: is damaged: {first_fault(error)}") from error

    def save(self, path: str | Path) -> None:
        content = {"format": FORMAT, "version": FORMAT_VERSION, **self.model_dump(mode="json")}
        with replacing(as_path(path)) as partial:
            partial.write_text(json.dumps(content, separators=(",", ":")) + "\n", encoding="utf-8")

    def blocks(self, names: Iterable[str] | None = None) -> Blocks:
        """The weights as arrays: all, or those with these `names`."""
        return {name: np.array(self.weights[name], np.float32) for name in names or self.weights}

    def core_parts(self) -> tuple[core.Prior, core.Weights]:
        return core_prior(self.angles, self.widths), core.Weights(self.blocks())


def core_prior(angles: AnglePrior, widths: WidthPrior) -> core.Prior:
    return core.Prior(
        [angles.arm_count_probability[k] for k in ARM_COUNTS],
        [angles.mixtures[k].core for k in ARM_COUNTS],
        widths.log_width,
        widths.shared_deviation,
        widths.own_deviation,
    )


def as_prior(prior: JunctionPrior | str | Path | None) -> JunctionPrior:
    """The prior itself, the one in a file, or the built-in one."""
    if isinstance(prior, JunctionPrior):
        return prior
    return JunctionPrior.built_in() if prior is None else JunctionPrior.load(prior)
