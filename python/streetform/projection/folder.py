"""Writes the projected labels of all frames to a folder."""

from dataclasses import dataclass
from pathlib import Path

from streetform.errors import InputError
from streetform.io.atomic import make_folder, staging
from streetform.io.depth.files import DepthFiles
from streetform.io.labels.files import label_file_name, write_labels
from streetform.io.source import FrameSource, list_folder
from streetform.model import Model
from streetform.progress import Progress
from streetform.projection.labels import project


@dataclass
class Tally:
    total: int = 0
    matched: int = 0
    changed: int = 0

    def __str__(self) -> str:
        return (
            f"{self.total:,} points or pixels: {self.matched / self.total:.1%} on the model's "
            f"surface, {self.changed / self.total:.1%} relabelled"
        )


def is_resampled(frames: FrameSource) -> bool:
    """Whether the reader moves the pixels of the image files, to undistort or to register them."""
    return any(
        isinstance(load, DepthFiles) and (any(load.camera.distortion) or load.color_camera)
        for load in frames.loaders
    )


def project_into(
    folder: Path, model: Model, frames: FrameSource, unmatched: int | None, progress: Progress
) -> Tally:
    """`folder` must be new or empty, so nothing is overwritten. It is filled once all is done."""
    if folder.exists() and list_folder(folder):
        raise InputError(
            f"{folder}: is not empty, and labels are never replaced; choose another -o"
        )
    make_folder(folder.parent)
    is_new = not folder.exists()
    partial = folder.with_name(f".{folder.name}.partial") if is_new else folder / ".labels.partial"
    tally = Tally()
    with staging(partial) as stage:
        for index, frame in enumerate(frames):
            progress("projecting", index / len(frames))
            ids, matched, changed = project(model, frame, unmatched)
            file = stage / label_file_name(frame, index)
            if file.exists():  # Frames of several folders, or of one file, may share a name.
                file = file.with_name(f"{index:06d}-{file.name}")
            write_labels(file, ids)
            tally.total += ids.size
            tally.matched += matched
            tally.changed += changed
        if not tally.matched:
            raise InputError(
                "no frame shows any of the model's surface; give the input and the flags that the "
                "model was made with"
            )
        if is_new:
            stage.rename(folder)
        else:
            for file in list(stage.iterdir()):
                file.rename(folder / file.name)
    return tally
