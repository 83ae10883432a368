"""A model's arrays in one piece, and comparisons of models."""

import numpy as np

from streetform.volume.arrays import Crossed, Labelled, Measured


def arrays_of(model):
    """The labels, measurements and crossings of all tiles' cores."""
    volume = model.volume
    return tuple(
        kind.joined(
            kind.read(volume.shelf, entry.record).within(volume.tiling.core(tile))
            for tile, entry in volume.entries.items()
        )
        for kind in (Labelled, Measured, Crossed)
    )


def assert_same(a, b):
    assert (a.settings, a.classes, a.summary) == (b.settings, b.classes, b.summary)
    assert a.prior.all_pairs() == b.prior.all_pairs()
    for one, other in zip(*((*arrays_of(m), m.motion, m.mesh()) for m in (a, b)), strict=True):
        for name, value in vars(one).items():
            assert np.array_equal(value, vars(other)[name]), name
    assert np.array_equal(a.frame_marks, b.frame_marks)
    assert np.array_equal(a.convergence, b.convergence)


def agreement(a, b, *, observed=True):
    """The share of the observed voxels of `a`, or of the others, that `b` labels alike."""
    labelled = arrays_of(a)[0]
    brick, *offset = np.nonzero(labelled.observed.reshape(-1, 4, 4, 4) == observed)
    centres = a.settings.from_voxels(4 * labelled.bricks[brick] + np.column_stack(offset) + 0.5)
    return np.mean(a.query(centres).labels == b.query(centres).labels)


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}
