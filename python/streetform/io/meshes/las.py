"""A mesh's vertices as labelled points, in LAS 1.4 or LAZ."""

from __future__ import annotations

import json
from collections.abc import Iterable
from io import BufferedWriter, FileIO
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from streetform.errors import InputError
from streetform.io.crs import metric_crs
from streetform.io.meshes.spool import blocks
from streetform.mesh import Mesh

if TYPE_CHECKING:
    import laspy

FORMAT_VERSION = 1
SCALE = 1e-4
"""In metres."""
REACH = 200_000.0
"""In metres from the first point: what 32 bits hold at that scale."""

_EXTRAS = (
    ("label", "i4", "class id"),
    ("confidence", "f4", "0 to 1"),
    ("observed", "u1", "1 if measured, 0 if inferred"),
)


class _File(BufferedWriter):
    """Remembers why a write failed, because the LAZ compressor does not pass that on."""

    failure: OSError | None = None

    def write(self, data: Any, /) -> int:
        try:
            return super().write(data)
        except OSError as error:
            self.failure = error
            raise


def write_laz(path: Path, about: Mesh, chunks: Iterable[Mesh]) -> None:
    write_las(path, about, chunks, compress=True)


def write_las(path: Path, about: Mesh, chunks: Iterable[Mesh], compress: bool = False) -> None:
    import laspy

    # The parallel compressor's threads would not survive a fork.
    backend = laspy.LazBackend.Lazrs
    with _File(FileIO(path, "w")) as file:
        try:
            writer = None
            for chunk in chunks:
                if writer is None:
                    header = _header(about, chunk)
                    writer = laspy.LasWriter(file, header, compress, backend, closefd=False)
                for block in blocks(len(chunk.vertices)):
                    writer.write_points(_points(header, chunk, block))
            if writer is not None:
                writer.close()
        except RuntimeError as error:
            if file.failure is None:
                raise
            raise file.failure from error


def _header(about: Mesh, first: Mesh) -> laspy.LasHeader:
    import laspy

    header = laspy.LasHeader(version="1.4", point_format=7)
    header.generating_software = "streetform"
    header.scales = np.full(3, SCALE)
    header.offsets = np.rint(first.vertices[:1].sum(axis=0))
    header.add_extra_dims([laspy.ExtraBytesParams(*extra) for extra in _EXTRAS])
    # laspy would state a wrong least and greatest value, taken from each block's first point.
    for dimension in header.vlrs.get("ExtraBytesVlr")[0].extra_bytes_structs:
        dimension.options = 0
    header.global_encoding.wkt = True
    if about.crs is not None:
        header.add_crs(metric_crs(about.crs))
    text = json.dumps({"version": FORMAT_VERSION, **about.description()})
    header.vlrs.append(laspy.VLR("streetform", 1, "classes and up, as JSON", text.encode("ascii")))
    return header


def _points(header: laspy.LasHeader, mesh: Mesh, block: slice) -> laspy.PackedPointRecord:
    import laspy

    offsets, labels = mesh.vertices[block] - header.offsets, mesh.labels[block]
    if np.abs(offsets).max() > REACH:
        raise InputError(f"LAS holds points within {REACH / 1000:g} km of the first; write .ply")
    colors = mesh.class_colors if mesh.image_colors is None else mesh.image_colors
    points = laspy.PackedPointRecord.zeros(len(labels), header.point_format)
    points["X"], points["Y"], points["Z"] = np.rint(offsets / SCALE).astype(np.int32).T
    points["red"], points["green"], points["blue"] = colors[block].T * np.uint16(257)
    points["return_number"] = points["number_of_returns"] = np.ones(len(labels), np.uint8)
    points["classification"] = np.where(labels <= 255, labels, 0)
    points["label"] = labels
    points["confidence"] = mesh.confidence[block]
    points["observed"] = mesh.observed[block]
    return points
