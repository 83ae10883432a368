"""`streetform reconstruct`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from streetform.cli.options import Input, OutputFolderOption, SchedulerOption, takes_input


@takes_input
def reconstruct(
    given: Input,
    output: OutputFolderOption,
    prior: Annotated[
        Path | None, Option(metavar="FILE", help="A TOML file of surface costs.")
    ] = None,
    formats: Annotated[
        str,
        Option("--format", metavar="LIST", help="Beside ply: glb, obj, las or laz, with commas."),
    ] = "ply",
    class_meshes: Annotated[
        bool, Option("--class-meshes", help="Also write a closed mesh for each class.")
    ] = False,
    report: Annotated[bool, Option(help="Write report.html.")] = True,
    check: Annotated[bool, Option(help="Stop if the units or the poses look wrong.")] = True,
    origin: Annotated[
        str | None, Option(metavar="X,Y,Z", help="Where the grid starts; else at the first pose.")
    ] = None,
    add: Annotated[
        bool, Option("--add", help="Add the frames to the model in the output folder.")
    ] = False,
    scheduler: SchedulerOption = None,
) -> None:
    """Build a labelled model and mesh from posed LiDAR scans or depth images."""
    from streetform.cli.results import reconstruct_into

    reconstruct_into(
        output,
        given.read(),
        report=report,
        class_meshes=class_meshes,
        formats=tuple(formats.lower().replace(",", " ").split()),
        prior=prior,
        check=check,
        origin=origin,
        add=add,
        scheduler=scheduler,
        **given.settings(),
    )
