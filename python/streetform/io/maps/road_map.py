"""What every map format is written from."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from streetform.io.maps.crs import Projection
from streetform.io.maps.lanes import Lanes, lay_lanes
from streetform.junction.layout import Layout

if TYPE_CHECKING:
    from streetform.junction.result import Junction

FORMAT_VERSION = 1


@dataclass(frozen=True, eq=False)
class RoadMap:
    name: str
    junction: Junction
    layout: Layout
    """In the CRS if there is one, and else in the junction's own frame."""
    lanes: Lanes
    projection: Projection | None

    @classmethod
    def of(cls, junction: Junction, name: str, driven_only: bool) -> RoadMap:
        layout, projection = junction.layout, None
        if junction.crs is not None:
            projection = Projection(junction.crs)
            if junction.world_from_layout is not None:
                layout = _in_world(layout, junction.world_from_layout)
        turns = sorted(layout.driven or ()) if driven_only else junction.turns()
        lanes = lay_lanes(layout, turns, junction.settings.left_hand)
        # A folder's name may hold what neither XML nor UTF-8 can.
        name = "".join(letter if letter.isprintable() else "\ufffd" for letter in name)
        return cls(name, junction, layout, lanes, projection)

    @property
    def center(self) -> complex:
        return complex(*self.layout.center)

    def probability(self, turn: tuple[int, int]) -> float:
        return round(float(self.junction.turn_probability[turn]), 3)

    def frame(self) -> str:
        """Says what the metres are measured in."""
        if self.junction.crs is not None:
            return f"metres in {self.junction.crs}"
        if (matrix := self.junction.world_from_layout) is None:
            return "local metres, in the frame of the input"
        return f"local metres; {matrix.tolist()} takes (x, y, 0, 1) to the frame of the model"


def _in_world(layout: Layout, matrix: NDArray[Any]) -> Layout:
    radians = np.radians(layout.headings_deg)
    x, y = matrix[:2, :2] @ np.array([np.cos(radians), np.sin(radians)])
    center = matrix[:2] @ np.r_[layout.center, 0, 1]
    return replace(layout, center=center, headings_deg=np.degrees(np.arctan2(y, x)) % 360)
