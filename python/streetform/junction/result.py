"""What is inferred of one junction."""

from __future__ import annotations

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, Field, FiniteFloat

from streetform.io.atomic import replacing
from streetform.io.maps.formats import FORMATS
from streetform.io.maps.road_map import RoadMap
from streetform.junction.layout import Layout
from streetform.sampling.diagnostics import Diagnostics
from streetform.validation import as_path

if TYPE_CHECKING:
    from matplotlib.axes import Axes

FORMAT_VERSION = 1


class JunctionSettings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    observer: tuple[FiniteFloat, FiniteFloat, FiniteFloat] | None
    """x, y and the heading in degrees of a vehicle that approaches the junction."""
    left_hand: bool
    seed: int = Field(ge=0, lt=2**64)
    steps: int | None = Field(ge=1000, le=10**9)
    """Per chain, after the warm-up; None for as many as they need. A result holds those it took."""


@dataclass(frozen=True, eq=False)
class Junction:
    """In the frame of the evidence. Arms are numbered by their heading."""

    layout: Layout
    """The median of the largest group of like samples that have the likeliest arm count."""
    arm_count_probability: dict[int, float]
    turn_probability: NDArray[np.float64] = field(repr=False)
    """(from arm, to arm): the chance that traffic was seen to take that turn."""
    lanes: NDArray[np.float64] = field(repr=False)
    """(from arm, to arm, point, 2): each turn's curve, in driving order; NaN for a U-turn."""
    samples: list[Layout] = field(repr=False)
    """Some draws from the posterior."""
    arrays: dict[str, NDArray[Any]] = field(repr=False)
    """Each is (chain, draw), as ArviZ takes them."""
    diagnostics: Diagnostics = field(repr=False)
    notes: list[str]
    """Reasons to doubt the result, other than the sampler's."""
    settings: JunctionSettings
    crs: str | None = None
    """The map projection of the evidence or the model, in a form that pyproj reads."""
    world_from_layout: NDArray[np.float64] | None = field(default=None, repr=False)
    """(4, 4) for a model whose up is not z: takes (x, y, 0, 1) to its world, level with the
    sensor."""

    def turns(self) -> list[tuple[int, int]]:
        arms = range(len(self.layout.widths))
        return [(start, end) for start in arms for end in arms if start != end]

    def as_dict(self) -> dict[str, Any]:
        """The content of layout.json."""
        layout, matrix = self.layout, self.world_from_layout
        return {
            "version": FORMAT_VERSION,
            "center": layout.center.round(3).tolist(),
            "arms": [
                {"heading_deg": round(heading, 2) % 360, "width": round(width, 2)}
                for heading, width in np.column_stack([layout.headings_deg, layout.widths]).tolist()
            ],
            "driven": sorted(map(list, layout.driven or ())),
            "arm_count_probability": {str(k): p for k, p in self.arm_count_probability.items()},
            "lanes": [
                {
                    "from": start,
                    "to": end,
                    "probability": round(float(self.turn_probability[start, end]), 3),
                    "points": self.lanes[start, end].round(2).tolist(),
                }
                for start, end in self.turns()
            ],
            "notes": self.notes,
            "diagnostics": self.diagnostics.as_dict(),
            "settings": self.settings.model_dump(mode="json"),
            **({} if self.crs is None else {"crs": self.crs}),
            **({} if matrix is None else {"world_from_layout": matrix.tolist()}),
        }

    def save(self, path: str | Path, *, name: str | None = None, driven_only: bool = False) -> None:
        """Write a .geojson, .osm (Lanelet2) or .xodr (OpenDRIVE) map; or else the layout as JSON.

        A map holds every turn but U-turns, or the driven ones only. `name` is the file's stem,
        unless it is given.
        """
        path = as_path(path)
        as_text = dict(FORMATS.values()).get(path.suffix.lower())
        if as_text is None:
            text = json.dumps(self.as_dict()) + "\n"
        else:
            text = as_text(RoadMap.of(self, path.stem if name is None else name, driven_only))
        with replacing(path) as partial:
            partial.write_text(text, encoding="utf-8")

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the posterior samples and the best layout with its driven lanes."""
        from streetform.report.plots import plot_junction

        return plot_junction(self, ax=ax)
