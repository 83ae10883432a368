"""`streetform project`."""

from pathlib import Path
from typing import Annotated

from typer import Option, echo

from streetform.cli.options import Input, ModelArgument, load_model, takes_input


@takes_input
def project(
    given: Input,
    model: ModelArgument,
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
) -> None:
    """Write a model's labels for each input frame, as cleaned labels for training.

    Give the flags that `reconstruct` had. Those for the grid may be left out.
    """
    from streetform.cli.bar import progress_bar
    from streetform.cli.same_settings import require_same
    from streetform.projection.folder import is_resampled, project_into

    settings = given.settings()
    loaded = load_model(model, settings.pop("memory", None))
    require_same(loaded, **settings)
    frames = given.read()
    with progress_bar() as progress:
        tally = project_into(output, loaded, frames, unmatched, progress)
    echo(f"Wrote {len(frames):,} label files to {output}")
    echo(tally)
    for note in frames.notes:
        echo(f"note: {note}", err=True)
    if is_resampled(frames):
        echo(
            "note: the labels show the depth camera's view without lens distortion, so they do "
            "not line up with the colour files",
            err=True,
        )
