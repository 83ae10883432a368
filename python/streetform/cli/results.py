"""Reconstructs into an output folder, for the commands that make a model."""

import json
import time
from collections.abc import Iterable, Sequence, Sized
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any

import typer

from streetform.cli.bar import progress_bar
from streetform.cli.same_settings import require_same
from streetform.cli.surface import Surface
from streetform.defaults import MODEL_NAME
from streetform.errors import InputError
from streetform.frames import Frame
from streetform.io.atomic import needing_room, replacing, staging
from streetform.io.meshes import FORMATS, require_format, write_mesh
from streetform.io.storage.lock import locked
from streetform.io.storage.model_folder import open_model
from streetform.io.storage.store import read_description, root_of
from streetform.memory import Budget
from streetform.mesh import Mesh
from streetform.model import Model
from streetform.tasks import Runner, connected
from streetform.volume.reconstruct import build, extend, working_in

if TYPE_CHECKING:
    from streetform.cli.side_report import SideReport

SUMMARY_VERSION = 1

_SUMMARY, _REPORT = "summary.json", "report.html"


def reconstruct_into(
    folder: Path,
    frames: Iterable[Frame],
    *,
    report: bool,
    class_meshes: bool = False,
    formats: Sequence[str] = ("ply",),
    add: bool = False,
    memory: str | None = None,
    scheduler: str | None = None,
    check: bool = True,
    **settings: Any,
) -> tuple[Model, list[Mesh]]:
    """Gives the model, and the chunks of its mesh if they are few enough to hold.

    `settings` are those of `reconstruct`; with `add` they are the folder's model's instead.
    mesh.ply is written whatever `formats` holds.
    """
    start = time.perf_counter()
    suffixes = list(dict.fromkeys(["ply", *map(require_format, formats)]))
    budget, path = Budget.of(memory), folder / MODEL_NAME
    if add:
        read_description(path)
    with (
        connected(scheduler) as client,
        needing_room(folder),
        locked(folder),
        progress_bar() as progress,
    ):
        runner = Runner(budget, progress, client)
        with working_in(path, runner) as shelf, staging(folder / ".streetform.partial") as stage:
            if add:
                base = open_model(path, shelf)
                require_same(base, **settings)
                model = extend(base, frames, shelf, runner, check=check)
            else:
                model = build(frames, shelf, runner, check=check, **settings)
            with _side_report(stage, model) if report else nullcontext() as side:
                surface = Surface(model, runner, side)
                for suffix in suffixes:
                    write_mesh(stage / f"mesh.{suffix}", surface.chunks())
                if class_meshes:
                    _write_class_meshes(stage, model, runner)
                progress("writing", None)
            _write_summary(stage / _SUMMARY, model, surface, time.perf_counter() - start)
            _publish(stage, folder, model)
    seconds = time.perf_counter() - start

    typer.echo(model.summary)
    for note in model.summary.notes():
        typer.echo(f"note: {note}", err=True)
    if add and isinstance(frames, Sized):
        before, now = (one.summary.frames + one.summary.skipped_frames for one in (base, model))
        if repeated := len(frames) - (now - before):
            typer.echo(f"note: {repeated:,} frames were already in the model", err=True)
    written = ", ".join(str(folder / f"mesh.{suffix}") for suffix in suffixes)
    typer.echo(f"Wrote {written} ({surface.faces:,} triangles) in {seconds:.1f} s")
    return model, surface.held


def _side_report(folder: Path, model: Model) -> "SideReport":
    from streetform.cli.side_report import SideReport

    return SideReport(folder / _REPORT, model)


def _write_class_meshes(folder: Path, model: Model, runner: Runner) -> None:
    for label in model.volume.solid_labels():
        tiles = model.mesh_tiles(model.classes.names[label], runner)
        path = folder / f"mesh.class-{model.classes.ids[label]}.ply"
        write_mesh(path, (chunk for _, chunk in tiles))


def _publish(stage: Path, folder: Path, model: Model) -> None:
    """summary.json marks a whole run, so it leaves first and arrives last."""
    new = sorted(stage.iterdir(), key=lambda file: file.name == _SUMMARY)
    for file in new:
        if (path := folder / file.name).is_dir():
            raise InputError(f"{path}: is a folder, so no file can be written there")
    outdated = [_REPORT, "mesh.class-[0-9]*.ply"]
    earlier = root_of(folder / MODEL_NAME)
    if earlier or (folder / "mesh.ply").exists():
        outdated += [f"mesh.{suffix}" for suffix in FORMATS if suffix != "ply"]
    marker, set_aside = folder / _SUMMARY, stage / "earlier.json"
    try:
        if marker.exists():
            marker.replace(set_aside)
        model.save(folder / MODEL_NAME)
    except BaseException:
        if set_aside.exists() and root_of(folder / MODEL_NAME) == earlier:
            set_aside.replace(marker)
        raise
    for file in [file for pattern in outdated for file in folder.glob(pattern)]:
        file.unlink()
    for file in new:
        file.replace(folder / file.name)


def _write_summary(path: Path, model: Model, surface: Surface, seconds: float) -> None:
    summary = {
        "version": SUMMARY_VERSION,
        "settings": model.settings.model_dump(mode="json"),
        "classes": dict(zip(model.classes.names[1:], model.classes.ids[1:].tolist(), strict=True)),
        "input": model.summary.model_dump(mode="json"),
        "tiles": sum(entry.voxels > 0 for entry in model.volume.entries.values()),
        "voxels": model.volume.voxels,
        "vertices": surface.vertices,
        "faces": surface.faces,
        "seconds": round(seconds, 2),
    }
    with replacing(path) as partial:
        partial.write_text(json.dumps(summary, indent=2) + "\n", encoding="utf-8")
