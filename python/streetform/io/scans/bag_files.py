"""Opens ROS 1 and ROS 2 bags, once in each process, and fetches single clouds from them."""

import os
import weakref
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache
from itertools import islice
from pathlib import Path
from threading import Lock
from typing import Any

from streetform.errors import InputError
from streetform.extras import require
from streetform.io.scans.cloud import Cloud, reading
from streetform.io.scans.files import scan_files
from streetform.io.scans.point_cloud2 import decode_cloud
from streetform.io.source import list_folder

CLOUD_TYPE = "sensor_msgs/msg/PointCloud2"
_SUFFIXES = (".bag", ".mcap", ".db3")


def bag_paths(path: Path, entries: Mapping[str, Path]) -> tuple[Path, ...]:
    """The file itself, or the parts of one recording in a folder."""
    if path.is_file():
        return (path,) if path.suffix in _SUFFIXES else ()
    if "metadata.yaml" in entries and any(n.endswith((".db3.zstd", ".mcap.zstd")) for n in entries):
        return (path,)
    files = tuple(file for file in entries.values() if file.suffix in _SUFFIXES)
    is_ros2 = "metadata.yaml" in entries and any(file.suffix != ".bag" for file in files)
    inner = [entry for entry in entries.values() if os.access(entry / "metadata.yaml", os.R_OK)]
    if not files and len(inner) == 1 and not scan_files(path, entries):
        return bag_paths(inner[0], list_folder(inner[0]))
    return (path,) if is_ros2 else files


class _OpenBag:
    def __init__(self, paths: tuple[Path, ...]) -> None:
        from rosbags.highlevel import AnyReader
        from rosbags.typesys import Stores, get_typestore

        # ROS 2 bags from before Iron hold no message definitions.
        self.reader = AnyReader(paths, default_typestore=get_typestore(Stores.ROS2_HUMBLE))
        self.reader.open()
        self.lock = Lock()
        weakref.finalize(self, self.reader.close)


@lru_cache(maxsize=2)
def _open(paths: tuple[Path, ...], _state: object) -> _OpenBag:
    return _OpenBag(paths)


@contextmanager
def opened(paths: tuple[Path, ...]) -> Iterator[Any]:
    """rosbags' reader, for one thread at a time. A forked process must not share file offsets."""
    require("rosbags", "ros", "a ROS bag")
    with reading(paths[0] if len(paths) == 1 else paths[0].parent):
        try:
            files = [(s.st_ino, s.st_size, s.st_mtime_ns) for s in map(Path.stat, paths)]
            bag = _open(paths, (os.getpid(), *files))
            with bag.lock:
                yield bag.reader
        except (InputError, OSError):
            raise
        except Exception as error:  # rosbags lets the errors of its decoders through.
            raise InputError(f"is truncated, damaged or not a bag ({error})") from error


def read_cloud(
    paths: tuple[Path, ...], topic: str, logged: int, repeat: int, label_field: str | None
) -> Cloud:
    """The topic's message that was logged at that nanosecond, after `repeat` others."""
    with opened(paths) as reader:
        wanted = [c for c in reader.connections if (c.topic, c.msgtype) == (topic, CLOUD_TYPE)]
        *_, (_, _, data) = islice(reader.messages(wanted, logged, logged + 1), repeat + 1)
        message = reader.deserialize(data, CLOUD_TYPE)
        with reading(f"{topic} at {logged / 1e9:.3f} s"):
            return decode_cloud(message, label_field)
