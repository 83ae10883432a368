"""The first stage: each frame is read once, and its evidence filed under the tiles it touches."""

from __future__ import annotations

import secrets
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, count, islice
from typing import Any

import numpy as np

from streetform import _core
from streetform.checking.sample import Sample
from streetform.checking.survey import NEEDS_CLASSES
from streetform.classes import ClassSet
from streetform.errors import InputError
from streetform.frames import Frame
from streetform.io.storage.shelf import Shelf
from streetform.memory import TASK_BYTES, Budget
from streetform.perception import traffic
from streetform.settings import Settings
from streetform.tasks import Runner, watch
from streetform.volume.arrays import SIDE, evidence_arrays
from streetform.volume.fingerprints import Fingerprint, frame_mark, program
from streetform.volume.tiling import Tiling

# These two group the sums, whose rounding must not depend on the machine.
_BATCH_FRAMES = 32
_PART_BYTES = TASK_BYTES / 4  # Filing copies the evidence twice.


@dataclass(frozen=True)
class Gatherer:
    """Turns a batch of frames into a record, whose facts name its evidence for each tile.

    Its arrays are the sensor's `path`, the frames' `flow`, and the `detections` of vehicles, each
    with its row in the path. The time in `path` is NaN where the frame has none. `frames` holds
    their marks.
    """

    settings: Settings
    classes: ClassSet
    labels_known: bool
    shelf: Shelf
    budget: Budget
    known: str | None = None
    """A record with the sorted marks of the `frames` that are to be left out."""
    is_brief: bool = False
    """The frames are so few that their evidence is not worth keeping for a rerun."""

    def gather(self, sample: Sample, runner: Runner) -> list[str]:
        """The batches' records, in order."""
        is_brief = runner.client is None and 0 < sample.count <= _BATCH_FRAMES
        return replace(self, is_brief=is_brief)._gather(sample, runner)

    def _gather(self, sample: Sample, runner: Runner) -> list[str]:
        if sample.source is not None:
            tasks, sizes = [], []
            for start in range(0, sample.count, _BATCH_FRAMES):
                loaders = list(sample.source.loaders[start : start + _BATCH_FRAMES])
                name = self._name(loaders)
                for index in sample.frames.keys() & range(start, start + len(loaders)):
                    if runner.client is None:
                        loaders[index - start] = partial(sample.frames.pop, index)
                tasks.append(partial(self._load, loaders, name))
                sizes.append(len(loaders))
            return list(runner.map("reading", tasks, sizes, mostly_serial=True))

        # Any other iterable can be read only here and only once, and is known by its contents.
        expected, numbers = sample.count, count()

        def announced(frame: Frame) -> Frame:
            done = next(numbers)
            runner.progress("reading", done / expected if done < expected else None)
            return frame

        stream = map(announced, sample.stream)
        return [
            self._add(chain([first], islice(stream, _BATCH_FRAMES - 1)), None) for first in stream
        ]

    def _print(self, *values: object) -> Fingerprint:
        return Fingerprint(
            program(), self.settings, self.classes, self.labels_known, self.known, *values
        )

    def _name(self, loaders: Sequence[Callable[[], Frame]]) -> str:
        return str(self._print(loaders)) if self.shelf.is_lasting else secrets.token_hex(16)

    def _load(self, loaders: Sequence[Callable[[], Frame]], name: str) -> str:
        shelf, record = self.shelf, f"batch-{name}"
        if shelf.has_whole(record) and all(
            shelf.has_whole(row[2]) for row in shelf.facts(record)["evidence"]
        ):
            return record

        def frames() -> Iterator[Frame]:
            for done, load in enumerate(loaders):
                watch(done / len(loaders))
                yield load()

        with self.budget.reserved(TASK_BYTES, watch):
            return self._add(frames(), name)

    def _add(self, frames: Iterable[Frame], name: str | None) -> str:
        # A worker's own installation has no say in a name that its caller chose.
        salt = None if self.shelf.is_lasting else secrets.token_hex(16)
        contents = Fingerprint(name) if name else self._print(salt)
        known = self.shelf.get(self.known, "frames") if self.known else np.empty(0, np.uint64)
        marks = []
        evidence, filed = _core.Evidence(self.settings.voxel_size), []
        counts: Counter[str] = Counter()
        unknown: Counter[int] = Counter()
        path: list[list[float]] = []
        flow: list[Any] = [np.empty((0, 6))]
        detections = [np.empty((0, 4))]
        for frame in frames:
            index = counts["frames"] + counts["skipped_frames"]
            if not self.labels_known and frame.has_labels:
                raise InputError(str(NEEDS_CLASSES))
            if not np.isfinite(frame.pose).all():
                counts["skipped_frames"] += 1
                contents.add(None)
                continue
            rays, pose = frame.rays(self.classes), self.settings.grid_from_sensor(frame.pose)
            mark = np.uint64(frame_mark(rays, pose))
            if known.searchsorted(mark) < known.searchsorted(mark, "right"):
                continue
            marks.append(mark)
            if name is None and self.shelf.is_lasting:
                contents.add(rays, pose, frame.time, frame.flow)
            counts.update(rays.add_to(evidence, pose), frames=1)
            unknown.update(rays.unknown)
            found = traffic.detect(rays, pose)
            detections.append(np.column_stack([np.full(len(found), len(path)), found]))
            path.append([np.nan if frame.time is None else frame.time, index, *frame.pose[:3, 3]])
            flow += [] if frame.flow is None else [frame.flow]
            if evidence.bytes > _PART_BYTES:
                filed += self._file(evidence, f"{contents}-{index}")
                evidence = _core.Evidence(self.settings.voxel_size)
        filed += self._file(evidence, str(contents))
        record = f"batch-{name or contents}"
        arrays = {
            "path": np.array(path, np.float64).reshape(-1, 5),
            "frames": np.array(marks, np.uint64),
            "flow": np.vstack(flow),
            "detections": np.vstack(detections),
        }
        facts = {"counts": dict(counts), "unknown": list(unknown.items()), "evidence": filed}
        self.shelf.put(record, arrays, facts, lazily=self.is_brief)
        del evidence
        _core.trim_memory()
        return record

    def _file(self, evidence: _core.Evidence, name: str) -> list[list[Any]]:
        """For each tile: its x and y, the record of its evidence, and the voxels measured there."""
        tiling, filed = Tiling(self.settings.tile_size), []
        measured, crossed = evidence_arrays(evidence)
        tiles = tiling.touched(measured.coords) | tiling.touched(crossed.coords, SIDE)
        for x, y in sorted(tiles):
            watch(1.0)
            window, record = tiling.window((x, y)), f"evidence-{name}_{x}_{y}"
            own = measured.within(window)
            self.shelf.put(
                record, vars(own) | vars(crossed.within(window)), {}, lazily=self.is_brief
            )
            filed.append([x, y, record, len(own.coords)])
        return filed
