"""Arguments and options that several commands share."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import wraps
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from streetform import defaults
from streetform.errors import InputError

if TYPE_CHECKING:
    from streetform.io.source import FrameSource
    from streetform.model import Model

ModelArgument = Annotated[
    Path, Argument(metavar="MODEL", help="A model.zarr, or the folder that holds one.")
]
OutputFolderOption = Annotated[Path, Option("--output", "-o", help="The folder to write.")]
ObserverOption = Annotated[
    str | None,
    Option(metavar="X,Y,HEADING", help="The pose of a vehicle that approaches the junction."),
]
LeftHandOption = Annotated[bool, Option("--left-hand", help="Traffic keeps to the left.")]
MemoryOption = Annotated[
    str | None,
    Option(metavar="SIZE", help="For each process, such as 2GB; else most of what is free."),
]
SchedulerOption = Annotated[
    str | None, Option(metavar="ADDRESS", help="Run on the Dask cluster with this scheduler.")
]
SeedOption = Annotated[int, Option(min=0, metavar="N", help="Chooses the random numbers.")]

_SETTINGS = {"voxel_size", "up", "crs", "tile_size", "memory"}


@dataclass(frozen=True)
class Input:
    """The flags of `check`, `reconstruct` and `project`. From `classes` on, `ReadOptions`."""

    path: Annotated[
        Path, Argument(metavar="INPUT", help="A folder or a bag of scans or depth images, posed.")
    ]
    voxel_size: Annotated[
        float | None,
        Option(metavar="M", help=f"In metres: {defaults.VOXEL_SIZE}, or about 0.02 for a room."),
    ] = None
    up: Annotated[
        str | None,
        Option(metavar="AXIS", help="An axis such as -y, or X,Y,Z; else it is estimated."),
    ] = None
    crs: Annotated[
        str | None,
        Option("--crs", metavar="CRS", help="The world's reference system, as EPSG:32632."),
    ] = None
    tile_size: Annotated[
        int | None,
        Option(
            metavar="N",
            help=f"In voxels: {defaults.TILE_SIZE}, or another multiple of 64. "
            "Smaller tiles need less memory.",
        ),
    ] = None
    memory: MemoryOption = None
    classifier: Annotated[
        Path | None, Option(metavar="FILE", help="Label the images with a learned classifier.")
    ] = None
    classes: Annotated[
        str | None,
        Option(
            metavar="NAME|FILE",
            help="urban, semantickitti, camvid, asprs, free-solid or a TOML file.",
        ),
    ] = None
    poses: Annotated[
        Path | None, Option(metavar="FILE", help="The poses, if not beside the frames.")
    ] = None
    pose_convention: Annotated[
        str | None,
        Option(metavar="LIST", help="Such as sensor-from-world, opengl, wxyz or lidar-frame."),
    ] = None
    extrinsics: Annotated[
        Path | None, Option(metavar="FILE", help="The sensor's pose in the posed frame.")
    ] = None
    intrinsics: Annotated[
        Path | None, Option(metavar="FILE", help="The depth camera's matrix.")
    ] = None
    max_gap: Annotated[
        float | None, Option(metavar="S", help="The longest time to interpolate poses over.")
    ] = None
    depth_scale: Annotated[
        float | None, Option(metavar="N", help="Depth units per metre, if not the layout's.")
    ] = None
    ray_depth: Annotated[
        bool, Option("--ray-depth", help="Depth is along the ray, not along z.")
    ] = False
    scale: Annotated[
        float | None, Option(metavar="M", help="Metres per unit of a model without scale.")
    ] = None
    topic: Annotated[str | None, Option(metavar="NAME", help="A bag's point clouds.")] = None
    pose_topic: Annotated[str | None, Option(metavar="NAME", help="A bag's poses.")] = None
    label_field: Annotated[
        str | None, Option(metavar="NAME", help="The field that holds a point's class id.")
    ] = None
    labels: Annotated[
        Path | None, Option(metavar="FOLDER", help="Label images or class scores.")
    ] = None
    points_frame: Annotated[
        str | None, Option(metavar="sensor|world", help="The frame that the scans' points are in.")
    ] = None
    deskew: Annotated[
        bool, Option(help="Undo the motion during a scan whose points have times.")
    ] = True
    stereo: Annotated[
        bool, Option("--stereo", help="Take depth from the rectified image pairs.")
    ] = False

    def settings(self) -> dict[str, Any]:
        """The flags that were given, of those that `check` and `reconstruct` take beside frames."""
        return {name: value for name, value in self._given().items() if name in _SETTINGS}

    def read(self) -> "FrameSource":
        from streetform.io.readers import read_frames

        given = self._given()
        return read_frames(**{name: given[name] for name in given.keys() - _SETTINGS})

    def _given(self) -> dict[str, Any]:
        return {f.name: value for f in fields(self) if (value := vars(self)[f.name]) != f.default}


def takes_input(command: Callable[..., None]) -> Callable[..., None]:
    """Shows Typer the fields of `Input` in place of the command's first parameter."""
    shared = signature(Input).parameters
    _, *own = signature(command).parameters.values()

    @wraps(command)
    def run(**values: Any) -> None:
        command(Input(**{name: values.pop(name) for name in shared}), **values)

    parameters = [one.replace(kind=Parameter.KEYWORD_ONLY) for one in (*own, *shared.values())]
    run.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {one.name: one.annotation for one in parameters}
    return run


def load_model(path: Path, memory: str | None) -> "Model":
    from streetform.io.storage.model_folder import load

    inside = path / defaults.MODEL_NAME
    return load(inside if inside.is_dir() else path, memory=memory)


def parse_observer(text: str | None) -> tuple[float, float, float] | None:
    if text is None:
        return None
    try:
        x, y, heading = map(float, text.split(","))
    except ValueError:
        raise InputError(
            f"--observer takes X,Y,HEADING in metres and degrees, not {text!r}"
        ) from None
    return x, y, heading
