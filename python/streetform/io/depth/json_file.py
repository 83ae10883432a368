"""Reads another tool's JSON file into a pydantic model."""

from pathlib import Path
from typing import Annotated

from pydantic import Field, ValidationError

from streetform.errors import InputError
from streetform.io.text import read_text
from streetform.validation import Schema, first_fault

Positive = Annotated[float, Field(gt=0, allow_inf_nan=False)]
Side = Annotated[float, Field(ge=1, le=1e6)]
"""An image's width or height, which some tools write as a float."""


def read_json(path: Path, model: type[Schema]) -> Schema:
    try:
        return model.model_validate_json(read_text(path))
    except ValidationError as error:
        raise InputError(f"{path}: {first_fault(error)}") from error
