"""What the HTML reports share: one file each, which needs no network."""

import base64
import io
from html import escape
from pathlib import Path

from PIL import Image

from streetform.io.atomic import replacing

_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; max-width: 60rem; margin: 2rem auto; padding: 0 1rem }
td, th { padding: .1rem 1.5rem .1rem 0 }"""


def write_page(path: Path, title: str, style: str, body: str) -> None:
    """`title` is plain text; `style` and `body` are written as they are."""
    page = f"""<!doctype html>
<html lang="en"><meta charset="utf-8"><title>{escape(title)}</title><style>{_STYLE}{style}</style>
<h1>{escape(title)}</h1>
{body}
</html>
"""
    with replacing(path) as partial:
        partial.write_text(page, encoding="utf-8", errors="replace")


def embedded(image: Image.Image, description: str) -> str:
    """An img element that holds its own picture."""
    png = io.BytesIO()
    image.save(png, "png", compress_level=3)
    data = base64.b64encode(png.getvalue()).decode()
    return f'<img alt="{escape(description)}" src="data:image/png;base64,{data}">'
