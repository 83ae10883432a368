"""Reconstructs into an output folder, for the commands that make a model."""

import json
import time
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import typer

from streetform.cli.bar import progress_bar
from streetform.frames import Frame
from streetform.io.atomic import make_folder, replacing
from streetform.io.store import require_replaceable
from streetform.mesh import Mesh
from streetform.model import Model
from streetform.report.page import write_report
from streetform.volume.reconstruct import reconstruct

SUMMARY_VERSION = 1


def reconstruct_into(
    folder: Path, frames: Iterable[Frame], *, report: bool, class_meshes: bool, **options: Any
) -> tuple[Model, Mesh]:
    """`options` are those of `reconstruct`. summary.json is written last, and marks a whole run."""
    start = time.perf_counter()
    make_folder(folder)
    require_replaceable(folder / "model.zarr")
    with progress_bar() as progress:
        model = reconstruct(frames, progress=progress, **options)
        mesh = model.mesh(progress=progress)
        progress("writing", None)
        for pattern in ("summary.json", "report.html", "mesh.class-[0-9]*.ply"):
            for outdated in folder.glob(pattern):
                outdated.unlink()
        model.save(folder / "model.zarr")
        mesh.save(folder / "mesh.ply")
        for id_, name in zip(model.classes.ids[1:], model.classes.names[1:], strict=True):
            if class_meshes and len((part := model.mesh(name)).faces):
                part.save(folder / f"mesh.class-{id_}.ply")
        if report:
            write_report(folder / "report.html", model, mesh)
    seconds = time.perf_counter() - start
    summary = {
        "version": SUMMARY_VERSION,
        "settings": model.settings.model_dump(mode="json"),
        "classes": dict(zip(model.classes.names[1:], model.classes.ids[1:].tolist(), strict=True)),
        "input": model.summary.model_dump(mode="json"),
        "voxels": model.volume.labels.size,
        "vertices": len(mesh.vertices),
        "faces": len(mesh.faces),
        "seconds": round(seconds, 2),
    }
    with replacing(folder / "summary.json") as partial:
        partial.write_text(json.dumps(summary, indent=2) + "\n", encoding="utf-8")

    typer.echo(model.summary)
    for note in model.summary.notes():
        typer.echo(f"note: {note}", err=True)
    typer.echo(f"Wrote {folder / 'mesh.ply'} ({len(mesh.faces):,} triangles) in {seconds:.1f} s")
    return model, mesh
