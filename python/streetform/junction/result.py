"""What is inferred of one junction."""

from __future__ import annotations

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, Field, FiniteFloat

from streetform.io.atomic import replacing
from streetform.junction.layout import Layout
from streetform.sampling.diagnostics import Diagnostics
from streetform.validation import as_path

FORMAT_VERSION = 1


class JunctionSettings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    observer: tuple[FiniteFloat, FiniteFloat, FiniteFloat] | None
    """x, y and the heading in degrees of a vehicle that approaches the junction."""
    left_hand: bool
    seed: int = Field(ge=0, lt=2**64)
    steps: int = Field(ge=1000, le=10**9)
    """Per chain, after a warm-up of half as many."""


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

    def turns(self) -> list[tuple[int, int]]:
        arms = range(len(self.layout.widths))
        return [(start, end) for start in arms for end in arms if start != end]

    def as_dict(self) -> dict[str, Any]:
        """The content of layout.json."""
        layout = self.layout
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
        }

    def save(self, path: str | Path) -> None:
        with replacing(as_path(path)) as partial:
            partial.write_text(json.dumps(self.as_dict()) + "\n", encoding="utf-8")
