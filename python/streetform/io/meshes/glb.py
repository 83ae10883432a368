"""Binary glTF 2.0. Written here because trimesh needs the whole mesh in memory."""

import json
import struct
from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from streetform.errors import InputError
from streetform.io.meshes.spool import Spool
from streetform.mesh import Mesh

FORMAT_VERSION = 1
MOST_BYTES = 2**32 - 1
WIDEST = 32_000.0
"""In metres. Single precision holds half a millimetre up to half of this from the origin."""
LARGEST_ID = 2**24
"""glTF has no 32-bit integer attributes, and a float counts exactly up to here."""

_FLOAT = {"componentType": 5126, "type": "SCALAR"}
_COLOR = {"componentType": 5121, "type": "VEC4", "normalized": True}
_ACCESSORS: dict[str, dict[str, object]] = {
    "POSITION": _FLOAT | {"type": "VEC3"},
    "COLOR_0": _COLOR,
    "_LABEL": _FLOAT,
    "_CONFIDENCE": _FLOAT,
    "_OBSERVED": _FLOAT,
    "_IMAGE_COLOR": _COLOR,
    "indices": {"componentType": 5125, "type": "SCALAR"},
}
_VERTEX_BUFFER, _INDEX_BUFFER = 34962, 34963
_SRGB = np.arange(256) / 255
_LINEAR = np.where(_SRGB < 0.04045, _SRGB / 12.92, ((_SRGB + 0.055) / 1.055) ** 2.4)
_LINEAR_BYTES = np.rint(255 * _LINEAR).astype(np.uint8)


def write_glb(path: Path, about: Mesh, chunks: Iterable[Mesh]) -> None:
    sizes: dict[str, int] = defaultdict(int)
    low, high = np.full(3, np.inf), np.full(3, -np.inf)
    with ExitStack() as stack:
        spools = {name: stack.enter_context(Spool(path.parent)) for name in _ACCESSORS}
        for chunk in chunks:
            for name, rows in _arrays(chunk).items():
                spools[name].add(rows)
                sizes[name] += rows.size * (4 if name == "POSITION" else rows.itemsize)
            low = np.minimum(low, [axis.min(initial=np.inf) for axis in chunk.vertices.T])
            high = np.maximum(high, [axis.max(initial=-np.inf) for axis in chunk.vertices.T])
            _require_limits(sum(sizes.values()), (high - low).max())
        if not sizes["indices"]:  # glTF allows no empty mesh or buffer.
            sizes, low, high = {}, np.zeros(3), np.zeros(3)
        sizes = {name: sizes[name] for name in _ACCESSORS if name in sizes}
        origin = np.rint((low + high) / 2)
        document = _scene(about, origin) | _mesh(sizes, low - origin, high - origin)
        if sizes:
            document["nodes"][0]["mesh"] = 0
        text = json.dumps(document, separators=(",", ":")).encode("ascii")
        text += b" " * (-len(text) % 4)
        binary = sum(sizes.values())
        length = 20 + len(text) + (8 + binary if sizes else 0)
        _require_limits(length, 0)
        with path.open("wb") as file:
            file.write(struct.pack("<4sIII4s", b"glTF", 2, length, len(text), b"JSON") + text)
            if sizes:
                file.write(struct.pack("<I4s", binary, b"BIN\0"))
            for name in sizes:
                for rows in spools[name]:
                    stored = (rows - origin).astype("<f4") if name == "POSITION" else rows
                    file.write(np.ascontiguousarray(stored).data)


def _require_limits(size: int, width: float) -> None:
    if size > MOST_BYTES:
        raise InputError("a GLB file holds at most 4 GB, and this mesh is larger; write .ply")
    if width > WIDEST:
        raise InputError(
            f"the mesh is {width / 1000:,.0f} km wide, but GLB keeps millimetres only over "
            f"{WIDEST / 1000:g} km; write .ply"
        )


def _arrays(mesh: Mesh) -> dict[str, NDArray[Any]]:
    if (largest := mesh.labels.max(initial=0)) > LARGEST_ID:
        raise InputError(f"GLB holds class ids up to {LARGEST_ID:,}, not {largest:,}; write .ply")
    arrays: dict[str, NDArray[Any]] = {
        "POSITION": np.asarray(mesh.vertices, np.float64),
        "COLOR_0": _opaque(_LINEAR_BYTES[mesh.class_colors]),
        "_LABEL": mesh.labels.astype("<f4"),
        "_CONFIDENCE": np.asarray(mesh.confidence, "<f4"),
        "_OBSERVED": mesh.observed.astype("<f4"),
        "indices": np.asarray(mesh.faces, "<i4"),
    }
    if mesh.image_colors is not None:
        arrays["_IMAGE_COLOR"] = _opaque(mesh.image_colors)
    return arrays


def _opaque(colors: NDArray[np.uint8]) -> NDArray[np.uint8]:
    return np.column_stack([colors, np.full(len(colors), 255, np.uint8)])


def _scene(about: Mesh, origin: NDArray[np.float64]) -> dict[str, Any]:
    """One node, which moves to the origin and then turns up to y by the least rotation."""
    x, y, z = about.up
    level = np.hypot(x, z)
    half_angle = np.arctan2(level, y) / 2
    axis = np.array([-z / level, 0, x / level] if level else [1.0, 0, 0])
    vector, scalar = axis * np.sin(half_angle), np.cos(half_angle)
    turned = origin + 2 * np.cross(vector, np.cross(vector, origin) + scalar * origin)
    extras = {"version": FORMAT_VERSION, "origin": origin.tolist(), **about.description()}
    node = {
        "name": "streetform",
        "rotation": [*vector.tolist(), float(scalar)],
        "translation": turned.tolist(),
        "extras": extras,
    }
    return {
        "asset": {"version": "2.0", "generator": "streetform"},
        "scene": 0,
        "scenes": [{"nodes": [0]}],
        "nodes": [node],
    }


def _mesh(
    sizes: Mapping[str, int], low: NDArray[np.float64], high: NDArray[np.float64]
) -> dict[str, Any]:
    if not sizes:
        return {}
    views, accessors, offset = [], [], 0
    for index, (name, size) in enumerate(sizes.items()):
        target = _INDEX_BUFFER if name == "indices" else _VERTEX_BUFFER
        views.append({"buffer": 0, "byteOffset": offset, "byteLength": size, "target": target})
        count = size // (12 if name == "POSITION" else 4)
        accessors.append(_ACCESSORS[name] | {"bufferView": index, "count": count})
        offset += size
    accessors[0] |= {"min": low.astype("f4").tolist(), "max": high.astype("f4").tolist()}
    attributes = {name: index for index, name in enumerate(sizes)}
    indices = attributes.pop("indices")
    return {
        "meshes": [{"primitives": [{"attributes": attributes, "indices": indices, "material": 0}]}],
        "materials": [{"pbrMetallicRoughness": {"metallicFactor": 0}, "doubleSided": True}],
        "accessors": accessors,
        "bufferViews": views,
        "buffers": [{"byteLength": offset}],
    }
