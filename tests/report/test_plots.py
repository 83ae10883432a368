import io

import numpy as np
import pytest
from matplotlib import pyplot
from matplotlib.figure import Figure

import streetform as sf


@pytest.fixture
def ax():
    axes = Figure().add_subplot()
    yield axes
    axes.figure.savefig(io.BytesIO(), dpi=30)


def legend(ax):
    return {text.get_text() for text in ax.get_legend().get_texts()}


def test_a_model_makes_its_own_figure_and_keeps_names_as_text(reconstruct_yard):
    names = ("_floor", r"$\wall$")
    ax = reconstruct_yard(names=names).plot()
    assert ax.figure is pyplot.gcf()
    ax.figure.savefig(io.BytesIO(), dpi=30)
    pyplot.close()
    assert legend(ax) == set(names)


def test_a_mesh_shows_each_class(yard, ax):
    assert yard.mesh().plot(ax) is ax
    red, _, blue = np.asarray(ax.images[0].get_array(), int).transpose(2, 0, 1)
    assert (red > blue + 30).mean() > 0.2
    assert (blue > red + 30).mean() > 0.01
    assert legend(ax) == {"floor", "wall"}


def test_a_solution_shows_its_labels_and_curve(yard, ax):
    unary = np.ones((6, 4, 8, 3))
    unary[:, :, :3, 2] = unary[:, :, 3:, 0] = -9
    solution = sf.solve(unary, yard.prior)
    cut, curve = solution.plot(ax).child_axes
    assert np.array_equal(cut.images[0].get_array() > 0, np.indices((8, 6))[0] < 3)
    assert legend(cut) == {"0", "2"}
    assert np.array_equal(curve.lines[0].get_xydata(), solution.convergence)


def test_a_junction_shows_each_driven_lane(tee, ax):
    assert tee.plot(ax) is ax
    assert len(ax.lines) == len(tee.layout.driven) > 0
    assert np.array_equal(ax.lines[0].get_xydata(), tee.lanes[min(tee.layout.driven)])
    assert ax.get_title().startswith("3 arms")
