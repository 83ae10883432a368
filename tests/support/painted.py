"""Painted images with known labels: sky, a striped wall and a speckled floor, in any order."""

import numpy as np

SKY, FLOOR, WALL, VOID = 0, 1, 2, 255


def paint(seed, shape=(60, 80)):
    """Wall and floor have the same mean colour and no fixed place: texture tells them apart."""
    random = np.random.default_rng(seed)
    tiles = random.permutation([SKY, FLOOR, WALL] * 2).reshape(2, 3)
    y, x = np.indices(shape)
    labels = tiles[2 * y // shape[0], 3 * x // shape[1]].astype(np.uint8)
    stripes = np.where(40 * x // shape[1] % 2, 30, -30)
    grey = 110 + np.where(labels == WALL, stripes, random.integers(-30, 31, shape))
    image = np.where((labels == SKY)[..., None], (120, 160, 220), grey[..., None])
    return image.astype(np.uint8), labels


def train_briefly(patch):
    """Fewer examples and trees than the defaults, which are sized for real streets."""
    patch.setattr("streetform.perception.examples.EXAMPLES", 3000)
    patch.setattr("streetform.perception.examples._VIEWS", 8)
    patch.setattr("streetform.perception.classifier._ROUNDS", 8)
