"""The layouts that hold depth images."""

from streetform.io.depth_folder import depth_stems, read_depth_folder
from streetform.io.options import InputLayout

DEPTH_LAYOUTS = (
    InputLayout(
        "depth images (frame-N.depth.png, frame-N.pose.txt, camera-intrinsics.txt)",
        lambda _, entries: bool(depth_stems(entries)),
        lambda folder, options: read_depth_folder(folder, options.depth_scale),
        frozenset({"depth_scale"}),
    ),
)
