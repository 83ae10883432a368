"""`streetform classify`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, echo

from streetform.cli.options import OutputFolderOption
from streetform.errors import InputError

_PICTURES = "pictures"


def classify(
    images: Annotated[list[Path], Argument(metavar="IMAGE...", help="Images, or folders of them.")],
    classifier: Annotated[
        Path, Option(metavar="FILE", help="Written by `streetform learn classifier`.")
    ],
    output: OutputFolderOption,
    pictures: Annotated[bool, Option(help="Draw each class's scores.")] = True,
) -> None:
    """Give each pixel a class id, and each class a score."""
    import numpy as np
    from PIL import Image

    from streetform.cli.bar import progress_bar
    from streetform.io.atomic import make_folder, replacing
    from streetform.io.images import read_colors, write_png
    from streetform.perception.classifier import Classifier

    files = _find(images)
    _refuse_overwriting(files, classifier, output)
    model = Classifier.load(classifier)
    make_folder(output)
    failures = []
    with progress_bar() as progress:
        for index, file in enumerate(files):
            progress("classifying", index / len(files))
            try:
                image = read_colors(file)
            except InputError as error:
                failures.append(str(error))
                continue
            logits = model.logits(image)
            labels = model.best_ids(logits, image.shape[:2])
            label_file, score_file, picture = _outputs(file, output)
            write_png(label_file, Image.fromarray(labels))
            with replacing(score_file) as partial, partial.open("wb") as stream:
                np.save(stream, logits, allow_pickle=False)
            if pictures:
                from streetform.report.score_picture import draw_scores

                draw_scores(picture, image, labels, logits, model.ids, model.classes)
    if done := len(files) - len(failures):
        drawn = f", {_PICTURES}/NAME.png" if pictures else ""
        echo(f"Classified {done:,} of {len(files):,} images")
        echo(f"Wrote NAME.png (ids), NAME.npy (scores){drawn} to {output}")
    if failures:
        raise InputError("\n".join(failures))


def _outputs(image: Path, folder: Path) -> tuple[Path, Path, Path]:
    name = image.stem
    return folder / f"{name}.png", folder / f"{name}.npy", folder / _PICTURES / f"{name}.png"


def _find(paths: list[Path]) -> list[Path]:
    """Each image once. Names that differ only in case clash too, as they do on some disks."""
    from streetform.io.labels.images import list_images

    found: dict[str, Path] = {}
    for path in paths:
        if not path.exists():
            raise InputError(f"{path}: does not exist")
        for file in list_images(path) if path.is_dir() else [path]:
            first = found.setdefault(file.stem.lower(), file)
            if first.resolve() != file.resolve():
                raise InputError(
                    f"{first} and {file}: both would be written as {file.stem}.png; "
                    "classify them into separate folders"
                )
    return list(found.values())


def _refuse_overwriting(files: list[Path], classifier: Path, output: Path) -> None:
    inputs = {path.resolve() for path in (*files, classifier)}
    for file in files:
        for path in _outputs(file, output):
            if path.resolve() in inputs:
                raise InputError(f"{path}: is an input and would be overwritten; choose another -o")
