"""Which parts of the package may import which, as docs/development.md says."""

import ast
from pathlib import Path

import pytest

import streetform

PACKAGE = Path(streetform.__file__).parent


def imported_by(part):
    """The package's top-level names that a part imports, also inside its functions."""
    names = []
    for file in (PACKAGE / part).rglob("*.py") if (PACKAGE / part).is_dir() else [PACKAGE / part]:
        for node in ast.walk(ast.parse(file.read_text("utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                names += [prefix + alias.name for alias in node.names]
    return {name.split(".")[1] for name in names if name.startswith("streetform.")}


def test_only_the_entry_point_imports_the_commands():
    parts = [path.name for path in PACKAGE.iterdir() if path.is_dir() or path.suffix == ".py"]
    assert {part for part in parts if "cli" in imported_by(part)} == {"cli", "__main__.py"}


@pytest.mark.parametrize(
    ("part", "others"),
    [
        ("volume", {"junction", "pipeline"}),
        ("junction", {"volume", "model", "pipeline"}),
        ("sampling", {"junction", "volume", "io"}),
    ],
)
def test_the_halves_stay_apart(part, others):
    assert "_core" in imported_by(part)
    assert not imported_by(part) & others
