"""What the readers share: the lazy sequence that they return, and finding files in a folder."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from streetform.classes import ClassSet
from streetform.errors import InputError
from streetform.frames import Frame
from streetform.io.poses.conventions import Convention

IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".bmp", ".tif", ".tiff", ".webp", ".ppm", ".pgm")


@dataclass(frozen=True, eq=False)
class FrameSource:
    """Frames that are read one at a time, as often as they are iterated over."""

    loaders: Sequence[Callable[[], Frame]] = field(repr=False)
    classes: ClassSet | None
    """What the labels mean; None if there are labels and the layout does not say."""
    up: str | None = None
    """The world's up axis, where the layout fixes it."""
    crs: str | None = None
    """The world's coordinate reference system, in a form that pyproj reads."""
    convention: Convention | None = None
    """How the pose file was read; None if the format leaves no choice."""
    poses: NDArray[np.float64] | None = field(default=None, repr=False)
    """(N, 4, 4): each frame's pose, where that is known without loading it."""
    notes: tuple[str, ...] = ()
    """A sentence on each thing that the reader left out, with its count."""
    reread: Callable[..., "FrameSource"] | None = field(default=None, repr=False)
    """Reads the same input again, with some options changed."""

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


def natural_order(name: str) -> list[str | int]:
    """A key that puts "frame2" before "frame10"."""
    parts = re.split(r"(\d+)", name.lower())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)]
