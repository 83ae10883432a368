"""What a user may tell a reader that the files do not."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from pydantic import BaseModel, ConfigDict, Field, FiniteFloat

from streetform.classes import ClassSet
from streetform.io.source import FrameSource

if TYPE_CHECKING:
    from streetform.perception.classifier import Classifier


class ReadOptions(BaseModel):
    """Each field is also a flag of the command line."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    classes: ClassSet | None = None
    """What the labels mean. Its colours decode RGB label images."""
    pose_convention: str | None = None
    """Names from `conventions.NAMES`, separated by commas, where the file is not as its layout."""
    poses: Path | None = None
    """The pose file, if it is not found beside the frames."""
    extrinsics: Path | None = None
    """A file with the sensor's pose in the frame that the poses describe."""
    max_gap: FiniteFloat = Field(default=0.25, gt=0)
    """The longest time between two poses that is interpolated over, in seconds."""
    depth_scale: FiniteFloat | None = Field(default=None, gt=0)
    """The depth images' units per metre."""
    ray_depth: bool = False
    """Depth is the distance along the ray, not along z."""
    scale: FiniteFloat | None = Field(default=None, gt=0)
    """Metres per unit, for a model whose poses and depths have an arbitrary scale."""
    intrinsics: Path | None = None
    """A file with the depth camera's matrix, if the layout has none."""
    labels: Path | None = None
    """A folder of label images or class scores, named like the colour or the depth images."""
    topic: str | None = None
    """A bag's topic of point clouds."""
    pose_topic: str | None = None
    """A bag's topic of poses."""
    label_field: str | None = None
    """The property of a point that holds its class id."""
    points_frame: Literal["sensor", "world"] | None = None
    """The frame that the scans' points are in, where the data leave it open."""
    deskew: bool = True
    """Undo the sensor's motion during a scan whose points have times."""
    stereo: bool = False
    """Take depth from a KITTI sequence's image pairs."""


@dataclass(frozen=True)
class InputLayout:
    """One way of laying frames out on disk."""

    name: str
    """With the files that mark it, for the error that lists all layouts."""
    recognises: Callable[[Path, Mapping[str, Path]], bool]
    """From the path and its `list_folder` entries, which are empty for a file."""
    read: Callable[[Path, ReadOptions], FrameSource]
    options: frozenset[str]
    """The fields of `ReadOptions` that it obeys, beside `classes`. Any other is refused."""
    read_classified_scans: Callable[[Path, ReadOptions, "Classifier"], FrameSource] | None = None
    """For a layout that has images beside its scans. Depth frames carry their own."""
