"""Opens a user's image file."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from PIL import Image

from streetform.errors import InputError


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
