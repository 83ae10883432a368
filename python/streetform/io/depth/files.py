"""Makes a `DepthFrame` of a frame's files, and a `FrameSource` of all frames."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from streetform.classes import ClassSet, load_classes
from streetform.errors import InputError
from streetform.frames import DepthFrame
from streetform.io.depth.camera import OUTSIDE, Camera, distorted_pixels, projected_pixels
from streetform.io.depth.pairing import labels_for
from streetform.io.depth.pixels import read_depth, read_evidence, read_mask
from streetform.io.images import read_colors, refuse_other_aspect
from streetform.io.options import ReadOptions
from streetform.io.poses.conventions import Convention
from streetform.io.poses.files import read_extrinsics
from streetform.io.source import FrameSource
from streetform.pixels import nearest_pixels
from streetform.rays import NO_LABEL

MILLIMETRES = 1000.0
_BLANK = {"labels": NO_LABEL, "probabilities": 0, "logits": -np.inf, "colors": 0}


@dataclass(frozen=True, eq=False)
class DepthFiles:
    """One frame on disk. Calling it reads the frame."""

    depth: Path
    camera: Camera
    pose: NDArray[np.float64]
    colors: Path | None = None
    labels: Path | None = None
    mask: Path | None = None
    time: float | None = None
    integer_units: float = MILLIMETRES
    """Per metre, if the depth file holds integers."""
    float_units: float = 1.0
    ray_depth: bool = False
    color_camera: tuple[Camera, NDArray[np.float64]] | None = None
    """If colours and labels have their own camera: that, and its frame from the depth camera's."""
    classes: ClassSet | None = None

    def __call__(self) -> DepthFrame:
        depth = read_depth(self.depth, self.integer_units, self.float_units)
        matrix = self.camera.matrix_for(depth.shape, self.depth)
        # The pixel of the depth file that each pixel of the frame comes from, if not its own.
        source = None
        if any(self.camera.distortion):
            source = distorted_pixels(depth.shape, matrix.tobytes(), self.camera.distortion)
        if self.mask is not None:
            mask = read_mask(self.mask)
            refuse_other_aspect(self.mask, mask.shape, "depth image", depth.shape)
            kept = mask.take(nearest_pixels(mask.shape, depth.shape))
            source = np.arange(depth.size) if source is None else source
            source = np.where(kept[source], source, OUTSIDE)
        if source is not None:
            depth = _pick(depth, source, depth.shape, 0)
        frame = DepthFrame(
            depth, matrix, self.pose, name=str(self.depth), time=self.time, ray_depth=self.ray_depth
        )

        layers: dict[str, Any] = {}
        if self.colors is not None:
            image = read_colors(self.colors, upright=False)
            layers["colors"] = self._aligned(self.colors, "colors", image, frame, source)
        if self.labels is not None:
            field, image = read_evidence(self.labels, self.classes)
            layers[field] = self._aligned(self.labels, field, image, frame, source)
        try:
            return replace(frame, **layers)
        except InputError as error:
            raise InputError(f"{self.labels}: for {error}") from error

    def _aligned(
        self,
        path: Path,
        field: str,
        image: NDArray[Any],
        frame: DepthFrame,
        source: NDArray[np.intp] | None,
    ) -> NDArray[Any]:
        """The image in the frame's view, at any resolution."""
        shape = frame.depth.shape
        if self.color_camera is not None:
            own, color_from_depth = self.color_camera
            projection = own.matrix_for(image.shape[:2], path) @ color_from_depth[:3]
            matrix = np.asarray(frame.intrinsics, np.float64)
            pixels = projected_pixels(frame.depth, matrix, projection, image.shape[:2])
            return _pick(image, pixels, shape, _BLANK[field])
        hint = "; channels go last" if path.suffix.lower() == ".npy" else ""
        refuse_other_aspect(path, image.shape, "depth image", shape, hint)
        if source is None:
            return image
        pixels = np.where(
            source == OUTSIDE, OUTSIDE, nearest_pixels(image.shape[:2], shape)[source]
        )
        return _pick(image, pixels, shape, _BLANK[field])


def depth_source(
    frames: Sequence[DepthFiles],
    options: ReadOptions,
    convention: Convention,
    notes: Sequence[str] = (),
    *,
    label_folder: Path | None = None,
    up: str | None = None,
) -> FrameSource:
    """Applies the options that mean the same in every layout."""
    poses = np.stack([frame.pose for frame in frames])
    scale = options.scale or 1.0
    with np.errstate(invalid="ignore", over="ignore"):
        poses[:, :3, 3] *= scale
        if options.extrinsics is not None:
            poses = poses @ read_extrinsics(options.extrinsics)
    if not np.isfinite(poses).all(axis=(1, 2)).any():
        raise InputError(f"{frames[0].depth.parent}: none of the {len(frames):,} poses is finite")

    labels = [frame.labels for frame in frames]
    if folder := options.labels or label_folder:
        labels = labels_for([(frame.colors, frame.depth) for frame in frames], folder)
    loaders = [
        replace(
            frame,
            pose=pose,
            labels=label,
            integer_units=(options.depth_scale or frame.integer_units) / scale,
            float_units=(options.depth_scale or frame.float_units) / scale,
            ray_depth=options.ray_depth,
            classes=options.classes,
        )
        for frame, pose, label in zip(frames, poses, labels, strict=True)
    ]
    notes = list(notes)
    for what, files in (("labels", labels), ("colour image", [frame.colors for frame in frames])):
        if any(files) and (lacking := sum(file is None for file in files)):
            notes.append(f"{lacking:,} of {len(frames):,} frames have no {what}")
    classes = None if any(labels) else load_classes("free-solid")
    return FrameSource(loaders, classes, up, convention=convention, poses=poses, notes=tuple(notes))


def _pick(
    image: NDArray[Any], pixels: NDArray[np.intp], shape: tuple[int, ...], blank: float
) -> NDArray[Any]:
    picked = image.reshape(-1, *image.shape[2:]).take(pixels, axis=0)
    picked[pixels == OUTSIDE] = blank
    return picked.reshape(*shape, *image.shape[2:])
