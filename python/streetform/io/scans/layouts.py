"""The layouts that hold LiDAR scans."""

from collections.abc import Mapping
from pathlib import Path

from streetform.io.kitti.scans import read_classified_scans, read_scans
from streetform.io.kitti.stereo import read_stereo
from streetform.io.options import InputLayout
from streetform.io.scans.bag import read_bag
from streetform.io.scans.bag_files import bag_paths
from streetform.io.scans.files import format_of, scan_files
from streetform.io.scans.folder import read_scan_folder

_POSE_OPTIONS = frozenset({"poses", "pose_convention", "extrinsics", "max_gap"})
_POINT_OPTIONS = frozenset({"label_field", "points_frame", "deskew"})


def _is_kitti(path: Path, entries: Mapping[str, Path]) -> bool:
    if "velodyne" not in entries:
        return bool({"image_1", "image_3"} & entries.keys())
    files = scan_files(path, {"velodyne": entries["velodyne"]})
    return not files or "bin" in map(format_of, files)


KITTI = InputLayout(
    "a KITTI sequence (velodyne/*.bin, calib.txt, poses.txt)",
    _is_kitti,
    lambda path, options: (read_stereo if options.stereo else read_scans)(path, options),
    _POSE_OPTIONS | {"stereo"},
    read_classified_scans=read_classified_scans,
)
BAG = InputLayout(
    "a ROS bag (*.bag, *.mcap, *.db3)",
    lambda path, entries: bool(bag_paths(path, entries)),
    read_bag,
    _POSE_OPTIONS | _POINT_OPTIONS | {"topic", "pose_topic"},
)
SCAN_FOLDER = InputLayout(
    "a folder of scans (*.las, *.laz, *.ply, *.pcd or *.bin, and poses.txt)",
    lambda path, entries: bool(scan_files(path, entries)),
    read_scan_folder,
    _POSE_OPTIONS | _POINT_OPTIONS,
)
SCAN_LAYOUTS = (KITTI, BAG, SCAN_FOLDER)
