"""A coordinate reference system in the comments of a mesh file."""

import textwrap

_LONGEST_LINE = 200  # Common PLY readers fail on a comment of over 1,024 bytes.


def crs_comments(crs: str | None) -> list[str]:
    """Lines "crs ...". Joined by spaces, what follows that word is the CRS."""
    lines = textwrap.wrap(
        " ".join((crs or "").split()), _LONGEST_LINE, break_long_words=False, break_on_hyphens=False
    )
    return [f"crs {line}" for line in lines]
