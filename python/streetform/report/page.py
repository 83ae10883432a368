"""report.html: one offline page that shows a model from above, and what became of the input."""

from html import escape
from pathlib import Path

import numpy as np
from PIL import Image

from streetform.mesh import Mesh
from streetform.model import Model
from streetform.report.markup import embedded, write_page
from streetform.report.raster import ZBuffer

_MOST_PIXELS = 1600  # along the map's longer side
_STYLE = """
img { width: 100%; max-height: 80vh; object-fit: contain; image-rendering: pixelated }
td, th { text-align: right }
td:first-child, th:first-child { text-align: left }
i { display: inline-block; width: .9em; height: .9em; margin-right: .5em }
"""


def write_report(path: Path, model: Model, mesh: Mesh) -> None:
    notes = "".join(f"<li>{escape(note)}</li>" for note in model.summary.notes())
    settings = ", ".join(f"{name} {value}" for name, value in model.settings)
    body = f"""<p>{model.summary}.</p><ul>{notes}</ul>
<p>{len(mesh.faces):,} triangles. Settings: {settings}.</p>
{_map(model, mesh) if len(mesh.vertices) else ""}
<table><tr><th>Class<th>Id<th>Vertices<th>Observed{_class_rows(model, mesh)}</table>"""
    write_page(path, "streetform model", _STYLE, body)


def _map(model: Model, mesh: Mesh) -> str:
    """The highest vertex over each pixel, or else a triangle that spans it."""
    x, y, z = model.settings.grid_from_world() @ mesh.vertices.T
    pixel = max(1.5 * model.settings.voxel_size, max(np.ptp(x), np.ptp(y)) / _MOST_PIXELS)
    rows, columns = ((y.max() - y) / pixel).astype(int), ((x - x.min()) / pixel).astype(int)
    top = np.full((rows.max() + 1, columns.max() + 1), -np.inf)
    np.maximum.at(top, (rows, columns), z)
    seen = z == top[rows, columns]
    colors = np.where(mesh.observed[:, None], mesh.class_colors, 128 + mesh.class_colors // 2)
    image = np.full((*top.shape, 3), 255, np.uint8)
    spans = (np.ptp(index[mesh.faces], axis=1) > 1 for index in (rows, columns))
    wide = mesh.faces[np.logical_or(*spans)]
    raster = ZBuffer(width=top.shape[1], height=top.shape[0])
    centred = [(x - x.min()) / pixel - 0.5, (y.max() - y) / pixel - 0.5, 1 + z.max() - z]
    raster.add_triangles(np.array(centred, np.float32), wide)
    face, _ = raster.result()
    image[face >= 0] = colors[wide[face[face >= 0], 0]]
    image[rows[seen], columns[seen]] = colors[seen]
    return (
        f"{embedded(Image.fromarray(image), 'The model from above')}"
        f"<p>From above, {np.ptp(x):.1f} m by {np.ptp(y):.1f} m. Pale surface is inferred.</p>"
    )


def _class_rows(model: Model, mesh: Mesh) -> str:
    classes, rows = model.classes, ""
    for name, id_, color in zip(classes.names, classes.ids, classes.colors, strict=True):
        if (observed := mesh.observed[mesh.labels == id_]).size:
            rows += (
                f'\n<tr><td><i style="background:#{color.tobytes().hex()}"></i>{escape(name)}'
                f"<td>{id_}<td>{observed.size:,}<td>{observed.mean():.0%}"
            )
    return rows
