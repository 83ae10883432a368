"""For commands that take `reconstruct`'s flags but work with a model that already has settings."""

from typing import Any

from streetform.classes import load_prior
from streetform.errors import InputError
from streetform.model import Model
from streetform.settings import Settings
from streetform.validation import validated


def require_same(model: Model, **flags: Any) -> None:
    """A flag that was given must agree with the model."""
    for name, value in flags.items():
        if value is None:
            continue
        if name == "prior":
            is_same = load_prior(value, model.classes).all_pairs() == model.prior.all_pairs()
        else:
            given = validated(Settings, **(dict(model.settings) | {name: value}))
            is_same = given == model.settings
        if not is_same:
            flag = name.replace("_", "-")
            raise InputError(f"the model keeps its own {flag}, which differs; leave out --{flag}")
