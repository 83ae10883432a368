"""The layouts that hold LiDAR scans."""

from streetform.io.kitti import read_kitti
from streetform.io.options import InputLayout

KITTI = InputLayout(
    "a KITTI sequence (velodyne/*.bin, calib.txt, poses.txt)",
    lambda _, entries: bool({"velodyne", "image_1", "image_3"} & entries.keys()),
    read_kitti,
    frozenset({"stereo"}),
)
SCAN_LAYOUTS = (KITTI,)
