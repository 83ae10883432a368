"""Reads the outer surfaces of a CityJSON or CityJSONSeq file, by the kinds that they separate."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from streetform.errors import InputError
from streetform.io.surfaces.polygons import area_vectors
from streetform.io.text import read_text

Floats = NDArray[np.float64]
Json = dict[str, Any]

_KINDS = {
    **dict.fromkeys(("Building", "BuildingPart", "BuildingInstallation"), "structure"),
    **dict.fromkeys(("Road", "Railway", "TransportSquare", "TINRelief"), "ground"),
    **dict.fromkeys(("SolitaryVegetationObject", "PlantCover"), "vegetation"),
    "CityFurniture": "object",
}
_HIDDEN = ("InteriorWallSurface", "CeilingSurface", "FloorSurface", "ClosureSurface")
_SURFACES = ("MultiSurface", "CompositeSurface")
_SOLIDS = ("Solid", "MultiSolid", "CompositeSolid")
# The common systems in degrees, and the two centred on the Earth, in which z is not up.
_UNPROJECTED = re.compile(r"[:/](CRS84h?|4258|4269|4326|4936|4937|4978|4979|6668|6697)$")
_UPRIGHT = 0.1  # |n_z|
_UNDERSIDE_HEIGHT = 0.1  # metres above a building's lowest point


def read_cityjson(path: Path) -> Iterator[tuple[tuple[str, str], Floats]]:
    """Pairs of kinds, each with area vectors (N, 3) that point from the first into the second."""
    text = read_text(path)
    lines = text.split("\n") if path.suffix.lower() == ".jsonl" else [text]
    documents = (json.loads(line) for line in lines if line.strip())
    found = defaultdict(list)
    try:
        head = next(documents, None)
        if not isinstance(head, dict) or head.get("type") != "CityJSON":
            raise InputError('is not CityJSON: it lacks "type": "CityJSON"')
        for document in chain([head], documents):
            for pair, vectors in _surfaces(document, head):
                found[pair].append(vectors)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    except json.JSONDecodeError as error:
        raise InputError(f"{path}: is not valid JSON: {error}") from error
    except (AttributeError, LookupError, OverflowError, RecursionError, TypeError, ValueError) as e:
        raise InputError(f"{path}: is damaged CityJSON ({type(e).__name__}: {e})") from e
    return ((pair, np.concatenate(parts)) for pair, parts in found.items())


def _surfaces(document: Json, head: Json) -> Iterator[tuple[tuple[str, str], Floats]]:
    vertices, objects = _vertices(document, head), document["CityObjects"]
    for city_object in objects.values():
        if (kind := _KINDS.get(city_object["type"])) is None:
            continue
        geometries = list(_geometries(city_object, head))
        parts = (objects.get(key, {}) for key in city_object.get("children", ()))
        of_parts = (
            entry
            for part in parts
            if part.get("type") == "BuildingPart"
            for entry in _geometries(part, head)
        )
        finest = max((lod for lod, _, _ in chain(geometries, of_parts)), default=0)
        for lod, geometry, matrix in geometries:
            footprint = lod < 1 and kind != "ground"
            # As a mere surface, plant cover may be a lawn as well as a canopy.
            unclear = city_object["type"] == "PlantCover" and geometry["type"] in _SURFACES
            if lod < finest or footprint or unclear:
                continue
            if matrix is None:
                yield from _faces(kind, geometry, vertices)
            else:
                template = np.array(head["geometry-templates"]["vertices-templates"], np.float64)
                yield from _faces(kind, geometry, template @ matrix.T, np.linalg.det(matrix) < 0)


def _vertices(document: Json, head: Json) -> Floats:
    transform = head.get("transform", {"scale": 1, "translate": 0})
    given = np.array(document["vertices"], np.float64).reshape(len(document["vertices"]), 3)
    vertices: Floats = given * transform["scale"] + transform["translate"]
    if not np.isfinite(vertices).all():
        raise InputError("has vertices that are not finite")
    unprojected = bool(_UNPROJECTED.search((head.get("metadata") or {}).get("referenceSystem", "")))
    if len(vertices) and np.abs(vertices[:, :2]).max() <= 180:
        extent = np.ptp(vertices, axis=0)
        unprojected |= 100 * extent[:2].max() < extent[2]
    if unprojected:
        raise InputError("is in degrees or centred on the Earth; reproject it to metres with z up")
    return vertices


def _geometries(city_object: Json, head: Json) -> Iterator[tuple[float, Json, Floats | None]]:
    """Those with an area: the level of detail, the geometry, and a template's 3 x 3 matrix."""
    for geometry in city_object.get("geometry") or ():
        matrix = None
        if geometry["type"] == "GeometryInstance":
            matrix = np.array(geometry["transformationMatrix"], np.float64).reshape(4, 4)[:3, :3]
            geometry = head["geometry-templates"]["templates"][geometry["template"]]
        if geometry["type"] in _SURFACES + _SOLIDS:
            yield float(geometry["lod"]), geometry, matrix


def _polygons(geometry: Json) -> Iterator[tuple[list[list[int]], str]]:
    """The rings and the semantic type of each polygon. A solid gives only its outer shell."""
    semantics = geometry.get("semantics") or {}
    boundaries, values = geometry["boundaries"], semantics.get("values")

    def paired(items: list[Any], meanings: list[Any] | None) -> Iterator[tuple[Any, Any]]:
        return zip(items, meanings or [None] * len(items), strict=True)

    if geometry["type"] in _SURFACES:
        shells = [(boundaries, values)]
    else:
        is_one = geometry["type"] == "Solid"
        solids = [(boundaries, values)] if is_one else paired(boundaries, values)
        shells = [(solid[0], meanings and meanings[0]) for solid, meanings in solids if solid]
    for shell in shells:
        for rings, value in paired(*shell):
            meaning = "" if value is None else semantics["surfaces"][value]["type"]
            if rings and all(rings) and meaning not in _HIDDEN:
                yield rings, meaning


def _faces(
    kind: str, geometry: Json, vertices: Floats, mirrored: bool | np.bool_ = False
) -> Iterator[tuple[tuple[str, str], Floats]]:
    if not (polygons := list(_polygons(geometry))):
        return
    rings = [ring for polygon, _ in polygons for ring in polygon]
    indices, sizes = np.array(list(chain(*rings))), np.array(list(map(len, rings)))
    if indices.ndim != 1 or indices.min() < 0:
        raise InputError(f"has a {geometry['type']} whose boundaries are not rings of vertices")
    corners = vertices[indices]
    of_rings = area_vectors(corners, sizes) * (-1 if mirrored else 1)
    areas = np.linalg.norm(of_rings, axis=1)
    counts = np.array([len(polygon) for polygon, _ in polygons])
    outer = np.cumsum(counts) - counts
    # Holes are taken off by their size, since not every file winds them against the outer ring.
    holes = np.add.reduceat(areas, outer) - areas[outer]
    vectors = of_rings[outer] * (1 - holes / np.maximum(areas[outer], 1e-30)).clip(0)[:, None]

    if kind == "ground":
        # Upright faces in a terrain are seams that close it against water and buildings.
        yield (
            (kind, "free"),
            vectors[np.abs(vectors[:, 2]) > _UPRIGHT * np.linalg.norm(vectors, axis=1)],
        )
        return
    meanings = np.array([meaning for _, meaning in polygons])
    tops = np.maximum.reduceat(corners[:, 2], np.cumsum(sizes) - sizes)[outer]
    lowest = (tops < corners[:, 2].min() + _UNDERSIDE_HEIGHT) & (vectors[:, 2] < 0)
    underside = (meanings == "GroundSurface") | ((meanings == "") & lowest)
    yield ("ground", kind), vectors[underside] * np.sign(vectors[underside, 2:])
    yield (kind, "free"), vectors[~underside]
