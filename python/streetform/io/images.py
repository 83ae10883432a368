"""Opens a user's image file, and writes pictures."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from streetform.errors import InputError
from streetform.io.atomic import replacing
from streetform.pixels import same_aspect

MOST_PIXELS = 80_000_000


@contextmanager
def open_image(
    path: Path, most_pixels: float = math.inf, *, decode: bool = True
) -> Iterator[Image.Image]:
    """The image. One that is too large is refused before it is decoded."""
    try:
        with Image.open(path) as image:
            refuse_large(path, image.width, image.height, most_pixels)
            if decode:
                image.load()
            yield image
    except InputError:
        raise
    except (OSError, SyntaxError, TypeError, ValueError, Image.DecompressionBombError) as error:
        raise InputError(f"{path}: cannot be read as an image ({error})") from error


def image_shape(path: Path) -> tuple[int, int]:
    """Height and width, from the file's header."""
    with open_image(path, decode=False) as image:
        return image.height, image.width


def refuse_large(path: Path, width: int, height: int, most_pixels: float) -> None:
    if width * height > most_pixels:
        raise InputError(
            f"{path}: has {width} by {height} pixels, more than {most_pixels:,}; crop or shrink it"
        )


def refuse_other_aspect(
    name: str | Path, shape: tuple[int, ...], owner: str, wanted: tuple[int, ...], hint: str = ""
) -> None:
    """For an image of `shape` that must show the view of its `owner`, whose shape is `wanted`."""
    if not same_aspect(shape, wanted):
        raise InputError(
            f"{name}: has {shape[1]} by {shape[0]} pixels, which is not the aspect ratio of its "
            f"{owner}, {wanted[1]} by {wanted[0]}{hint}"
        )


def read_colors(path: Path, *, upright: bool = True) -> NDArray[np.uint8]:
    """(H, W, 3) RGB, opaque. Deep grey is scaled to its brightest pixel.

    `upright` turns it as its EXIF tag says; a calibration describes the pixels as they are stored.
    """
    with open_image(path, MOST_PIXELS) as image:
        if upright:
            ImageOps.exif_transpose(image, in_place=True)
        if image.mode.startswith(("I", "F")):
            # Cameras put 10, 12 or 16 bits in such a file, and it does not say which.
            grey = np.nan_to_num(np.asarray(image, np.float32), posinf=0).clip(min=0)
            image = Image.fromarray((grey * (255 / (grey.max() or 1))).round().astype(np.uint8))
        elif image.mode == "P":
            image = image.convert("RGBA")
        return np.asarray(image if image.mode == "RGB" else image.convert("RGB"))


def write_png(path: Path, image: Image.Image, compression: int = 1) -> None:
    with replacing(path) as partial:
        image.save(partial, "PNG", compress_level=compression)
