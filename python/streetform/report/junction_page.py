"""A junction's report.html."""

from pathlib import Path

from PIL import Image

from streetform.junction.result import Junction
from streetform.report import markup
from streetform.report.charts import line_chart
from streetform.report.markup import Html, bar, columns, embedded, remark, section, table, tag
from streetform.sampling.diagnostics import LARGEST_R_HAT, SMALLEST_ESS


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
