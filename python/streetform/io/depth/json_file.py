"""Reads another tool's JSON file into a pydantic model."""

from pathlib import Path
from typing import Annotated, TypeVar

from pydantic import BaseModel, Field, ValidationError

from streetform.errors import InputError
from streetform.io.text import read_text

Positive = Annotated[float, Field(gt=0, allow_inf_nan=False)]
Side = Annotated[float, Field(ge=1, le=1e6)]
"""An image's width or height, which some tools write as a float."""

Model = TypeVar("Model", bound=BaseModel)


def read_json(path: Path, model: type[Model]) -> Model:
    try:
        return model.model_validate_json(read_text(path))
    except ValidationError as error:
        first = error.errors()[0]
        place = "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in first["loc"])
        cause = first["msg"][0].lower() + first["msg"][1:]
        raise InputError(f"{path}: {place[1:] + ': ' if place else ''}{cause}") from error
