"""Boosted trees, one set for each class against the rest, that score the classes in an image."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from numbers import Integral
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image

from streetform import defaults
from streetform.classes import ClassSet, SolidClass, load_classes
from streetform.errors import InputError
from streetform.extras import require
from streetform.io.labels.images import Color
from streetform.perception.classifier_file import read_classifier, write_classifier
from streetform.perception.examples import Images, as_image, draw_examples, labelled_pairs
from streetform.perception.features import describe
from streetform.progress import Progress, require_callback, silent
from streetform.validation import as_numbers, as_path

if TYPE_CHECKING:
    from lightgbm import Booster

_ROUNDS = 50
_BOOSTING = {
    "objective": "multiclassova",
    "learning_rate": 0.2,
    "num_leaves": 32,
    "max_depth": 7,
    "max_bin": 63,
    "feature_fraction": 0.25,
    "min_data_in_leaf": 40,
    "lambda_l2": 20.0,
    "max_delta_step": 4.0,  # a rare class's first steps would overshoot
    "bin_construct_sample_cnt": 20_000,
    "deterministic": True,
    "force_col_wise": True,  # each feature is summed by one thread, however many there are
    "verbosity": -1,
}


@dataclass(frozen=True)
class Classifier:
    """Made by `learn_classifier` or `Classifier.load`."""

    trees: str = field(repr=False)
    """LightGBM's text model."""
    ids: tuple[int, ...]
    """The label ids that were learned, in rising order."""
    classes: ClassSet = field(repr=False)
    """What the ids mean."""

    @classmethod
    def load(cls, path: str | Path) -> Classifier:
        _require_lightgbm()
        return cls(*read_classifier(as_path(path)))

    def save(self, path: str | Path) -> None:
        write_classifier(as_path(path), self.trees, self.ids, self.classes)

    def logits(self, image: ArrayLike) -> NDArray[np.float32]:
        """Class log-likelihoods (h, w, K) on a grid over a uint8 image (H, W, 3).

        Channel k is id k: half the log odds of that id against the rest, or -inf if not learned.
        """
        features = describe(as_image(image))
        rows = np.ascontiguousarray(features.reshape(len(features), -1).T)
        odds = np.asarray(_booster(self.trees).predict(rows, raw_score=True))
        logits = np.full((*features.shape[1:], self.ids[-1] + 1), -np.inf, np.float32)
        logits[..., self.ids] = odds.reshape(*features.shape[1:], -1) / 2
        return logits

    def labels(self, image: ArrayLike) -> NDArray[np.uint8 | np.uint16]:
        """The best id for each pixel, (H, W)."""
        image = as_image(image)
        return self.best_ids(self.logits(image), image.shape[:2])

    def best_ids(self, logits: ArrayLike, shape: tuple[int, ...]) -> NDArray[np.uint8 | np.uint16]:
        """The best id for each pixel of an image of `shape`, from that image's `logits`."""
        scores = as_numbers(logits, "logits")
        best = np.full(shape, -np.inf, np.float32)
        labels = np.zeros(shape, np.uint8 if self.ids[-1] < 256 else np.uint16)
        for id_ in self.ids:
            grid = Image.fromarray(scores[..., id_].astype(np.float32))
            score = np.asarray(grid.resize((shape[1], shape[0]), Image.Resampling.BILINEAR))
            labels[score > best] = id_
            np.maximum(best, score, out=best)
        return labels


def learn_classifier(
    images: Images,
    labels: Images,
    *,
    ignore: Iterable[int] = (),
    classes: str | Path | ClassSet | None = None,
    colors: Mapping[Color, int] | None = None,
    seed: int = defaults.SEED,
    progress: Progress = silent,
) -> Classifier:
    """Learn from two folders, or from lists of uint8 images (H, W, 3) and of ids (H, W).

    Pixels are left out if their id is negative, in `ignore`, or ignored by `classes`. In label
    files, a colour stands for the class that has it, or for the id that `colors` gives it.
    """
    _require_lightgbm()
    import lightgbm

    require_callback(progress)
    ignored = list(ignore) if isinstance(ignore, Iterable) else [ignore]
    if not all(isinstance(id_, Integral) for id_ in ignored):
        raise InputError(f"ignore must be a list of ids, not {ignore!r}")
    if not isinstance(seed, Integral) or seed < 0:
        raise InputError(f"seed must be a whole number from 0, not {seed!r}")
    known: dict[Color, int] = {}
    if classes is not None:
        classes = load_classes(classes)
        ignored += classes.ignored
        known = classes.ids_by_color
    count, pairs = labelled_pairs(images, labels, known | dict(colors or {}))
    features, targets = draw_examples(count, pairs, ignored, seed, progress)
    found, indices = np.unique(targets, return_inverse=True)
    ids = tuple(found.tolist())
    if len(ids) < 2:
        where = labels if isinstance(labels, str | Path) else "labels"
        raise InputError(
            f"{where}: a classifier needs two ids or more that are not ignored, "
            f"but there is {f'only {ids[0]}' if ids else 'none'}"
        )
    progress("learning", 0)
    booster = lightgbm.train(
        _BOOSTING | {"num_class": len(ids), "seed": int(seed) % 2**31},
        lightgbm.Dataset(features, indices),
        _ROUNDS,
        callbacks=[lambda state: progress("learning", (state.iteration + 1) / _ROUNDS)],
    )
    plain = tuple(SolidClass(name=f"class {id_}", ids=(id_,)) for id_ in ids)
    return Classifier(booster.model_to_string(), ids, classes or ClassSet(classes=plain))


def _require_lightgbm() -> None:
    require("lightgbm", "classifier", "The classifier")


@lru_cache(maxsize=4)
def _booster(trees: str) -> Booster:
    from lightgbm import Booster

    return Booster(model_str=trees)
