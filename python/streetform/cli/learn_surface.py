"""`streetform learn surface-prior`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, echo

from streetform import defaults
from streetform.errors import InputError


def surface_prior(
    data: Annotated[
        list[Path],
        Argument(
            metavar="DATA...", help="CityJSON, labelled PLY meshes, models, or folders of them."
        ),
    ],
    output: Annotated[Path, Option("--output", "-o", help="The TOML file to write.")],
    classes: Annotated[
        str | None,
        Option(metavar="NAME|FILE", help="What labels mean; by default a model's own, or urban."),
    ] = None,
    up: Annotated[
        str, Option(metavar="AXIS", help="The meshes' up: an axis such as -y, or X,Y,Z.")
    ] = defaults.UP,
    polytopes: Annotated[
        bool, Option(help="Allow polytopes, which fit pitched roofs but solve more slowly.")
    ] = True,
    credit: Annotated[str, Option(metavar="TEXT", help="Whose data it is; kept in the file.")] = "",
) -> None:
    """Learn what the surface between each pair of classes costs, by its direction."""
    from streetform.cli.bar import progress_bar
    from streetform.surfaces.learning import learn_surface_prior

    is_input = classes is not None and output.resolve() == Path(classes).resolve()
    if output.is_dir() or output.suffix.lower() != ".toml" or is_input:
        raise InputError(f"{output}: name a .toml file to write, other than the class file")
    with progress_bar() as progress:
        learned = learn_surface_prior(
            data, classes, up=up, polytopes=polytopes, credit=credit, progress=progress
        )
    plot = output.with_name(f"{output.stem}.normals.png")
    learned.save(output)
    learned.draw(plot)
    for pair, shape in learned.shapes.items():
        kind, area = type(shape).__name__.lower(), learned.areas[pair].sum()
        echo(f"{pair.below} | {pair.above}: {kind}, cost {shape.cost:.2f}, from {area:,.0f} m2")
    echo(f"Wrote {output} and {plot}")
