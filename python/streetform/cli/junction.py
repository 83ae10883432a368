"""`streetform junction`."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option, echo

from streetform import defaults
from streetform.cli.options import (
    LeftHandOption,
    ObserverOption,
    OutputFolderOption,
    SchedulerOption,
    SeedOption,
    parse_observer,
)


def junction(
    cases: Annotated[
        list[Path],
        Argument(
            metavar="CASE...",
            help="Folders with map.yaml, flow.csv, tracks.csv or model.zarr, or of them.",
        ),
    ],
    output: OutputFolderOption,
    observer: ObserverOption = None,
    left_hand: LeftHandOption = False,
    prior: Annotated[
        Path | None, Option(metavar="FILE", help="From `learn junction-prior`.")
    ] = None,
    seed: SeedOption = defaults.SEED,
    steps: Annotated[
        int | None, Option(metavar="N", help="Per chain; else more if the chains need them.")
    ] = None,
    report: Annotated[bool, Option(help="Write pictures, maps and report.html.")] = True,
    formats: Annotated[
        str | None,
        Option(
            "--format",
            metavar="NAME,...",
            help="Of geojson, lanelet2 and opendrive; or json for no map. All by default.",
        ),
    ] = None,
    crs: Annotated[
        str | None,
        Option("--crs", metavar="CRS", help="The projection of x and y, such as EPSG:32632."),
    ] = None,
    driven_only: Annotated[
        bool, Option("--driven-only", help="Maps hold only the turns that were driven.")
    ] = False,
    scheduler: SchedulerOption = None,
) -> None:
    """Infer the layout of road junctions from grids, flow and tracks, or along a model's drive."""
    from streetform.cli.bar import progress_bar
    from streetform.cli.junction_files import parse_formats, require_replaceable
    from streetform.cli.junction_runs import Line, Run
    from streetform.io.atomic import make_folder
    from streetform.io.junctions.cases import find_cases
    from streetform.io.maps.crs import Projection
    from streetform.junction.prior import as_prior
    from streetform.junction.result import JunctionSettings
    from streetform.tasks import Runner, connected
    from streetform.validation import validated

    settings = validated(
        JunctionSettings,
        observer=parse_observer(observer),
        left_hand=left_hand,
        seed=seed,
        steps=steps,
    )
    if crs is not None:
        Projection(crs)
    maps = None if formats is None else parse_formats(formats)
    run = Run(output, settings, as_prior(prior), report, maps, crs, driven_only)
    found, arm_counts, failed = find_cases(cases), {}, False
    lines: list[Line] = []
    make_folder(output)
    for name in found:
        require_replaceable(output / name)
    with connected(scheduler) as client, progress_bar() as progress:
        if client is not None:
            run = replace(run, output=output.absolute())
            found = {name: path.absolute() for name, path in found.items()}
        tasks = [partial(run.any, name, path) for name, path in found.items()]
        outcomes = Runner(progress=progress, client=client).map("junctions", tasks)
        for name, outcome in zip(found, outcomes, strict=True):
            lines += outcome.lines
            failed |= outcome.failed
            if outcome.arms is not None:
                arm_counts[name] = outcome.arms
    for line, is_problem in lines:
        echo(line, err=is_problem)
    if report and len(found) > 1:
        from streetform.cli.junction_reports import write_gallery_of

        write_gallery_of(output, found, arm_counts)
    if failed:
        raise Exit(1)
