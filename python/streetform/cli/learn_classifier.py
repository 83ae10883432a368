"""`streetform learn classifier`."""

import re
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, echo

from streetform import defaults
from streetform.cli.options import SeedOption
from streetform.errors import InputError


def classifier(
    images: Annotated[Path, Argument(metavar="IMAGES", help="A folder of images.")],
    labels: Annotated[
        Path, Argument(metavar="LABELS", help="A folder of label images with the same names.")
    ],
    output: Annotated[Path, Option("--output", "-o", help="The JSON file to write.")],
    ignore: Annotated[
        list[int] | None, Option(metavar="ID", help="An id not to learn, such as void. Repeatable.")
    ] = None,
    classes: Annotated[
        str | None, Option(metavar="NAME|FILE", help="What the ids mean, such as camvid.")
    ] = None,
    color: Annotated[
        list[str] | None,
        Option(metavar="ID=#RRGGBB", help="The id of a colour in RGB labels. Repeatable."),
    ] = None,
    seed: SeedOption = defaults.SEED,
) -> None:
    """Learn to tell the classes in an image apart, from labelled images."""
    from streetform.cli.bar import progress_bar
    from streetform.io.atomic import make_folder
    from streetform.io.labels.images import pair_files
    from streetform.perception.classifier import learn_classifier

    colors = dict(map(_parse_color, color or ()))
    pairs, unpaired = pair_files(images, labels)
    inputs = [*unpaired, *(file for pair in pairs for file in pair)]
    inputs += [Path(classes)] if classes and Path(classes).is_file() else []
    if output.is_dir() or output.resolve() in {file.resolve() for file in inputs}:
        raise InputError(f"{output}: is a folder or an input; name the JSON file to write")
    make_folder(output.parent)
    if unpaired:
        echo(
            f"warning: files without a partner: {len(unpaired):,}, such as {unpaired[0]}", err=True
        )
    with progress_bar() as progress:
        model = learn_classifier(
            images,
            labels,
            ignore=ignore or (),
            classes=classes,
            colors=colors,
            seed=seed,
            progress=progress,
        )
    model.save(output)
    echo(f"Learned the ids {', '.join(map(str, model.ids))} from {len(pairs):,} images")
    listed = {id_ for solid in model.classes.classes for id_ in solid.ids}
    if classes is None:
        echo("Each id is a plain solid class; --classes gives sky and ground their meaning")
    elif strange := sorted(set(model.ids) - {*listed, *model.classes.sky, *model.classes.moving}):
        echo(f"warning: {classes} does not list the ids {strange}; models ignore them", err=True)
    echo(f"Wrote {output}")


def _parse_color(text: str) -> tuple[tuple[int, int, int], int]:
    if not (match := re.fullmatch(r"\s*(\d{1,9})\s*=\s*#?([0-9a-fA-F]{6})\s*", text)):
        raise InputError(f"--color takes an id and a colour, as in '0=#808080', not {text!r}")
    red, green, blue = bytes.fromhex(match[2])
    return (red, green, blue), int(match[1])
