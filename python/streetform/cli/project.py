"""`streetform project`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, echo

from streetform.cli.export import ModelArgument, load_model


def project(
    model: ModelArgument,
    source: Annotated[Path, Argument(metavar="INPUT", help="The frames to label.")],
    output: Annotated[Path, Option("--output", "-o", help="A new or empty folder.")],
    unmatched: Annotated[
        int | None,
        Option(
            metavar="ID",
            min=0,
            max=65535,
            help="The id for what is not on the model's surface, in place of its own.",
        ),
    ] = None,
    depth_scale: float | None = None,
    stereo: bool = False,
    classifier: Path | None = None,
) -> None:
    """Write a model's labels for each input frame, as cleaned labels for training."""
    from streetform.cli.bar import progress_bar
    from streetform.io.readers import read_frames
    from streetform.projection.folder import project_into

    loaded = load_model(model)
    frames = read_frames(source, depth_scale=depth_scale, stereo=stereo, classifier=classifier)
    with progress_bar() as progress:
        tally = project_into(output, loaded, frames, unmatched, progress)
    echo(f"Wrote {len(frames):,} label files to {output}")
    echo(tally)
