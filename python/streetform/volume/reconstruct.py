"""From frames to a model: file the evidence under tiles, then label each tile."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from streetform import _core, defaults
from streetform.checking.survey import Survey
from streetform.classes import ClassSet, load_classes, load_prior
from streetform.errors import InputError
from streetform.frames import Frame
from streetform.io.storage import store
from streetform.io.storage.model_folder import open_model
from streetform.io.storage.shelf import Shelf
from streetform.memory import Budget
from streetform.model import Model
from streetform.prior import SurfacePrior
from streetform.progress import Progress, silent
from streetform.summary import Summary
from streetform.tasks import Runner
from streetform.validation import as_path
from streetform.volume.fingerprints import Fingerprint, program
from streetform.volume.gathering import Gatherer
from streetform.volume.history import motion_of, summary_of
from streetform.volume.solving import TileSolver

if TYPE_CHECKING:
    from distributed import Client


def reconstruct(
    frames: Iterable[Frame],
    voxel_size: float = defaults.VOXEL_SIZE,
    *,
    classes: ClassSet | str | Path | None = None,
    prior: SurfacePrior | str | Path | None = None,
    up: str | Sequence[float] | None = None,
    crs: str | None = None,
    tile_size: int = defaults.TILE_SIZE,
    origin: Sequence[float] | None = None,
    check: bool = True,
    path: str | Path | None = None,
    memory: str | float | None = None,
    client: Client | None = None,
    progress: Progress = silent,
) -> Model:
    """Build a labelled model. `frames` is read once, one frame at a time.

    `classes` says what the frames' labels mean: a `ClassSet`, a built-in name or a TOML file.
    Readers that know bring their own, and frames without labels need none. `prior` replaces the
    class set's surface prior. `up` is an axis such as "-y", or a direction; without it, it is
    the layout's or is estimated. The grid starts at `origin`, by default the first pose's
    position. `check=False` goes on where the units or poses look wrong.

    With `path`, the model is saved there, and a call that was interrupted resumes. `memory`, such
    as "2GB", is each process's budget, and `client` runs the work on a Dask cluster. Neither
    changes the result.
    """
    runner = Runner(Budget.of(memory), progress, client)
    grid = {
        "voxel_size": voxel_size,
        "up": up,
        "crs": crs,
        "tile_size": tile_size,
        "origin": origin,
    }
    with working_in(path, runner) as shelf:
        model = build(frames, shelf, runner, check=check, classes=classes, prior=prior, **grid)
        if path is not None:
            model.save(path)
    return model


def add_frames(
    model: Model | str | Path,
    frames: Iterable[Frame],
    *,
    check: bool = True,
    memory: str | float | None = None,
    client: Client | None = None,
    progress: Progress = silent,
) -> Model:
    """The model with more frames. Only the tiles that they touch are solved again.

    A frame that the model already has is left out. A model that is given by its path is also
    replaced there.
    """
    runner = Runner(Budget.of(memory), progress, client)
    path = None if isinstance(model, Model) else as_path(model, "model, unless it is a Model,")
    if path is not None:
        store.read_description(path)
    with working_in(path, runner) as shelf:
        base = model if isinstance(model, Model) else open_model(Path(model), shelf)
        grown = extend(base, frames, shelf, runner, check=check)
        if path is not None:
            grown.save(path)
    return grown


@contextmanager
def working_in(path: str | Path | None, runner: Runner) -> Iterator[Shelf]:
    """A shelf in a model's folder, which no other run may write meanwhile; or a private one."""
    if path is None:
        shelf = Shelf(room=runner.budget.cache)
        if runner.client is not None:
            shelf.spill()
        yield shelf
    else:
        with store.writing(as_path(path)):
            yield Shelf(as_path(path), runner.budget.cache)


def build(
    frames: Iterable[Frame],
    shelf: Shelf,
    runner: Runner,
    *,
    check: bool,
    classes: ClassSet | str | Path | None = None,
    prior: SurfacePrior | str | Path | None = None,
    **settings: Any,
) -> Model:
    """A model whose tiles lie on `shelf`."""
    runner.progress("checking", None)
    survey = Survey(frames, classes, **settings)
    empty = Model.empty(survey.settings, survey.classes, _prior_for(survey.classes, prior))
    return _grow(empty, survey, shelf, runner, check)


def extend(
    base: Model, frames: Iterable[Frame], shelf: Shelf, runner: Runner, *, check: bool
) -> Model:
    """`base` with more frames, and with all its tiles on `shelf`."""
    if getattr(frames, "classes", None) not in (None, base.classes, load_classes("free-solid")):
        raise InputError(
            "the frames' labels are in another class set than the model's; read them with the "
            "model's, by classes= (--classes)"
        )
    if getattr(frames, "crs", None) not in (None, base.settings.crs):
        raise InputError("the frames are in another coordinate reference system than the model")
    runner.progress("checking", None)
    survey = Survey(frames, base.classes, **base.settings.model_dump())
    return _grow(base, survey, shelf, runner, check)


def _grow(base: Model, survey: Survey, shelf: Shelf, runner: Runner, check: bool) -> Model:
    remarks, folder = survey.notes(check), shelf.folder if shelf.is_lasting else None
    job = Fingerprint(program(), base.settings, base.classes, base.prior.all_pairs(), survey.poses)
    with store.resuming(folder, str(job)) if folder else nullcontext():
        return _with_frames(base, survey, shelf, runner, remarks)


def _with_frames(
    base: Model, survey: Survey, shelf: Shelf, runner: Runner, remarks: Sequence[str]
) -> Model:
    known = None
    if len(base.frame_marks):  # They would count twice, as after an interrupted command.
        known = f"batch-{Fingerprint(base.frame_marks.tobytes())}"
        shelf.put(known, {"frames": base.frame_marks}, {})
    gatherer = Gatherer(
        base.settings, base.classes, survey.labels_known, shelf, runner.budget, known
    )
    batches = gatherer.gather(survey.sample, runner)
    added = summary_of(Summary(), shelf, batches, ())
    if known and not added.frames and len(survey.poses):
        batches, remarks = [], ()
    else:
        _require_usable(added, base.settings.voxel_size)
    marks = [base.frame_marks, *(shelf.get(batch, "frames") for batch in batches)]
    solver = TileSolver(base.settings, base.prior, shelf, runner.budget)
    model = replace(
        base,
        volume=solver.solve(batches, base.volume.moved_to(shelf).entries, runner),
        summary=summary_of(base.summary, shelf, batches, remarks),
        motion=motion_of(base, shelf, batches),
        frame_marks=np.sort(np.concatenate(marks)),
        budget=runner.budget,
    )
    shelf.discard(batches)
    return model


def _require_usable(summary: Summary, voxel_size: float) -> None:
    if not summary.frames:
        raise InputError(f"none of the {summary.skipped_frames} frames has a finite pose")
    if not summary.used:
        reach = _core.LONGEST_RAY * voxel_size
        hint = f" (the range is {reach:g} m at this voxel size; are the units metres?)"
        raise InputError(f"nothing is usable. {summary}{hint if summary.out_of_range else ''}")


def _prior_for(classes: ClassSet, prior: SurfacePrior | str | Path | None) -> SurfacePrior:
    if prior is None:
        return classes.prior()
    if not isinstance(prior, SurfacePrior):
        return load_prior(prior, classes)
    if set(prior.labels) != set(classes.names):
        raise InputError(
            f"the prior has the labels {list(prior.labels)}, "
            f"but the classes are {list(classes.names)}"
        )
    return SurfacePrior(classes.names, prior.all_pairs())
