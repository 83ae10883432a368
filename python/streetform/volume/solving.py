"""The second stage: each tile merges the evidence filed under it, and labels its window."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from streetform import _core
from streetform.errors import InputError
from streetform.io.shelf import Shelf
from streetform.memory import Budget
from streetform.prior import SurfacePrior
from streetform.settings import Settings
from streetform.tasks import Runner, watch
from streetform.volume.arrays import Crossed, Labelled, Measured, evidence_arrays, merge_into
from streetform.volume.costs import cost_table
from streetform.volume.fingerprints import Fingerprint, program
from streetform.volume.tiles import Entry, Tiles, shelve
from streetform.volume.tiling import Tile, Tiling

BYTES_PER_VOXEL = 50
"""What solving takes for each voxel of the region, beside the evidence."""


@dataclass(frozen=True)
class TileSolver:
    settings: Settings
    prior: SurfacePrior
    shelf: Shelf
    budget: Budget

    def solve(self, batches: Sequence[str], earlier: Mapping[Tile, Entry], runner: Runner) -> Tiles:
        """The `earlier` tiles stay as they are, unless the batches touch them."""
        filed: dict[Tile, list[str]] = {}
        sizes: dict[Tile, int] = {}
        for batch in batches:
            for x, y, record, measured in self.shelf.facts(batch)["evidence"]:
                filed.setdefault((x, y), []).append(record)
                sizes[x, y] = sizes.get((x, y), 0) + measured
        # The largest come first, so that no worker is left alone with one at the end.
        order = sorted(filed, key=sizes.__getitem__, reverse=True)
        common = str(Fingerprint(program(), self.settings, self.prior.all_pairs()))
        tasks = []
        for tile in order:
            sources = [*([earlier[tile].record] if tile in earlier else []), *filed[tile]]
            tasks.append(
                partial(self._solve, tile, sources, f"tile-{Fingerprint(common, sources)}")
            )
        entries = dict(earlier)
        results = runner.map("solving", tasks, [sizes[tile] for tile in order])
        for tile, entry in zip(order, results, strict=True):
            entries[tile] = entry
            self.shelf.discard(filed[tile])
        return Tiles(Tiling(self.settings.tile_size), self.shelf, dict(sorted(entries.items())))

    def _solve(self, tile: Tile, sources: Sequence[str], record: str) -> Entry:
        if self.shelf.has(record):
            facts = self.shelf.facts(record)
            return Entry(record, facts["voxels"], facts["colored"])
        tiling = Tiling(self.settings.tile_size)
        core, window = tiling.core(tile), tiling.window(tile)
        evidence = _core.Evidence(self.settings.voxel_size)
        for source in sources:
            watch()
            merge_into(
                evidence, Measured.read(self.shelf, source), Crossed.read(self.shelf, source)
            )
        region = evidence.region(window)
        needed = 2 * evidence.bytes + BYTES_PER_VOXEL * region.voxels(window)
        self._require(needed)
        with self.budget.reserved(needed, watch):
            labelled, convergence = Labelled.joined([]), np.empty((0, 2))
            if region.voxels(core):
                *arrays, convergence = evidence.label(region, cost_table(self.prior), watch)
                labelled = Labelled(*arrays).within(core)
                del arrays
            parts = labelled, *evidence_arrays(evidence)
            del evidence
            entry = shelve(self.shelf, record, parts, convergence=convergence.tolist())
            del parts, labelled
            _core.trim_memory()
        return entry

    def _require(self, needed: float) -> None:
        if needed <= (free := max(self.budget.working, 1)):
            return
        side = self.settings.tile_size * (free / needed) ** 0.5 // 64 * 64 - 64
        # Memory follows the area of the surfaces, but the margin around them shrinks more slowly.
        voxel_size = 1.1 * self.settings.voxel_size * (needed / free) ** (2 / 3)
        remedy = f"--tile-size {side:.0f}" if side >= 64 else f"a voxel size of {voxel_size:.2g} m"
        raise InputError(
            f"one tile needs about {Budget.total_for(needed) / 1e9:.2f} GB of memory, but "
            f"{self.budget.total / 1e9:.2f} GB are allowed or free; {remedy} should fit"
        )
