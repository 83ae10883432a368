"""Turns labelled images into a bounded number of training examples."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image

from streetform.errors import InputError
from streetform.io.images import read_colors, refuse_other_aspect
from streetform.io.labels.images import UNLABELLED, Color, pair_files, read_label_image
from streetform.perception.features import describe, grid_shape, scaled
from streetform.prior import MAX_LABELS
from streetform.progress import Progress
from streetform.validation import as_numbers

MAX_ID = 1023
"""Scores have a channel for every id up to the largest."""
EXAMPLES = 200_000
_VIEWS, _MOST_VIEWS_EACH = 370, 6

Images = str | PathLike[str] | Sequence[ArrayLike] | NDArray[Any]
Pair = tuple[str, NDArray[np.uint8], NDArray[Any]]
"""The labels' name, the image and the labels."""


def as_image(values: ArrayLike, what: str = "image") -> NDArray[np.uint8]:
    """(H, W, 3) from uint8 grey, RGB or RGBA."""
    if isinstance(values, str | PathLike):
        return read_colors(Path(values))
    if isinstance(values, Image.Image):
        values = np.asarray(values.convert("RGB"))
    image = as_numbers(values, what)
    layers = image[..., None] if image.ndim == 2 else image
    if image.dtype != np.uint8 or layers.ndim != 3 or layers.shape[2] not in (1, 3, 4):
        raise InputError(
            f"{what} must be uint8 of shape (H, W, 3), but is {image.dtype} of shape {image.shape}"
        )
    if image.size == 0:
        raise InputError(f"{what} has no pixels")
    return np.broadcast_to(layers[..., :3], (*image.shape[:2], 3))


def labelled_pairs(
    images: Images, labels: Images, colors: Mapping[Color, int]
) -> tuple[int, Iterator[Pair]]:
    """How many pairs there are, and the pairs, read one at a time."""
    if isinstance(images, str | PathLike) and isinstance(labels, str | PathLike):
        files, _ = pair_files(Path(images), Path(labels))
        return len(files), (
            (str(mask), read_colors(photo), read_label_image(mask, colors)) for photo, mask in files
        )
    lists = list, tuple, np.ndarray
    if not (isinstance(images, lists) and isinstance(labels, lists)):
        raise InputError("images and labels must be two folders, or two lists of arrays")
    if len(images) != len(labels) or len(images) == 0:
        raise InputError(f"there are {len(images)} images and {len(labels)} label images")
    return len(images), (
        (
            f"labels[{index}]",
            as_image(image, f"images[{index}]"),
            as_numbers(ids, f"labels[{index}]", kinds="iub"),
        )
        for index, (image, ids) in enumerate(zip(images, labels, strict=True))
    )


def draw_examples(
    count: int, pairs: Iterator[Pair], ignore: Collection[int], seed: int, progress: Progress
) -> tuple[NDArray[np.float32], NDArray[np.int32]]:
    """Features (N, F) and ids (N,) of cells from each image, and from altered views of it."""
    random = np.random.default_rng(seed)
    views = int(np.clip(round(_VIEWS / count), 1, _MOST_VIEWS_EACH))
    quota = max(EXAMPLES // (count * views), 1)
    rows, targets, seen = [], [], set[int]()
    for index, (name, image, labels) in enumerate(pairs):
        progress("reading", index / count)
        ids = _checked(name, labels, image.shape, ignore, seen)
        image = scaled(image)
        for view in range(views):
            plain = (index * views + view) % _MOST_VIEWS_EACH == 0
            shown, shown_ids = (image, ids) if plain else _altered(image, ids, random)
            cells = _resampled(shown_ids, grid_shape(*shown.shape[:2])).ravel()
            chosen = random.permutation(np.flatnonzero(cells >= 0))[:quota]
            rows.append(describe(shown).reshape(-1, cells.size)[:, chosen].T)
            targets.append(cells[chosen])
    return np.concatenate(rows), np.concatenate(targets)


def _checked(
    name: str, labels: NDArray[Any], shape: tuple[int, ...], ignore: Collection[int], seen: set[int]
) -> NDArray[np.int32]:
    """The labels with the ignored ones taken out. Their ids are added to `seen`."""
    if labels.ndim != 2 or labels.size == 0:
        raise InputError(f"{name}: must be ids of shape (H, W), but has shape {labels.shape}")
    refuse_other_aspect(name, labels.shape, "image", shape)
    used = (labels >= 0) & ~np.isin(labels, list(ignore))
    seen.update(np.unique(labels[used]).tolist())
    if max(seen, default=0) > MAX_ID:
        raise InputError(f"{name}: has the id {max(seen)}, above {MAX_ID}; ignore or renumber it")
    if len(seen) >= MAX_LABELS:
        raise InputError(
            f"{name}: brings the ids to {len(seen)}, more than {MAX_LABELS - 1}; "
            "is it a photograph, or was it resized with smoothing?"
        )
    return np.where(used, labels.astype(np.int32), np.int32(UNLABELLED))


def _resampled(ids: NDArray[np.int32], shape: tuple[int, ...]) -> NDArray[np.int32]:
    return np.asarray(Image.fromarray(ids).resize((shape[1], shape[0]), Image.Resampling.NEAREST))


def _altered(
    image: NDArray[np.uint8], ids: NDArray[np.int32], random: np.random.Generator
) -> tuple[NDArray[np.uint8], NDArray[np.int32]]:
    """The scene as another camera might show it: cropped, mirrored, in other tones."""
    kept = random.uniform((0.6, 0.8), 1)
    start = random.uniform(0, 1 - kept)
    step = random.choice((1, -1))

    def crop(array: NDArray[Any]) -> NDArray[Any]:
        top, left = (start * array.shape[:2]).astype(int)
        bottom, right = np.ceil((start + kept) * array.shape[:2]).astype(int)
        return np.ascontiguousarray(array[top:bottom, left:right][:, ::step])

    gamma, gain, saturation = np.exp(random.uniform((-0.3, -0.3, -0.4), (0.5, 0.5, 0.7)))
    tones = (255 * gain * np.linspace(0, 1, 256) ** gamma).clip(0, 255).round().astype(int)
    picture = Image.fromarray(crop(image))
    picture = Image.blend(picture.convert("L").convert("RGB"), picture, saturation)
    image, ids = np.asarray(picture.point(tones.tolist() * 3)), crop(ids)
    return _relit(image, ids, random) if random.random() < 0.5 else image, ids


def _relit(
    image: NDArray[np.uint8], ids: NDArray[np.int32], random: np.random.Generator
) -> NDArray[np.uint8]:
    """Each class lighter or darker and slightly tinted, as in another town or in hard sunlight."""
    count = ids.max() + 2  # the last is for unlabelled pixels
    gains = np.exp(random.normal(0, 0.45, (count, 1)) + random.normal(0, 0.05, (count, 3)))
    lit = image * gains.astype(np.float32).take(_resampled(ids, image.shape), axis=0)
    return np.asarray(lit.clip(0, 255), np.uint8)
