"""Junctions found, missed and invented along simulated drives, and how good their layouts are."""

import argparse
import time
from collections.abc import Iterator

import numpy as np

import streetform as sf
from harness import print_table
from streetform.pipeline import find_junctions
from streetform.simulation.drive import Drive
from streetform.simulation.kerbs import classes_with_road, scans_with_road
from streetform.simulation.layout_score import LayoutScore, score_layout
from streetform.simulation.town import Route

DRIVES: list[tuple[Route, float]] = [
    ("turns", 350),
    ("straight", 350),
    ("loop", 340),
    ("street", 200),
]
VOXEL_SIZE, BEAMS = 0.3, 24
SAME_PLACE = 10.0  # metres


def models(drive: Drive) -> Iterator[tuple[str, sf.Model]]:
    yield "road", sf.reconstruct(scans_with_road(drive), VOXEL_SIZE, classes=classes_with_road())
    yield "ground only", sf.reconstruct(drive, VOXEL_SIZE)


def pair(found: list[sf.Layout], truths: list[sf.Layout]) -> Iterator[LayoutScore]:
    for truth in truths:
        scores = [score_layout(layout, truth) for layout in found]
        best = min(scores, key=lambda score: score.center_error, default=None)
        if best is not None and best.center_error < SAME_PLACE:
            yield best


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--drives", type=int, default=8)
    parser.add_argument("--first-seed", type=int, default=1000)
    options = parser.parse_args()
    scores: dict[str, list[LayoutScore]] = {}
    reported: dict[str, int] = {}
    seconds: dict[str, float] = {}
    total, metres = 0, 0.0
    for index in range(options.drives):
        route, length = DRIVES[index % len(DRIVES)]
        drive = sf.simulate_drive(length, options.first_seed + index, route=route, beams=BEAMS)
        total, metres = total + len(drive.junctions), metres + length
        for labels, model in models(drive):
            start = time.process_time()
            found = [junction.layout for junction in find_junctions(model)]
            seconds[labels] = seconds.get(labels, 0) + time.process_time() - start
            reported[labels] = reported.get(labels, 0) + len(found)
            scores.setdefault(labels, []).extend(pair(found, drive.junctions))

    def row(labels: str) -> dict[str, object]:
        def mean(field: str) -> float:
            return float(np.mean([getattr(score, field) for score in scores[labels]]))

        paired, right = len(scores[labels]), mean("turns_found")
        return {
            "labels": labels,
            "found": paired,
            "missed": total - paired,
            "invented": reported[labels] - paired,
            "arm count right": sum(score.arms == score.true_arms for score in scores[labels]),
            "centre, m": mean("center_error"),
            "heading, °": mean("heading_error"),
            "width, m": mean("width_error"),
            "turn precision": right / (right + mean("false_turns")),
            "turn recall": right / mean("true_turns"),
            "CPU s/km": 1000 * seconds[labels] / metres,
        }

    print_table(map(row, scores))


if __name__ == "__main__":
    main()
