"""`streetform reconstruct`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from streetform import defaults


def reconstruct(
    source: Annotated[
        Path, Argument(metavar="INPUT", help="A KITTI sequence, or depth images with poses.")
    ],
    output: Annotated[Path, Option("--output", "-o", help="The folder to write.")],
    voxel_size: Annotated[
        float, Option(metavar="M", help="In metres; about 0.02 for a room.")
    ] = defaults.VOXEL_SIZE,
    classes: Annotated[
        str | None,
        Option(metavar="NAME|FILE", help="urban, semantickitti, free-solid or a TOML file."),
    ] = None,
    prior: Annotated[
        Path | None, Option(metavar="FILE", help="A TOML file of surface costs.")
    ] = None,
    up: Annotated[
        str | None, Option(metavar="AXIS", help="The world's up: an axis such as -y, or X,Y,Z.")
    ] = None,
    depth_scale: Annotated[
        float | None, Option(metavar="N", help="Depth units per metre, if not millimetres.")
    ] = None,
    stereo: Annotated[
        bool, Option("--stereo", help="Take depth from the rectified image pairs.")
    ] = False,
    classifier: Annotated[
        Path | None, Option(metavar="FILE", help="Label the images with a learned classifier.")
    ] = None,
    class_meshes: Annotated[
        bool, Option("--class-meshes", help="Also write a closed mesh for each class.")
    ] = False,
    report: Annotated[bool, Option(help="Write report.html.")] = True,
) -> None:
    """Build a labelled model and mesh from posed LiDAR scans or depth images."""
    from streetform.cli.results import reconstruct_into
    from streetform.io.readers import read_frames

    reconstruct_into(
        output,
        read_frames(source, depth_scale=depth_scale, stereo=stereo, classifier=classifier),
        report=report,
        class_meshes=class_meshes,
        voxel_size=voxel_size,
        classes=classes,
        prior=prior,
        up=up,
    )
