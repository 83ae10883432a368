"""Junctions

A junction is timed once, from its files to its result and verdict. The seconds are the mean.
"""

import json
import time
from pathlib import Path

import numpy as np

import streetform as sf
from timing import inputs
from timing.bench import Bench
from timing.job import OUT, Figures, timed

CASES, TRACKS = 40, 40
MEDIAN, SLOWEST, CONVERGED = 50, 100, 0.95


def write_cases(folder: str) -> None:
    from streetform.junction.learning.tracks import simulate_tracks

    rng, angles = np.random.default_rng(inputs.SEED), sf.JunctionPrior.built_in().angles
    for index in range(CASES):
        count = int(rng.choice([3, 3, 4, 4, 5]))
        headings = np.sort(np.degrees(angles.sample(rng, count)) % 360)
        layout = sf.Layout(rng.normal(0, 5, 2), headings, rng.uniform(6, 14, count))
        tracks = enumerate(simulate_tracks(layout, TRACKS, rng))
        table = [(id_, t, *point) for id_, track in tracks for t, point in enumerate(track)]
        (case := Path(folder, f"{index:02}")).mkdir()
        np.savetxt(case / "tracks.csv", table, "%g", ",", header="track_id,t,x,y", comments="")
        arms = [
            {"heading_deg": h, "width": w} for h, w in zip(headings, layout.widths, strict=True)
        ]
        (case / "truth.json").write_text(json.dumps({"center": [*layout.center], "arms": arms}))


def infer(folder: str, observer: list[float] | None) -> Figures:
    from streetform.io.junctions.cases import read_truth

    cases = sorted(Path(folder).iterdir())

    def one(case: Path) -> tuple[bool, int, float]:
        start = time.perf_counter()
        result = sf.infer_junction(sf.read_case(case), observer=observer)
        verdict = result.diagnostics.converged
        return verdict, len(result.layout.widths), 1000 * (time.perf_counter() - start)

    one(cases[0])  # imports
    found, cost = timed(lambda: list(map(one, cases)), len(cases))
    converged, arms, milliseconds = np.array(found).T
    return cost | {
        "median ms": np.median(milliseconds),
        "95th percentile": np.percentile(milliseconds, 95),
        "converged": converged.mean(),
        "arm count right": np.mean(arms == [len(read_truth(case).widths) for case in cases]),
    }


def rows(bench: Bench) -> None:
    from junctions import OBSERVERS

    sets = [("simulated tracks", bench.made(write_cases), None)]
    for name, observer in OBSERVERS.items() if bench.shared else ():
        sets.append((name, bench.shared / "data" / "junctions" / name, observer))
    for name, folder, observer in sets:
        cases = sorted(folder.iterdir())
        given = f"{name}, {len(cases)} cases"
        run = bench.time("`sf.infer_junction`", given, infer, folder, observer)
        median, slow, share = run["median ms"], run["95th percentile"], run["converged"]
        bench.compare(
            "One junction, converged",
            given,
            f"{median:.0f} ms median, {slow:.0f} ms 95th percentile, {share:.0%} converged",
            "100 ms between frames",
            f"{100 / median:.3g}x the speed",
            target=f"{MEDIAN} ms, {SLOWEST} ms, {CONVERGED:.0%}",
            met=median <= MEDIAN and slow <= SLOWEST and share >= CONVERGED,
            runs=(run,),
        )
        flags = ("--observer", ",".join(map(str, observer))) if observer else ()
        bench.command("junction", f"{name}, one case", *cases[:1], *flags, "-o", OUT)
    name, folder, _ = sets[0]
    bench.command("junction", f"{name}, ten cases", *sorted(folder.iterdir())[:10], "-o", OUT)
    bench.command(
        "learn junction-prior", f"{name}, {CASES} cases", folder, "-o", f"{OUT}/prior.json"
    )
