"""Reconstructs into an output folder, for the commands that make a model."""

import json
import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import typer

from streetform.cli.bar import progress_bar
from streetform.errors import InputError
from streetform.frames import Frame
from streetform.io.atomic import make_folder, replacing
from streetform.io.meshes import FORMATS, require_format
from streetform.io.meshes.crs import metric_crs
from streetform.io.staging import staging
from streetform.io.store import require_replaceable
from streetform.mesh import Mesh
from streetform.model import Model
from streetform.report.page import write_report
from streetform.volume.reconstruct import reconstruct

SUMMARY_VERSION = 1

_SUMMARY = "summary.json"


def reconstruct_into(
    folder: Path,
    frames: Iterable[Frame],
    *,
    report: bool,
    class_meshes: bool,
    formats: Sequence[str] = ("ply",),
    **options: Any,
) -> tuple[Model, Mesh]:
    """`options` are those of `reconstruct`. mesh.ply is written whatever `formats` holds."""
    start = time.perf_counter()
    suffixes = dict.fromkeys(["ply", *map(require_format, formats)])
    if crs := options.get("crs") or getattr(frames, "crs", None):
        metric_crs(crs)
    make_folder(folder)
    require_replaceable(folder / "model.zarr")
    with progress_bar() as progress:
        model = reconstruct(frames, progress=progress, **options)
        mesh = model.mesh(progress=progress)
        progress("writing", None)
        with staging(folder / ".streetform.partial") as stage:
            for suffix in suffixes:
                mesh.save(stage / f"mesh.{suffix}")
            for id_, name in zip(model.classes.ids[1:], model.classes.names[1:], strict=True):
                if class_meshes and len((part := model.mesh(name)).faces):
                    part.save(stage / f"mesh.class-{id_}.ply")
            if report:
                write_report(stage / "report.html", model, mesh)
            _write_summary(stage / _SUMMARY, model, mesh, time.perf_counter() - start)
            _publish(stage, folder, model)
    seconds = time.perf_counter() - start

    typer.echo(model.summary)
    for note in model.summary.notes():
        typer.echo(f"note: {note}", err=True)
    written = ", ".join(str(folder / f"mesh.{suffix}") for suffix in suffixes)
    typer.echo(f"Wrote {written} ({len(mesh.faces):,} triangles) in {seconds:.1f} s")
    return model, mesh


def _publish(stage: Path, folder: Path, model: Model) -> None:
    """summary.json marks a whole run, so it leaves first and arrives last."""
    new = sorted(stage.iterdir(), key=lambda file: file.name == _SUMMARY)
    for file in new:
        if (path := folder / file.name).is_dir():
            raise InputError(f"{path}: is a folder, so no file can be written there")
    outdated = ["report.html", "mesh.class-[0-9]*.ply"]
    if (folder / "model.zarr").exists() or (folder / "mesh.ply").exists():
        outdated += [f"mesh.{suffix}" for suffix in FORMATS if suffix != "ply"]
    marker, set_aside = folder / _SUMMARY, stage / "earlier.json"
    if marker.exists():
        marker.replace(set_aside)
    try:
        model.save(folder / "model.zarr")
    except OSError:
        if set_aside.exists():
            set_aside.replace(marker)
        raise
    for file in [file for pattern in outdated for file in folder.glob(pattern)]:
        file.unlink()
    for file in new:
        file.replace(folder / file.name)


def _write_summary(path: Path, model: Model, mesh: Mesh, seconds: float) -> None:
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
    with replacing(path) as partial:
        partial.write_text(json.dumps(summary, indent=2) + "\n", encoding="utf-8")
