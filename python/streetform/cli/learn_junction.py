"""`streetform learn junction-prior`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, echo

from streetform import defaults
from streetform.cli.options import LeftHandOption, ObserverOption, SeedOption, parse_observer
from streetform.errors import InputError

_OSM_CREDIT = "Learned from map data © OpenStreetMap contributors, ODbL 1.0."


def junction_prior(
    data: Annotated[
        list[Path],
        Argument(
            metavar="DATA...", help="OpenStreetMap extracts, labelled cases, or folders of them."
        ),
    ],
    output: Annotated[Path, Option("--output", "-o", help="The JSON file to write.")],
    observer: ObserverOption = None,
    left_hand: LeftHandOption = False,
    from_scratch: Annotated[
        bool, Option("--from-scratch", help="Do not start from the built-in weights.")
    ] = False,
    seed: SeedOption = defaults.SEED,
) -> None:
    """Learn the angles between arms, and from labelled cases the likelihood's weights too."""
    from streetform.cli.bar import progress_bar
    from streetform.io.junctions.cases import find_cases, read_case, read_truth
    from streetform.io.osm import read_osm_junctions
    from streetform.junction.learning import learn_junction_prior
    from streetform.report.prior_plots import draw_angle_prior

    pose, plot = parse_observer(observer), output.with_name(f"{output.stem}.angles.png")
    extracts = {path: _extracts_at(path) for path in data}
    if output.is_dir() or any(
        output.resolve() == file.resolve() for files in extracts.values() for file in files
    ):
        raise InputError(f"{output}: is a folder or an input; name the JSON file to write")
    with progress_bar() as progress:
        progress("reading", None)
        headings = [
            arms
            for files in extracts.values()
            for file in files
            for arms in read_osm_junctions(file)
        ]
        folders, cases = [path for path in data if not extracts[path]], []
        for path in find_cases(folders).values() if folders else ():
            if (truth := read_truth(path)) is None:
                raise InputError(f"{path}: has no truth.json to learn from")
            cases.append((read_case(path), truth))
        prior = learn_junction_prior(
            headings,
            cases,
            observer=pose,
            left_hand=left_hand,
            from_scratch=from_scratch,
            credit=_OSM_CREDIT if headings else "",
            seed=seed,
            progress=progress,
        )
    prior.save(output)
    draw_angle_prior(plot, prior.angles, headings or [truth.headings_deg for _, truth in cases])
    echo(f"Learned from {len(headings):,} mapped junctions and {len(cases):,} labelled cases")
    echo(f"Wrote {output} and {plot}")


def _extracts_at(path: Path) -> list[Path]:
    """Not the Lanelet2 map that `streetform junction` may have written into a case's folder."""
    from streetform.cli.junction_files import MAPS

    files = sorted(set(path.iterdir()) - {path / MAPS["lanelet2"]}) if path.is_dir() else [path]
    return [
        file for file in files if {".osm", ".pbf"} & {suffix.lower() for suffix in file.suffixes}
    ]
