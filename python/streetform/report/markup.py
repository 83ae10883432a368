"""What the HTML reports share: one file each, one look, and no use of the network.

Text given to these functions stays text, unless it is `Html`.
"""

import base64
import hashlib
import io
from collections.abc import Iterable, Mapping, Sequence
from html import escape
from pathlib import Path

from PIL import Image

from streetform.io.atomic import replacing

_ASSETS = Path(__file__).parent / "assets"


class Html(str):
    """Markup, which is written as it is."""


def joined(parts: Iterable[object]) -> Html:
    return Html("".join(part if isinstance(part, Html) else escape(str(part)) for part in parts))


def tag(name: str, /, *children: object, **attributes: object) -> Html:
    """An element. `class_` stands for class, and `aria_label` for aria-label."""
    written = "".join(
        f' {key.rstrip("_").replace("_", "-")}="{escape(str(value))}"'
        for key, value in attributes.items()
    )
    end = "" if name in ("img", "input") else f"</{name}>"
    return Html(f"<{name}{written}>{joined(children)}{end}")


def write_page(path: Path, title: str, body: Iterable[Html], scripts: Sequence[str] = ()) -> None:
    """`scripts` names files among the assets. The page's policy lets no other script run."""
    code = "".join((_ASSETS / name).read_text("utf-8") for name in scripts)
    digest = base64.b64encode(hashlib.sha256(code.encode()).digest()).decode()
    policy = (
        "default-src 'none'; base-uri 'none'; form-action 'none'; img-src data:; "
        f"style-src 'unsafe-inline'; script-src 'sha256-{digest}'"
    )
    page = f"""<!doctype html>
<html lang="en"><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">{tag("title", title)}
<style>{(_ASSETS / "page.css").read_text("utf-8")}</style>
{tag("h1", title)}
{joined(body)}
{f'<script type="module">{code}</script>' if code else ""}
</html>
"""
    with replacing(path) as partial:
        partial.write_text(page, encoding="utf-8", errors="replace")


def section(title: str, *children: Html) -> Html:
    return tag("section", tag("h2", title), *children)


def columns(*children: Html) -> Html:
    """Side by side where there is room."""
    return tag("div", *children, class_="columns")


def headline(figures: Mapping[str, str]) -> Html:
    """Large figures, each over what it counts."""
    cells = (tag("div", tag("strong", figure), name) for name, figure in figures.items())
    return tag("div", *cells, class_="headline")


def remark(*text: object) -> Html:
    return tag("p", *text, class_="remark")


def notice(text: str, *, good: bool = False) -> Html:
    return tag("p", text[:1].upper() + text[1:], class_="notice good" if good else "notice")


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> Html:
    head = [tag("tr", *(tag("th", name) for name in header))] if header else []
    return tag("table", *head, *(tag("tr", *(tag("td", cell) for cell in row)) for row in rows))


def settings_table(settings: Iterable[tuple[str, object]]) -> Html:
    def shown(value: object) -> str:
        if isinstance(value, tuple):
            return ", ".join(map(shown, value))
        return f"{value:.9g}" if isinstance(value, float) else str(value)

    return table((), ((name, "not set" if v is None else shown(v)) for name, v in settings))


def bar(share: float) -> Html:
    return tag("span", tag("span", style=f"width:{share:.1%}"), class_="bar")


def swatch(color: Iterable[int]) -> Html:
    return tag("i", class_="swatch", style=f"background:#{bytes(map(int, color)).hex()}")


def embedded(image: Image.Image, description: str, **attributes: object) -> Html:
    """An img element that holds its own picture."""
    png = io.BytesIO()
    image.save(png, "png", compress_level=3)
    data = base64.b64encode(png.getvalue()).decode()
    return tag("img", alt=description, src=f"data:image/png;base64,{data}", **attributes)
