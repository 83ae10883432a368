"""Reads a versioned TOML file into a pydantic model, with errors of one sentence."""

import tomllib
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from streetform.errors import InputError
from streetform.io.text import read_text

VERSION = 1

Model = TypeVar("Model", bound=BaseModel)


def read_toml(path: Path, model: type[Model]) -> Model:
    try:
        content = tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path}: is not valid TOML: {error}") from error
    version = content.pop("version", VERSION)
    if type(version) is not int or version < 1:
        raise InputError(f"{path}: version must be a whole number from 1, not {version!r}")
    if version > VERSION:
        raise InputError(
            f"{path}: has version {version}, which needs a newer streetform; "
            f"this one reads version {VERSION}"
        )
    try:
        return model.model_validate(content)
    except ValidationError as error:
        raise InputError(f"{path}: {first_cause(error)}") from error


def first_cause(error: ValidationError) -> str:
    # A misspelt key is both unknown and missing; the unknown spelling is the better clue.
    cause = min(error.errors(), key=lambda cause: cause["type"] != "extra_forbidden")
    place = [str(part + 1 if isinstance(part, int) else part) for part in cause["loc"]]
    match cause["type"]:
        case "extra_forbidden":
            message = f"unknown key {place.pop()!r}"
        case "missing":
            message = f"the key {place.pop()!r} is missing"
        case "value_error":
            message = str(cause["ctx"]["error"])
        case "tuple_type":
            message = "must be a list: [...] for values, [[...]] for tables"
        case _:
            message = f"{cause['msg'][0].lower()}{cause['msg'][1:]} (found {cause['input']!r})"
    return f"{' '.join(place)}: {message}" if place else message
