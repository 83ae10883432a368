"""`streetform export`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, echo

if TYPE_CHECKING:
    from streetform.model import Model

ModelArgument = Annotated[
    Path, Argument(metavar="MODEL", help="A model.zarr, or the folder that holds one.")
]


def export(
    model: ModelArgument,
    output: Annotated[
        Path, Option("--output", "-o", metavar="FILE", help="A .ply, .glb, .obj, .las or .laz.")
    ],
    only: Annotated[
        str | None, Option(metavar="CLASS", help="Write the closed surface of this class.")
    ] = None,
) -> None:
    """Write a model's surface as a mesh or as labelled points."""
    from streetform.cli.bar import progress_bar
    from streetform.errors import InputError
    from streetform.io.meshes import format_of

    format_of(output)
    with progress_bar() as progress:
        mesh = load_model(model).mesh(only, progress=progress)
        if only is not None and not len(mesh.faces):
            raise InputError(f"{model}: holds nothing of the class {only!r}")
        progress("writing", None)
        mesh.save(output)
    echo(f"Wrote {output} ({len(mesh.vertices):,} vertices)")


def load_model(path: Path) -> "Model":
    from streetform.io.model_folder import load

    return load(path / "model.zarr" if (path / "model.zarr").is_dir() else path)
