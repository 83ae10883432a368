"""The paper, ink and font that all pictures share."""

from functools import cache
from pathlib import Path

import matplotlib
from PIL import ImageFont

PAPER, INK = (255, 255, 255), (45, 50, 60)

_MOST_LETTERS = 150


@cache
def font(size: int) -> ImageFont.FreeTypeFont:
    # Pillow's own font has too few letters for names in most languages.
    file = Path(matplotlib.get_data_path()) / "fonts" / "ttf" / "DejaVuSans.ttf"
    return ImageFont.truetype(file, size)


def shortened(text: str, size: int, width: float) -> str:
    """`text` on one line of at most `width` pixels. The middle goes first: names differ at ends."""
    line = shown = " ".join(text.split())
    kept = min(len(line), _MOST_LETTERS) // 2
    while kept and (len(shown) > _MOST_LETTERS or font(size).getlength(shown) > width):
        kept -= 1
        shown = f"{line[:kept]}\N{HORIZONTAL ELLIPSIS}{line[len(line) - kept :]}"
    return shown
