"""Posed measurements: a LiDAR scan or a depth image, with optional class evidence and colour.

Lengths are in metres. A pose `world_from_x` takes a column vector in the frame x to the world.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import KW_ONLY, InitVar, dataclass
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from streetform.classes import ClassSet
from streetform.errors import InputError
from streetform.pixels import nearest_pixels, pixel_directions, same_aspect
from streetform.rays import SKY, Rays, Votes, votes_from_ids, votes_from_scores
from streetform.validation import as_intrinsics, as_numbers, as_pose


@dataclass(frozen=True, eq=False, kw_only=True)
class _Frame(ABC):
    """What a frame may say about each of its points or pixels."""

    labels: NDArray[np.integer[Any]] | None = None
    probabilities: NDArray[np.floating[Any]] | None = None
    logits: NDArray[np.floating[Any]] | None = None
    colors: NDArray[np.uint8] | None = None
    confidence: NDArray[np.floating[Any]] | None = None
    name: str = ""
    time: float | None = None
    """When it was taken, in seconds."""
    flow: NDArray[np.floating[Any]] | None = None
    """(M, 6): points seen to move, and their velocities in m/s, both in the world's frame."""

    def __post_init__(self) -> None:
        try:
            self._normalise_geometry()
            self._normalise_attributes()
            self._normalise_motion()
        except InputError as error:
            raise InputError(f"{self.name or type(self).__name__}: {error}") from None

    @property
    def has_labels(self) -> bool:
        """Whether it has ids or scores."""
        return any(given is not None for given in (self.labels, self.probabilities, self.logits))

    @abstractmethod
    def _normalise_geometry(self) -> None: ...

    @abstractmethod
    def _check_shape(self, what: str, shape: tuple[int, ...], channels: tuple[str, ...]) -> None:
        """Raises unless `shape` covers the points or pixels and then has the axes `channels`."""

    def _set(self, field: str, value: NDArray[Any]) -> None:
        object.__setattr__(self, field, value)

    def _normalise_attributes(self) -> None:
        channels = {
            "labels": (),
            "probabilities": ("K",),
            "logits": ("K",),
        }
        if len(evidence := [field for field in channels if getattr(self, field) is not None]) > 1:
            raise InputError(f"give only one of {' and '.join(evidence)}")
        channels |= {"colors": ("3",), "confidence": ()}
        for field in (field for field in channels if getattr(self, field) is not None):
            array = as_numbers(getattr(self, field), field)
            self._check_shape(field, array.shape, channels[field])
            if channels[field] and array.shape[-1] == 0:
                raise InputError(f"{field} has no columns")
            self._set(field, array)

        if self.labels is not None and self.labels.dtype.kind == "f":
            raise InputError(f"labels must be integer ids, but has dtype {self.labels.dtype}")
        if self.probabilities is not None:
            least, most = self.probabilities.min(initial=0), self.probabilities.max(initial=0)
            if not np.isfinite(most):
                raise InputError("probabilities contains NaN or infinity")
            if least < 0:
                raise InputError("probabilities has negative values; pass logits as logits=")
        if self.logits is not None and not np.isfinite(self.logits.max(initial=0)):
            raise InputError("logits contains NaN or +infinity")
        if self.confidence is not None:
            if not 0 <= self.confidence.min(initial=0) <= self.confidence.max(initial=0) <= 1:
                raise InputError("confidence must lie between 0 and 1")
            self._set("confidence", np.ascontiguousarray(self.confidence, np.float32))
        colors = self.colors
        if colors is not None and (colors.dtype != np.uint8 or colors.shape[-1] != 3):
            raise InputError(
                f"colors must be uint8 RGB, but is {colors.dtype} of shape {colors.shape}"
            )

    def _normalise_motion(self) -> None:
        if self.time is not None and not (isinstance(self.time, Real) and np.isfinite(self.time)):
            raise InputError(f"time must be a finite number of seconds, not {self.time!r}")
        if self.flow is not None:
            flow = np.asarray(as_numbers(self.flow, "flow"), np.float64)
            if flow.ndim != 2 or flow.shape[1] != 6 or not np.isfinite(flow).all():
                raise InputError(f"flow must be finite and of shape (M, 6), but has {flow.shape}")
            self._set("flow", flow)

    def _votes(self, classes: ClassSet) -> tuple[Votes, tuple[int, ...]] | None:
        """The class evidence, if any matters, and the shape of the array that it came from."""
        if len(classes.classes) == 1 and not classes.sky and not classes.moving:
            return None
        if self.labels is not None:
            return votes_from_ids(self.labels.ravel(), classes), self.labels.shape
        scores = self.probabilities if self.logits is None else self.logits
        if scores is None:
            return None
        rows = scores.reshape(-1, scores.shape[-1])
        return votes_from_scores(rows, classes, logits=self.logits is not None), scores.shape[:-1]


@dataclass(frozen=True, eq=False)
class LidarScan(_Frame):
    """Points (N, 3) in the frame of a sensor that sits at its origin.

    Further columns, such as intensity, are dropped; a zero or non-finite point is missing. Give at
    most one of `labels` (N,), `probabilities` (N, K) and `logits` (N, K), where column k is input
    id k. `colors` is (N, 3) uint8, and `confidence` (N,) weighs each point from 0 to 1.
    """

    points: NDArray[np.floating[Any]]
    world_from_sensor: NDArray[np.floating[Any]]

    @property
    def pose(self) -> NDArray[np.float64]:
        """`world_from_sensor`, 4x4."""
        return np.asarray(self.world_from_sensor, np.float64)

    def rays(self, classes: ClassSet) -> Rays:
        """One ray for each point, in order."""
        found = self._votes(classes)
        votes = found[0] if found else _no_votes(len(self.points))
        colors = None if self.colors is None else np.ascontiguousarray(self.colors)
        points = np.asarray(self.points, np.float32)
        confidence = None if self.confidence is None else np.asarray(self.confidence, np.float32)
        return Rays(points, None, *votes, colors, confidence)

    def _normalise_geometry(self) -> None:
        points = as_numbers(self.points, "points")
        if points.ndim != 2 or points.shape[1] < 3:
            raise InputError(f"points must have shape (N, 3), but has {points.shape}")
        if len(points) in (3, 4) and points.shape[1] > 16:
            raise InputError(f"points must have shape (N, 3), but has {points.shape}; transpose it")
        self._set("points", np.ascontiguousarray(points[:, :3], np.float32))
        self._set("world_from_sensor", as_pose(self.world_from_sensor, "world_from_sensor"))

    def _check_shape(self, what: str, shape: tuple[int, ...], channels: tuple[str, ...]) -> None:
        if len(shape) != 1 + len(channels) or shape[0] != len(self.points):
            wanted = f"({len(self.points)},{''.join(f' {axis}' for axis in channels)})"
            raise InputError(f"{what} must have shape {wanted} to match points, but has {shape}")


@dataclass(frozen=True, eq=False)
class DepthFrame(_Frame):
    """A pinhole image (H, W) of z-depth in metres; x is right, y down and z forward.

    Zero, negative and non-finite depths are missing. `intrinsics` belongs to the depth image,
    whose pixel centres have whole coordinates. Give at most one of `labels` (h, w),
    `probabilities` (h, w, K) and `logits` (h, w, K), where channel k is input id k. These,
    `colors` (h, w, 3) uint8 and `confidence` (h, w), from 0 to 1, may show the same view at
    another resolution. With `ray_depth`, the image holds distances along the rays, which are
    converted to z-depth.
    """

    depth: NDArray[np.floating[Any]]
    intrinsics: NDArray[np.floating[Any]]
    world_from_camera: NDArray[np.floating[Any]]
    _: KW_ONLY
    ray_depth: InitVar[bool] = False

    def __post_init__(self, ray_depth: bool) -> None:
        super().__post_init__()
        if ray_depth:
            x, y = pixel_directions(self.depth.shape, self.intrinsics.tobytes())
            self._set("depth", self.depth / np.sqrt(1 + x * x + y * y).reshape(self.depth.shape))

    @property
    def pose(self) -> NDArray[np.float64]:
        """`world_from_camera`, 4x4."""
        return np.asarray(self.world_from_camera, np.float64)

    def rays(self, classes: ClassSet) -> Rays:
        """One ray for each depth pixel, row by row."""
        depth = np.asarray(self.depth, np.float32)
        votes = _no_votes(depth.size)
        if found := self._votes(classes):
            (labels, support, unknown), shape = found
            support = None if support is None else self._resample(support, shape)
            votes = Votes(self._resample(labels, shape), support, unknown)
            if classes.sky:
                depth = np.where(votes.labels[:, 0].reshape(depth.shape) == SKY, 1, depth)

        colors = None
        if self.colors is not None:
            colors = self._resample(self.colors.reshape(-1, 3), self.colors.shape[:2])
        confidence = None
        if self.confidence is not None:
            confidence = self._resample(self.confidence.ravel(), self.confidence.shape)
        return Rays(depth, np.asarray(self.intrinsics, np.float64), *votes, colors, confidence)

    def _resample(self, rows: NDArray[Any], shape: tuple[int, ...]) -> NDArray[Any]:
        """From a row for each pixel of an image of `shape` to a row for each depth pixel."""
        if shape == self.depth.shape:
            return np.ascontiguousarray(rows)
        return rows.take(nearest_pixels(shape, self.depth.shape), axis=0)

    def _normalise_geometry(self) -> None:
        depth = as_numbers(self.depth, "depth")
        if depth.ndim != 2 or depth.size == 0:
            raise InputError(f"depth must be an image of shape (H, W), but has {depth.shape}")
        if depth.dtype.kind != "f":
            raise InputError(
                f"depth must be floats in metres, but has dtype {depth.dtype}, whose unit is "
                "unknown; for millimetres, pass depth / 1000"
            )
        self._set("depth", np.ascontiguousarray(depth, np.float32))
        self._set("intrinsics", as_intrinsics(self.intrinsics, "intrinsics"))
        self._set("world_from_camera", as_pose(self.world_from_camera, "world_from_camera"))

    def _check_shape(self, what: str, shape: tuple[int, ...], channels: tuple[str, ...]) -> None:
        wanted = f"({', '.join(('h', 'w', *channels))})"
        if len(shape) != 2 + len(channels) or 0 in shape[:2]:
            raise InputError(f"{what} must have shape {wanted}, but has {shape}")
        if not same_aspect(shape, self.depth.shape):
            raise InputError(
                f"{what} must have shape {wanted} with the aspect ratio of depth "
                f"{self.depth.shape}, but has {shape}" + ("; channels go last" if channels else "")
            )


Frame = LidarScan | DepthFrame


def _no_votes(count: int) -> Votes:
    return Votes(np.zeros((count, 1), np.uint8), None, {})
