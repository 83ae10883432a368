"""Optional packages, which are installed as extras."""

from importlib.util import find_spec

from streetform.errors import InputError


def require(package: str, extra: str, purpose: str) -> None:
    """Raise, with the install command, unless `package` can be imported."""
    if find_spec(package) is None:
        raise InputError(
            f'{purpose} needs {package}: in a clone of streetform, run pip install ".[{extra}]"'
        )
