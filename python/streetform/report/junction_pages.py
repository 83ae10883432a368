"""The report of one junction, and the gallery of many."""

import math
from collections.abc import Iterable
from pathlib import Path

from PIL import Image, ImageDraw

from streetform.errors import InputError
from streetform.io.images import open_image, write_png
from streetform.junction.result import Junction
from streetform.report import markup
from streetform.report.charts import line_chart
from streetform.report.lettering import INK, PAPER, font, shortened
from streetform.report.markup import Html, bar, columns, embedded, remark, section, table, tag
from streetform.sampling.diagnostics import LARGEST_R_HAT, SMALLEST_ESS

_MOST_WIDTH, _LARGEST_TILE, _FEWEST_COLUMNS = 4200, 400, 2  # pixels, pixels, tiles
_TILE_SHAPE = 1.15  # A picture's height over its width.
_MARKS = {True: ("\N{CHECK MARK}", (22, 138, 74)), False: ("\N{BALLOT X}", (208, 40, 40))}


def write_junction_report(path: Path, name: str, picture: Image.Image, junction: Junction) -> None:
    """An offline HTML page. `picture` is that of `draw_junction`."""
    layout, diagnostics = junction.layout, junction.diagnostics
    arms = len(layout.widths)
    figures = {
        "arms": str(arms),
        "probability of that count": f"{junction.arm_count_probability.get(arms, 0):.0%}",
        "driven turns": str(len(layout.driven or ())),
        "centre": "{:.1f}, {:.1f}".format(*layout.center),
    }
    advice = "" if diagnostics.converged else " The probabilities are rough; more --steps may help."
    image = embedded(picture, "The evidence, posterior samples and the best layout from above")
    body = [
        markup.headline(figures),
        markup.notice(diagnostics.verdict + advice, good=diagnostics.converged),
        *(markup.notice(f"{note}.") for note in junction.notes),
        tag("div", tag("section", image), tag("div", *_layout(junction)), class_="columns wide"),
        _traces(junction),
        columns(_moves(junction), section("Settings", markup.settings_table(junction.settings))),
    ]
    markup.write_page(path, f"Junction {name}", body)


def _layout(junction: Junction) -> list[Html]:
    layout = junction.layout
    counts = [(k, bar(p), f"{p:.1%}") for k, p in sorted(junction.arm_count_probability.items())]
    arms = [
        (index, f"{heading:.0f}°", f"{width:.1f} m")
        for index, (heading, width) in enumerate(
            zip(layout.headings_deg, layout.widths, strict=True)
        )
    ]
    turns = [
        (f"{a} to {b}", bar(chance := junction.turn_probability[a, b]), f"{chance:.0%}")
        for a, b in sorted(layout.driven or ())
    ]
    driven = table(("Arms", "", "Probability"), turns) if turns else remark("No turn was seen.")
    return [
        section("Arm count", table(("Arms", "", "Probability"), counts)),
        section("Best layout", table(("Arm", "Heading", "Width"), arms)),
        section("Driven turns", driven),
    ]


def _traces(junction: Junction) -> Html:
    charts, diagnostics = [], junction.diagnostics
    for name, chains in junction.arrays.items():
        key = "topology" if name == "arm_count" else name
        r_hat, ess = diagnostics.r_hat.get(key), diagnostics.ess.get(key)
        mixing = "constant"
        if r_hat is not None and ess is not None:
            mixing = f"R-hat {r_hat:.3f}, {int(ess)} effective draws"
        draws = range(chains.shape[1])
        charts.append(
            line_chart(draws, chains, title=f"{name}: {mixing}", x_name="draw", height=170)
        )
    text = (
        "One colour for each chain, after its warm-up. Chains that have converged overlap, with "
        f"an R-hat of at most {LARGEST_R_HAT} and at least {SMALLEST_ESS} effective draws."
    )
    return section("Traces", remark(text), columns(*charts))


def _moves(junction: Junction) -> Html:
    rows = [
        (name, f"{move.proposed:,}", f"{move.rate:.1%}")
        for name, move in junction.diagnostics.acceptance.items()
        if move.rate is not None
    ]
    return section("Moves", table(("Move", "Proposed", "Accepted"), rows))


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
