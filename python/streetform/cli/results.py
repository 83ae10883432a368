"""Reconstructs into an output folder, for the commands that make a model."""

import json
import time
from collections.abc import Iterable, Iterator, Sequence, Sized
from pathlib import Path
from typing import Any

import typer

from streetform.cli.bar import progress_bar
from streetform.cli.same_settings import require_same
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
from streetform.report.page import write_report
from streetform.report.view import MeshView
from streetform.tasks import Runner, connected
from streetform.volume.reconstruct import build, extend, working_in

SUMMARY_VERSION = 1

_SUMMARY = "summary.json"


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
            surface = _Surface(model, runner, report)
            for suffix in suffixes:
                write_mesh(stage / f"mesh.{suffix}", surface.chunks())
            if class_meshes:
                _write_class_meshes(stage, model, runner)
            progress("writing", None)
            if surface.view is not None:
                write_report(stage / "report.html", model, surface.view)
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


class _Surface:
    """A model's mesh as a stream. The first pass counts it, and feeds the report's view."""

    def __init__(self, model: Model, runner: Runner, report: bool) -> None:
        self._model, self._runner, self._is_counted = model, runner, False
        self.view = MeshView(model.settings, model.classes) if report else None
        self.vertices = self.faces = 0
        self.held: list[Mesh] = []

    def chunks(self) -> Iterator[Mesh]:
        if self.held:
            yield from self.held
            return
        is_small = self._model.volume.bytes <= self._runner.budget.cache
        for piece, chunk in self._model.mesh_tiles(None, self._runner):
            if not self._is_counted:
                self.vertices += len(chunk.vertices)
                self.faces += len(chunk.faces)
                self.held += [chunk] if is_small else []
                if self.view is not None:
                    self.view.add(piece)
            yield chunk
        self._is_counted = True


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
    outdated = ["report.html", "mesh.class-[0-9]*.ply"]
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


def _write_summary(path: Path, model: Model, surface: _Surface, seconds: float) -> None:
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
