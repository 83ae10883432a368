"""Recognises the layout of an input."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from streetform.classes import ClassSet, load_classes
from streetform.errors import InputError
from streetform.io.depth.layouts import DEPTH_LAYOUTS
from streetform.io.options import InputLayout, ReadOptions
from streetform.io.scans.layouts import SCAN_LAYOUTS
from streetform.io.source import FrameSource, list_folder
from streetform.validation import as_path, validated

if TYPE_CHECKING:
    from streetform.perception.classifier import Classifier

__all__ = ["FrameSource", "read_frames"]

_LAYOUTS = (*DEPTH_LAYOUTS, *SCAN_LAYOUTS)


def read_frames(
    path: str | Path,
    *,
    classes: ClassSet | str | Path | None = None,
    classifier: Classifier | str | Path | None = None,
    **options: Any,
) -> FrameSource:
    """The frames of a folder or a bag, in any layout that docs/inputs.md lists.

    Poses and calibration are read and checked now; scans and images as they are iterated over.
    `classifier`, or its file, labels the colour images. `options` are those of `ReadOptions`.
    """
    # Frames are loaded later, and perhaps by a process with another working folder.
    path = as_path(path).absolute()
    if options.get("labels") is not None:
        options["labels"] = as_path(options["labels"], "labels").absolute()
    class_set = None if classes is None else load_classes(classes)
    settings = validated(ReadOptions, classes=class_set, **options)
    entries = {} if path.is_file() else list_folder(path)
    layout = _layout_of(path, entries)
    for name in sorted(settings.model_dump(exclude_defaults=True).keys() - layout.options):
        if name != "classes":
            flag = name.replace("_", "-")
            raise InputError(f"{path}: --{flag} does not apply to {layout.name}")

    source = (
        layout.read(path, settings)
        if classifier is None
        else _classified(path, layout, settings, classifier)
    )
    again = partial(read_frames, path, classes=class_set, classifier=classifier, **options)
    return replace(source, classes=class_set or source.classes, reread=again)


def _classified(
    path: Path, layout: InputLayout, options: ReadOptions, classifier: Classifier | str | Path
) -> FrameSource:
    from streetform.perception.classified import classified_source
    from streetform.perception.classifier import Classifier

    if not isinstance(classifier, Classifier):
        classifier = Classifier.load(classifier)
    if layout.read_classified_scans is not None and not options.stereo:
        return layout.read_classified_scans(path, options, classifier)
    return classified_source(layout.read(path, options), classifier)


def _layout_of(path: Path, entries: dict[str, Path]) -> InputLayout:
    for layout in _LAYOUTS:
        if layout.recognises(path, entries):
            return layout
    if "sequences" in entries:
        sequences = list(list_folder(entries["sequences"]).values())
    else:
        sequences = [entry for name, entry in entries.items() if name.startswith("seq-")]
    if sequences := [sequence for sequence in sequences if sequence.is_dir()]:
        raise InputError(f"{path}: is a whole dataset; pick one sequence, as {sequences[0]}")
    known = "; ".join(layout.name for layout in _LAYOUTS)
    raise InputError(f"{path}: is in no known layout; expected one of: {known}")
