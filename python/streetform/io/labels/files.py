"""Writes a frame's class ids as a PNG image or a SemanticKITTI .label file."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from streetform.errors import InputError
from streetform.frames import DepthFrame, Frame
from streetform.io.atomic import replacing
from streetform.io.images import write_png

LARGEST_ID = 65535


def label_file_name(frame: Frame, index: int) -> str:
    """After the frame's own file; after its number if it has none, as in a bag."""
    file = Path(frame.name)
    stem = file.stem if file.is_file() else f"{index:06d}"
    if not isinstance(frame, DepthFrame):
        return f"{stem}.label"
    return f"{stem[:-6]}.label.png" if stem.lower().endswith(".depth") else f"{stem}.png"


def write_labels(path: Path, ids: NDArray[np.int32]) -> None:
    least, most = ids.min(initial=0), ids.max(initial=0)
    if least < 0 or most > LARGEST_ID:
        raise InputError(
            f"{path.name}: holds ids from 0 to {LARGEST_ID}, not {least if least < 0 else most}"
        )
    if ids.ndim == 2:
        write_png(path, Image.fromarray(ids.astype(np.uint8 if most < 256 else np.uint16)))
    else:
        with replacing(path) as partial:
            partial.write_bytes(ids.astype("<u4").data)
