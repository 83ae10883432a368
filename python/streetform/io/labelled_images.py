"""Pairs a folder of images with a folder of label images, and reads the labels."""

import re
from collections.abc import Mapping
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from streetform.errors import InputError
from streetform.io.images import MOST_PIXELS, open_image
from streetform.io.source import IMAGE_SUFFIXES, list_folder

UNLABELLED = -1
Color = tuple[int, int, int]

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
    with open_image(path, MOST_PIXELS) as image:
        if image.format not in _LOSSLESS or "jpeg" in str(image.info.get("compression")):
            raise InputError(
                f"{path}: labels must be a PNG, not {image.format}: lossy compression changes ids"
            )
        if image.mode == "F":
            raise InputError(f"{path}: labels must be whole numbers, not floats")
        if image.mode != "P" and len(image.getbands()) == 1:
            return np.asarray(image).astype(np.int32)
        indices = np.asarray(image, np.int32) if image.mode == "P" else None
        pixels = np.asarray(image.convert("RGBA"))
    packed = pixels.view("<u4")[..., 0]
    values = np.unique(packed)
    shown = [(r, g, b, a) for r, g, b, a in values.view(np.uint8).reshape(-1, 4).tolist()]
    drawn = {color[:3] for color in shown if color[3]} - ({(0, 0, 0)} - set(colors))
    strange = sorted(drawn - set(colors))
    if indices is not None and (strange or not drawn):
        return indices
    if strange and drawn.isdisjoint(colors) and all(len(set(color)) == 1 for color in drawn):
        ids: list[int] = [color[0] for color in shown]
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
