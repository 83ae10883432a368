"""The time and size of report.html, on a simulated street and on copies of it side by side."""

import tempfile
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import streetform as sf
from harness import print_table
from streetform.report.page import write_report
from streetform.report.view import MeshView
from streetform.simulation.drive import simulate_drive


def rows(path: Path) -> Iterator[dict[str, object]]:
    model = sf.reconstruct(simulate_drive(100, seed=0, route="straight", beams=32))
    mesh = model.mesh()
    for side in (1, 2, 10):
        view, seconds = MeshView(model.settings, model.classes), 0.0
        for index in range(side**2):
            shift = (160 * (index // side), 160 * (index % side), 0)
            piece = replace(mesh, vertices=mesh.vertices + shift)
            seconds -= time.process_time()
            view.add(piece)
            seconds += time.process_time()
        start = time.process_time()
        write_report(path, model, view)
        yield {
            "triangles": view.triangles,
            "simplifying, CPU s": seconds,
            "writing, CPU s": time.process_time() - start,
            "shown": len(view.simplified().faces),
            "cell, m": view.cell,
            "page, MB": path.stat().st_size / 1e6,
        }


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        print_table(rows(Path(folder) / "report.html"))
