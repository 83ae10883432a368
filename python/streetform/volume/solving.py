"""The second stage: each tile merges the evidence filed under it, and labels its window.

Tiles are solved in four waves, in which none are neighbours. A tile sees the evidence beyond its
borders with later waves, and takes the labels beyond those with earlier waves as given. So what no
ray decides, such as the inside of a building, still carries on across a border.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product

import numpy as np

from streetform import _core
from streetform.checking.size import check_memory
from streetform.errors import InputError
from streetform.io.storage.shelf import Shelf
from streetform.memory import TASK_BYTES, Budget
from streetform.prior import SurfacePrior
from streetform.settings import Settings
from streetform.tasks import Runner, watch
from streetform.volume.arrays import Crossed, Labelled, Measured, evidence_arrays, merge_into
from streetform.volume.costs import cost_table
from streetform.volume.fingerprints import Fingerprint, program
from streetform.volume.tiles import Entry, Tiles, shelve
from streetform.volume.tiling import HALO, Tile, Tiling, Window

BYTES_PER_VOXEL = 50
"""What solving takes for each voxel of the region, beside the evidence."""
_SETTLED = 8  # voxels of an earlier neighbour that a tile is solved with


class _NoRoomYetError(Exception):
    """A tile needs this many bytes, which other tasks hold."""


@dataclass(frozen=True)
class TileSolver:
    settings: Settings
    prior: SurfacePrior
    shelf: Shelf
    budget: Budget

    def solve(self, batches: Sequence[str], earlier: Mapping[Tile, Entry], runner: Runner) -> Tiles:
        """The `earlier` tiles stay as they are, unless the batches touch them."""
        # The share of the budget that pieces of mesh get later.
        _core.keep_memory(spare := int(min(self.budget.cache, 2**50)))
        try:
            return self._in_waves(batches, earlier, runner)
        finally:
            _core.keep_memory(-spare)

    def _in_waves(
        self, batches: Sequence[str], earlier: Mapping[Tile, Entry], runner: Runner
    ) -> Tiles:
        filed: dict[Tile, list[str]] = {}
        sizes: dict[Tile, int] = {}
        for batch in batches:
            for x, y, record, measured in self.shelf.facts(batch)["evidence"]:
                filed.setdefault((x, y), []).append(record)
                sizes[x, y] = sizes.get((x, y), 0) + measured
        tiling, entries = Tiling(self.settings.tile_size), dict(earlier)
        common = str(Fingerprint(program(), self.settings, self.prior.all_pairs()))
        settled = {tile: entry for tile, entry in earlier.items() if tile not in filed}
        total, done = sum(sizes.values()) + 1, 0
        for wave in product((0, 1), repeat=2):
            # The largest come first, so that no worker is left alone with one at the end.
            order = [(x, y) for x, y in sorted(filed) if (x % 2, y % 2) == wave]
            order.sort(key=sizes.__getitem__, reverse=True)
            tasks, known = [], Tiles(tiling, self.shelf, settled)
            for tile in order:
                sources = [*([earlier[tile].record] if tile in earlier else []), *filed[tile]]
                around = known.near(tiling.window(tile))
                record = f"tile-{Fingerprint(common, sources, around.records)}"
                tasks.append(partial(self._solve, tile, sources, around, record))
            work = [sizes[tile] for tile in order]
            span = done / total, (done := done + sum(work)) / total
            for tile, entry in zip(order, runner.map("solving", tasks, work, span), strict=True):
                entries[tile] = settled[tile] = entry
                self.shelf.discard(filed[tile])
        return Tiles(tiling, self.shelf, dict(sorted(entries.items())))

    def _solve(self, tile: Tile, sources: Sequence[str], around: Tiles, record: str) -> Entry:
        if self.shelf.has_whole(record):
            facts = self.shelf.facts(record)
            return Entry(record, facts["voxels"], facts["colored"])
        core, (x, y) = around.tiling.core(tile), tile
        sides = ((x - 1, y), (x, y - 1), (x + 1, y), (x, y + 1))
        window = core.grown(*(_SETTLED if side in around.entries else HALO for side in sides))
        needed = TASK_BYTES / 2
        while True:
            with self.budget.reserved(needed, watch) as resize:
                try:
                    return self._label(sources, around, core, window, record, resize)
                except _NoRoomYetError as error:  # It waits with empty hands, and merges again.
                    (needed,) = error.args
                finally:
                    _core.trim_memory()

    def _label(
        self,
        sources: Sequence[str],
        around: Tiles,
        core: Window,
        window: Window,
        record: str,
        resize: Callable[[float], bool],
    ) -> Entry:
        evidence = _core.Evidence(self.settings.voxel_size)
        for source in sources:
            watch()
            merge_into(
                evidence, Measured.read(self.shelf, source), Crossed.read(self.shelf, source)
            )
        region = evidence.region(window)
        needed = 2 * evidence.bytes + BYTES_PER_VOXEL * region.voxels(window)
        if needed > self.budget.working:
            width = np.ptp(evidence_arrays(evidence)[0].coords[:, :2], axis=0).max()
            total = Budget.total_for(needed)
            raise InputError(str(check_memory(total, width, self.budget, self.settings)))
        if not resize(needed):
            raise _NoRoomYetError(needed)
        labelled, convergence = Labelled.joined([]), np.empty((0, 2))
        if region.voxels(core):
            given, costs = around.labelled(window), cost_table(self.prior)
            solved = evidence.label(region, costs, given.bricks, given.labels, watch)
            labelled, convergence = Labelled(*solved[:4]).within(core), solved[4]
            del solved
        parts = labelled, *evidence_arrays(evidence)
        del evidence
        return shelve(self.shelf, record, parts, convergence=convergence.tolist())
