"""Meshing

Marching cubes gets the model's labels as a dense field of free and solid, with or without a mask of
the region, whichever is faster. It has one thread, and gives no labels or confidence.
"""

from copy import copy
from pathlib import Path

import numpy as np

import streetform as sf
from timing import inputs
from timing.bench import Bench, fastest
from timing.job import Figures, timed
from timing.streets import reconstructed


def mesh(out: str) -> Figures:
    in_memory = copy(sf.load(Path(out, "model.zarr")))
    found, cost = timed(in_memory.mesh)
    return cost | {"triangles": len(found.faces)}


def cubes(out: str, masked: bool) -> Figures:
    from skimage.measure import marching_cubes

    labels, _ = sf.load(Path(out, "model.zarr")).to_array()
    field, mask = (labels >= 0).astype(np.float32), labels != sf.OUTSIDE if masked else None
    del labels
    found, cost = timed(lambda: marching_cubes(field, 0.5, mask=mask))
    return cost | {"triangles": len(found[1]), "masked": masked}


def rows(bench: Bench) -> None:
    real = [inputs.street(bench, "00")] if bench.shared else []
    for given in [inputs.drive(bench, inputs.SHORT), *real]:
        out = reconstructed(bench, given).out
        ours, *peers = bench.in_turns(
            ("`model.mesh`", given.name, bench.later(mesh, out)),
            *(("Marching cubes", given.name, bench.later(cubes, out, m)) for m in (True, False)),
        )
        peer = fastest(*peers)
        bench.faster("Meshing", given.name, ours, "scikit-image", peer, 5)
