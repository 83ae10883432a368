"""`streetform export`."""

from pathlib import Path
from typing import Annotated

from typer import Option, echo

from streetform.cli.options import MemoryOption, ModelArgument, load_model


def export(
    model: ModelArgument,
    output: Annotated[
        Path, Option("--output", "-o", metavar="FILE", help="A .ply, .glb, .obj, .las or .laz.")
    ],
    only: Annotated[
        str | None, Option(metavar="CLASS", help="Write the closed surface of this class.")
    ] = None,
    memory: MemoryOption = None,
) -> None:
    """Write a model's surface as a mesh or as labelled points."""
    from streetform.cli.bar import progress_bar
    from streetform.errors import InputError
    from streetform.io.meshes import format_of

    format_of(output)
    loaded = load_model(model, memory)
    names = loaded.classes.names
    if only in names[1:] and names.index(only) not in loaded.volume.solid_labels():
        raise InputError(f"{model}: holds nothing of the class {only!r}")
    with progress_bar() as progress:
        vertices = loaded.save_mesh(output, only, progress=progress)
    echo(f"Wrote {output} ({vertices:,} vertices)")
