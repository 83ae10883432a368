"""The layout of a road junction: straight arms that meet at a centre."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class Layout:
    """A junction of k arms, in metres in the frame of the evidence."""

    center: NDArray[np.float64]
    """(2,) x, y."""
    headings_deg: NDArray[np.float64]
    """(k,) counter-clockwise from +x, pointing away from the centre."""
    widths: NDArray[np.float64]
    """(k,) across the travel lanes and any median; NaN where unknown."""
    driven: frozenset[tuple[int, int]] | None = None
    """The turns that traffic takes, as (from arm, to arm); None if that is not known."""
