"""The files that `streetform junction` writes, and when they may be replaced."""

from pathlib import Path

from streetform.errors import InputError
from streetform.io.maps.formats import FORMATS

LAYOUT, PICTURE, REPORT, GALLERY = "layout.json", "picture.png", "report.html", "gallery.png"
MAPS = {name: f"layout{format_.suffix}" for name, format_ in FORMATS.items()}
_BESIDE_LAYOUT = (PICTURE, REPORT, *MAPS.values())


def parse_formats(text: str) -> list[str]:
    """The maps that --format names. The layout's JSON is always written."""
    names = dict.fromkeys(text.lower().replace(",", " ").split())
    if unknown := [name for name in names if name not in (*MAPS, "json")]:
        raise InputError(f"--format takes json, {', '.join(MAPS)}, not {unknown[0]!r}")
    return [name for name in names if name in MAPS]


def require_replaceable(folder: Path) -> None:
    """A file with no layout beside it is not this command's: it may be the input."""
    for path in (folder / name for name in _BESIDE_LAYOUT):
        if path.exists() and not (folder / LAYOUT).exists():
            raise InputError(
                f"{path}: exists and is not a junction's result, so it is not replaced; "
                "choose another output folder"
            )


def clear(output: Path, case: str) -> None:
    """Remove what shows an earlier layout of the case."""
    for outdated in (*(output / case / name for name in _BESIDE_LAYOUT), output / GALLERY):
        outdated.unlink(missing_ok=True)
