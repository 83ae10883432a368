"""Pairs a folder of images with a folder of label images, and reads the labels."""

import re
from collections.abc import Mapping
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from streetform.classes import ClassSet
from streetform.errors import InputError
from streetform.io.images import MOST_PIXELS, open_image
from streetform.io.source import IMAGE_SUFFIXES, list_folder
from streetform.rays import FIRST_COLOR_ID, NO_LABEL

UNLABELLED = -1
Color = tuple[int, int, int]

_BLACK = (0, 0, 0)
_MOST_COLORS = 1024
_LOSSLESS = ("PNG", "BMP", "TIFF", "PPM")
_LABEL_ENDING = re.compile(
    r"[._-](l|gt|seg|mask|labels?|annot(ation)?|gt(fine|coarse)_labelids)$", re.IGNORECASE
)
_IMAGE_ENDING = re.compile(r"[._-](rgb|colou?r|img|image|leftimg8bit)$", re.IGNORECASE)


def list_images(folder: Path) -> list[Path]:
    found = [path for path in list_folder(folder).values() if path.suffix.lower() in IMAGE_SUFFIXES]
    if not found:
        raise InputError(f"{folder}: holds no images ({', '.join(sorted(IMAGE_SUFFIXES))})")
    return found


def pair_files(images: Path, labels: Path) -> tuple[list[tuple[Path, Path]], list[Path]]:
    """Each image with its label image, and the files that have no partner."""
    photos, masks = list_images(images), list_images(labels)
    if images.samefile(labels):
        masks = [path for path in masks if _LABEL_ENDING.search(path.stem)]
        photos = sorted(set(photos) - set(masks))
    by_name: dict[str, list[Path]] = {}
    for path in masks:
        for name in {path.stem.lower(), _LABEL_ENDING.sub("", path.stem).lower()}:
            by_name.setdefault(name, []).append(path)
    owners: dict[Path, Path] = {}
    for path in photos:
        name = path.stem.lower()
        found = by_name.get(name) or by_name.get(_IMAGE_ENDING.sub("", name), [])
        found = [mask for mask in found if mask.stem.lower() == name] or found
        if len(found) > 1:
            raise InputError(f"{path}: both {found[0]} and {found[1]} could be its labels")
        if found and owners.setdefault(found[0], path) != path:
            raise InputError(f"{found[0]}: could label both {owners[found[0]]} and {path}")
    if not owners:
        raise InputError(
            f"{labels}: has no label image named like an image in {images}; "
            "the labels of NAME.jpg are NAME.png, NAME_L.png or NAME_labels.png"
        )
    unpaired = sorted({*photos, *masks} - {*owners, *owners.values()})
    return [(photo, mask) for mask, photo in owners.items()], unpaired


def read_label_image(path: Path, colors: Mapping[Color, int]) -> NDArray[np.int32]:
    """(H, W) ids: the file's own numbers, or those that `colors` gives its colours."""
    numbers, packed = _decode(path, palette_colors=True)
    if packed is None:
        return numbers
    values, shown = _distinct(packed)
    drawn = {color[:3] for color in shown if color[3]} - ({_BLACK} - set(colors))
    strange = sorted(drawn - set(colors))
    if numbers.size and (strange or not drawn):
        return numbers
    if strange and _are_grey_ids(drawn, colors):
        ids = [color[0] for color in shown]
    elif strange:
        example = f"#{bytes(strange[0]).hex()}"
        raise InputError(
            f"{path}: {len(strange):,} of its colours, such as {example}, belong to no class; give "
            f"a class set that has them, or each one's id as in --color '0={example}'"
        )
    else:
        ids = [colors.get(color[:3], UNLABELLED) for color in shown]
    table = np.where(values >> 24, ids, UNLABELLED).astype(np.int32)
    return table[values.searchsorted(packed)]


def read_frame_labels(path: Path, classes: ClassSet | None) -> NDArray[np.int32]:
    """(H, W) ids. A colour that `classes` lacks gets an id of its own, so that it is counted.

    A palette's indices are the ids, unless the class set has a colour table.
    """
    numbers, packed = _decode(path, palette_colors=bool(classes and classes.color_table))
    if packed is None:
        return numbers
    colors = classes.ids_by_color if classes else {}
    values, shown = _distinct(packed)
    drawn = {color[:3] for color in shown if color[3]}
    if _are_grey_ids(drawn, colors) and not (classes and classes.color_table):
        ids = [color[0] for color in shown]
    elif classes is None:
        raise InputError(
            f"{path}: holds colours, not ids; give a class set that has those colours "
            "(--classes, or classes= of read_frames)"
        )
    else:
        ids = [colors.get(c[:3], FIRST_COLOR_ID + int.from_bytes(bytes(c[:3]))) for c in shown]
    table = np.where(values >> 24, ids, NO_LABEL).astype(np.int32)
    return table[values.searchsorted(packed)]


def _decode(
    path: Path, *, palette_colors: bool
) -> tuple[NDArray[np.int32], NDArray[np.uint32] | None]:
    """Grey values or palette indices, empty if there are none, and any RGBA colours, packed."""
    with open_image(path, MOST_PIXELS) as image:
        if image.format not in _LOSSLESS or "jpeg" in str(image.info.get("compression")):
            raise InputError(
                f"{path}: labels must be a PNG, not {image.format}: lossy compression changes ids"
            )
        if image.mode == "F":
            raise InputError(f"{path}: labels must be whole numbers, not floats")
        single = len(image.getbands()) == 1
        numbers = np.asarray(image if single else ()).astype(np.int32)
        if single and not (image.mode == "P" and palette_colors):
            return numbers, None
        packed = np.asarray(image.convert("RGBA")).view("<u4")[..., 0]
        if image.mode != "P" and image.getcolors(_MOST_COLORS) is None:
            raise InputError(
                f"{path}: has over {_MOST_COLORS:,} colours; is it a photograph, or was it "
                "resized with smoothing?"
            )
        return numbers, packed


def _distinct(
    packed: NDArray[np.uint32],
) -> tuple[NDArray[np.uint32], list[tuple[int, int, int, int]]]:
    """The colours in rising order, packed and as RGBA. Only the start of each run is sorted."""
    flat = packed.ravel()
    values = np.unique(np.append(flat[1:][flat[1:] != flat[:-1]], flat[0]))
    return values, [(r, g, b, a) for r, g, b, a in values.view(np.uint8).reshape(-1, 4).tolist()]


def _are_grey_ids(drawn: set[Color], colors: Mapping[Color, int]) -> bool:
    return drawn.isdisjoint(colors) and all(len(set(color)) == 1 for color in drawn)
