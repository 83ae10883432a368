"""How the library reports progress. It draws nothing itself."""

from collections.abc import Callable

from streetform.errors import InputError

Progress = Callable[[str, float | None], None]
"""Called with a stage's name and the share of it that is done, or None where that is unknown."""


def silent(stage: str, share: float | None) -> None:
    """The default: report to nobody."""


def require_callback(progress: object) -> None:
    if not callable(progress):
        raise InputError(f"progress must be a function of (stage, share), not {progress!r}")
