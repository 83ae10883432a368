"""Depth from a rectified stereo pair, by semi-global matching."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from streetform.errors import InputError
from streetform.extras import require
from streetform.validation import as_intrinsics, as_numbers

_BLOCK = 5
_WIDEST_SHIFT = 0.1  # of the image's width: the nearest thing that is matched
_LEAST_DISPARITY = 5.0  # pixels; below it, half a pixel is a tenth of the range
# The confidence is the inverse variance of the depth, which falls as disparity^4, up to 1.
_SURE_DISPARITY = 21.0  # pixels
# Texture is the mean change of grey level from one column to the next.
_LEAST_TEXTURE, _HALF_TEXTURE = 0.25, 1.0
# A square root evens out the sensor's noise, and lifts the texture in shadows.
_LIFT = np.sqrt(255.0 * np.arange(256)).astype(np.uint8)
_LEAST_SIDE = 32


@dataclass(frozen=True, eq=False)
class StereoCamera:
    """Two rectified cameras with the same `intrinsics`; the right one is `baseline` metres along x.

    `disparity_offset` is the right principal point's column minus the left's.
    """

    intrinsics: NDArray[np.floating[Any]]
    baseline: float
    disparity_offset: float = 0.0

    def __post_init__(self) -> None:
        require("cv2", "stereo", "stereo matching")
        object.__setattr__(self, "intrinsics", as_intrinsics(self.intrinsics, "intrinsics"))
        if not 0 < self.baseline < math.inf:
            raise InputError(
                f"the baseline must be a positive length in metres, not {self.baseline:g}; "
                "are left and right swapped?"
            )

    def depth(
        self, left: ArrayLike, right: ArrayLike
    ) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        """The left image's z-depth, 0 where unmatched, and a confidence that falls with range."""
        import cv2

        images = [_LIFT.take(image) for image in grey_images(left, right)]
        disparity = _disparity(*images)
        # In clear sky and glare the smoothness term alone would invent a depth.
        slope = np.abs(cv2.Sobel(images[0], cv2.CV_32F, 1, 0, scale=1 / 8))
        texture = np.asarray(cv2.blur(slope, (_BLOCK, _BLOCK)), np.float32)
        matched = (disparity > 0) & (texture >= _LEAST_TEXTURE)
        disparity += np.float32(self.disparity_offset)
        matched &= disparity >= _LEAST_DISPARITY
        focal_baseline = np.float32(self.intrinsics[0, 0] * self.baseline)
        depth = np.divide(focal_baseline, disparity, where=matched, out=np.zeros_like(disparity))
        sureness = np.square(np.square(disparity / _SURE_DISPARITY))
        return depth, np.minimum(sureness * texture / (texture + _HALF_TEXTURE), 1) * matched

    def points(self, pixels: NDArray[Any], disparity: NDArray[Any]) -> NDArray[np.float64]:
        """(N, 3) in the left camera's frame, from its (N, 2) pixels."""
        depth = self.intrinsics[0, 0] * self.baseline / (disparity + self.disparity_offset)
        rays = np.column_stack([pixels, np.ones(len(pixels))]) @ np.linalg.inv(self.intrinsics).T
        return np.asarray(rays * depth[:, None], np.float64)

    def project(self, points: NDArray[np.float64]) -> NDArray[np.float64]:
        """(N, 3): each point's column, row and disparity."""
        pixels = points @ self.intrinsics.T
        pixels[:, 2] = self.intrinsics[0, 0] * self.baseline
        return np.asarray(pixels / points[:, 2:] - (0, 0, self.disparity_offset))


def grey_images(*images: ArrayLike) -> list[NDArray[np.uint8]]:
    """From grey or RGB images of one size."""
    import cv2

    arrays = [np.ascontiguousarray(as_numbers(image, "a stereo image")) for image in images]
    for array in arrays:
        if array.dtype != np.uint8 or array.ndim < 2 or array.shape[2:] not in ((), (3,)):
            raise InputError(
                f"a stereo image must be uint8, grey or RGB, but is {array.dtype} {array.shape}"
            )
    sizes = [array.shape[:2] for array in arrays]
    if len(set(sizes)) > 1 or min(sizes[0]) < _LEAST_SIDE:
        raise InputError(
            f"stereo images must have one size, of at least {_LEAST_SIDE} pixels a side, "
            f"but have {sizes}"
        )
    return [
        np.asarray(array if array.ndim == 2 else cv2.cvtColor(array, cv2.COLOR_RGB2GRAY), np.uint8)
        for array in arrays
    ]


def _disparity(left: NDArray[np.uint8], right: NDArray[np.uint8]) -> NDArray[np.float32]:
    """In pixels; not positive where there is no match."""
    import cv2

    reach = 16 * math.ceil(_WIDEST_SHIFT * left.shape[1] / 16)
    matcher = cv2.StereoSGBM.create(
        numDisparities=reach,
        blockSize=_BLOCK,
        P1=8 * _BLOCK**2,
        P2=64 * _BLOCK**2,
        disp12MaxDiff=1,
        preFilterCap=31,
        uniquenessRatio=10,
        speckleWindowSize=200,
        speckleRange=1,
        mode=cv2.StereoSGBM_MODE_SGBM_3WAY,
    )
    # The matcher skips as many columns as it searches, though most there have their match in view.
    padded = [
        cv2.copyMakeBorder(image, 0, 0, reach, 0, cv2.BORDER_REPLICATE) for image in (left, right)
    ]
    disparity = matcher.compute(*padded)[:, reach:].astype(np.float32) / 16
    in_view = disparity <= np.arange(left.shape[1]) - _BLOCK
    return np.asarray(disparity * in_view, np.float32)
