"""One sheet with the pictures of many junctions, each marked as right or wrong."""

import math
from collections.abc import Iterable
from pathlib import Path

from PIL import Image, ImageDraw

from streetform.errors import InputError
from streetform.io.images import open_image, write_png
from streetform.report.lettering import INK, PAPER, font, shortened

_MOST_WIDTH, _LARGEST_TILE, _FEWEST_COLUMNS = 4200, 400, 2  # pixels, pixels, tiles
_TILE_SHAPE = 1.15  # A picture's height over its width.
_MARKS = {True: ("\N{CHECK MARK}", (22, 138, 74)), False: ("\N{BALLOT X}", (208, 40, 40))}


def write_gallery(path: Path, entries: Iterable[tuple[str, Path, bool]]) -> None:
    """A PNG contact sheet of (name, picture file, whether the arm count is right).

    The pictures are read one at a time, and shrink as their number grows.
    """
    cases = list(entries)
    if not cases:
        raise InputError("a gallery needs at least one case")
    across = max(_FEWEST_COLUMNS, math.ceil(math.sqrt(1.6 * len(cases))))
    side = min(_LARGEST_TILE, _MOST_WIDTH // across)
    gap, letters = max(2, side // 40), max(9, side // 16)
    size = (side - gap, round(_TILE_SHAPE * side) + letters)
    heading = max(24, across * side // 70)

    top, pitch = 5 * heading // 2, size[1] + gap
    height = top + math.ceil(len(cases) / across) * pitch
    sheet = Image.new("RGB", (across * side + gap, height), PAPER)
    right = sum(is_right for _, _, is_right in cases)
    tally = f"Arm count right in {right:,} of {len(cases):,} ({right / len(cases):.1%})"
    ImageDraw.Draw(sheet).text((2 * gap, top / 2), tally, INK, font(heading), "lm")
    for index, (name, file, is_right) in enumerate(cases):
        row, column = divmod(index, across)
        tile = _tile(name, file, bool(is_right), size, letters)
        sheet.paste(tile, (gap + column * side, top + row * pitch))
    write_png(path, sheet, compression=3)


def _tile(name: str, file: Path, right: bool, size: tuple[int, int], letters: int) -> Image.Image:
    (mark, color), (width, height) = _MARKS[right], size
    frame, band = max(2, width // 70), 3 * letters // 2
    tile = Image.new("RGB", size, color)
    inner = (max(1, width - 2 * frame), max(1, height - band - frame))
    with open_image(file) as picture:
        picture.thumbnail(inner, Image.Resampling.HAMMING)
        tile.paste(PAPER, (frame, band, frame + inner[0], band + inner[1]))
        tile.paste(picture, ((width - picture.width) // 2, band + (inner[1] - picture.height) // 2))
    label = f"{mark} {shortened(name, letters, inner[0] - 2 * letters)}"
    ImageDraw.Draw(tile).text((2 * frame, band / 2), label, PAPER, font(letters), "lm")
    return tile
