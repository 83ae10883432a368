"""What the readers share: the lazy sequence that they return, and finding files in a folder."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from streetform.classes import ClassSet
from streetform.errors import InputError
from streetform.frames import Frame

IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".bmp", ".tif", ".tiff", ".webp", ".ppm", ".pgm")


@dataclass(frozen=True, eq=False)
class FrameSource:
    """Frames that are read one at a time, as often as they are iterated over."""

    loaders: Sequence[Callable[[], Frame]] = field(repr=False)
    classes: ClassSet | None
    """What the labels mean; None if there are labels and the layout does not say."""
    up: str | None = None
    """The world's up axis, where the layout fixes one other than z."""

    def __len__(self) -> int:
        return len(self.loaders)

    def __iter__(self) -> Iterator[Frame]:
        return (load() for load in self.loaders)


def list_folder(folder: Path) -> dict[str, Path]:
    """The entries of a folder that are not hidden, by their names in lower case."""
    try:
        paths = sorted(folder.iterdir())
    except OSError as error:
        raise InputError(f"{folder}: cannot be read as a folder ({error.strerror})") from error
    return {path.name.lower(): path for path in paths if not path.name.startswith(".")}
