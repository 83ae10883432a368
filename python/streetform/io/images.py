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

MOST_PIXELS = 80_000_000


@contextmanager
def open_image(path: Path, most_pixels: float = math.inf) -> Iterator[Image.Image]:
    """The decoded image. One that is too large is refused before it is decoded."""
    try:
        with Image.open(path) as image:
            if image.width * image.height > most_pixels:
                raise InputError(
                    f"{path}: has {image.width} by {image.height} pixels, more than "
                    f"{most_pixels:,}; crop it"
                )
            image.load()
            yield image
    except InputError:
        raise
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
        raise InputError(f"{path}: cannot be read as an image ({error})") from error


def read_colors(path: Path) -> NDArray[np.uint8]:
    """(H, W, 3) RGB, upright and opaque. Deep grey is scaled to its brightest pixel."""
    with open_image(path, MOST_PIXELS) as image:
        ImageOps.exif_transpose(image, in_place=True)
        if image.mode.startswith(("I", "F")):
            # Cameras put 10, 12 or 16 bits in such a file, and it does not say which.
            grey = np.nan_to_num(np.asarray(image, np.float32), posinf=0).clip(min=0)
            image = Image.fromarray((grey * (255 / (grey.max() or 1))).round().astype(np.uint8))
        elif image.mode == "P":
            image = image.convert("RGBA")
        return np.asarray(image if image.mode == "RGB" else image.convert("RGB"))


def write_png(path: Path, image: Image.Image) -> None:
    with replacing(path) as partial:
        image.save(partial, "PNG", compress_level=3)
