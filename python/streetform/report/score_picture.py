"""One sheet for a classified image: the image, its labels, and each class's score."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from streetform.classes import ClassSet
from streetform.io.images import write_png
from streetform.report.lettering import INK, PAPER, font, shortened

FOR, AGAINST = (24, 92, 188), (238, 140, 44)
_FULL_SCORE = 4.0  # odds of about 3,000 to 1
_SKY, _OTHER = (190, 222, 246), (20, 20, 20)
_PANEL_AREA, _SHEET_WIDTH, _GAP, _TEXT, _CAPTION = 70_000, 1400, 10, 14, 24


def score_colors(scores: NDArray[np.floating[Any]]) -> NDArray[np.uint8]:
    """Blue for, orange against, stronger when larger."""
    stops = (-_FULL_SCORE, 0, _FULL_SCORE)
    ramps = [np.interp(scores, stops, ramp) for ramp in zip(AGAINST, PAPER, FOR, strict=True)]
    return np.asarray(np.stack(ramps, axis=-1).round(), np.uint8)


def draw_scores(
    path: Path,
    image: NDArray[np.uint8],
    labels: NDArray[np.integer[Any]],
    logits: NDArray[np.floating[Any]],
    ids: Sequence[int],
    classes: ClassSet,
) -> None:
    aspect = float(np.clip(image.shape[1] / image.shape[0], 0.25, 12))
    size = width, height = (
        round((_PANEL_AREA * aspect) ** 0.5),
        round((_PANEL_AREA / aspect) ** 0.5),
    )
    legend = {id_: (f"{id_}", _OTHER) for id_ in ids}
    legend |= {id_: (f"{id_} moving", _OTHER) for id_ in classes.moving}
    legend |= {id_: (f"{id_} sky", _SKY) for id_ in classes.sky}
    for solid, color in zip(classes.classes, classes.colors[1:].tolist(), strict=True):
        legend |= {id_: (f"{id_} {solid.name}", tuple(color)) for id_ in solid.ids}
    palette = np.zeros((max(ids) + 1, 3), np.uint8)
    palette[list(ids)] = [legend[id_][1] for id_ in ids]
    small = np.asarray(Image.fromarray(labels).resize(size, Image.Resampling.NEAREST))
    panels: list[tuple[str, tuple[int, ...] | None, NDArray[np.uint8]]]
    panels = [("image", None, image), ("labels", None, palette[small])]
    panels += [(*legend[id_], score_colors(logits[..., id_])) for id_ in ids]

    columns = min(_SHEET_WIDTH // width, len(panels))
    rows = -(-len(panels) // columns)
    across, down = width + _GAP, height + _CAPTION + _GAP
    sheet = Image.new("RGB", (columns * across + _GAP, rows * down + _CAPTION + _GAP), PAPER)
    pen = ImageDraw.Draw(sheet)
    for index, (name, swatch, pixels) in enumerate(panels):
        x, y = _GAP + index % columns * across, _GAP + index // columns * down
        panel = Image.fromarray(pixels).resize(size, Image.Resampling.BILINEAR)
        sheet.paste(panel, (x, y + _CAPTION))
        indent = _TEXT + 6 if swatch else 0
        if swatch:
            pen.rectangle((x, y + 2, x + _TEXT, y + 2 + _TEXT), swatch)
        pen.text((x + indent, y), shortened(name, _TEXT, width - indent), INK, font(_TEXT))
    note = "Blue is for a class, orange against; stronger when larger."
    pen.text((_GAP, _GAP + rows * down), note, INK, font(_TEXT))
    write_png(path, sheet)
