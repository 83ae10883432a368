import re
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from scenes import FLOOR_HEIGHT
from streetform.report.charts import line_chart
from streetform.report.page import write_report
from streetform.report.slices import FREE_COLORS, choose_slices
from streetform.report.view import MeshView
from streetform.summary import Summary
from volumes import arrays_of


def test_slices_show_what_is_where_they_say(reconstruct_yard):
    move = np.array([[1, 0, 0, 0], [0, 0, -1, 0], [0, 1, 0, 0], [0, 0, 0, 1.0]])
    model = reconstruct_yard(move)
    view = MeshView(model.settings, model.classes)
    view.add(model.mesh())
    floor, wall, free = [], [], []
    for _, image, (start, right, _, down) in choose_slices(model, view.simplified()):
        colors = np.asarray(image.convert("RGB"))
        v, u = np.indices(colors.shape[:2])[..., None] + 0.5
        places = start + u / image.width * (right - start) + v / image.height * (down - start)
        for found, color in ((floor, (255, 0, 0)), (wall, (0, 0, 255)), (free, FREE_COLORS[1])):
            found.extend(places[(colors == color).all(axis=2)])
    assert np.abs(np.array(floor)[:, 2] - FLOOR_HEIGHT).max() < 0.6
    assert np.abs(np.array(wall)[:, 0] - 4.06).max() < 0.6
    assert np.array(free)[:, 2].min() > -0.25


def test_the_page_says_what_was_skipped_and_simplified(yard, tmp_path):
    model = replace(yard, summary=Summary(skipped_frames=3, used=3000, invalid=1000))
    mesh, path = model.mesh(), tmp_path / "report.html"
    write_report(path, model, mesh)
    assert f"shows all {len(mesh.faces):,} triangles" in path.read_text("utf-8")
    view = MeshView(model.settings, model.classes, budget=1000)
    view.add(mesh)
    write_report(path, model, view)
    page = path.read_text("utf-8")
    assert "Only this view is simplified" in page
    assert "3 frames were skipped, because their poses are not finite" in page
    assert "<td>1,000</td><td>25.0%</td>" in page
    assert "<polyline" in page


def test_a_model_with_no_surface_and_no_curve_has_a_page(yard, tmp_path):
    model = replace(yard, volume=yard.volume.cut(yard.volume.tiling, *arrays_of(yard)))
    assert not len(model.convergence)
    write_report(tmp_path / "report.html", model, MeshView(model.settings, model.classes))
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "no surface to show" in page
    assert "no record" in page


def test_the_page_needs_no_slow_import():
    code = "import sys, streetform.report.page; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "streetform.report.page" in modules
    assert not {"matplotlib", "scipy", "trimesh"} & set(modules)


@pytest.mark.parametrize(
    "values", [[3, 4, 3], [0.0, 0, 0], [-2e9, -1e9, 5], [5_430_000.1, 5_430_000.32, 5_430_000.2]]
)
def test_a_charts_line_reads_true_against_its_axis(values):
    chart = line_chart([0, 1, 2], values, title="", x_name="")
    ticks = re.findall(r'y1="([\d.]+)"[^>]*></line><text[^>]*>([^<]+)', chart)
    places, numbers = np.array([(y, text.replace(",", "")) for y, text in ticks], float)[::-1].T
    heights = [float(y) for y in re.findall(r",([\d.]+)", re.search('points="(.*?)"', chart)[1])]
    read = np.interp(heights, places, numbers)
    assert np.abs(read - values).max() < 0.01 * np.ptp(numbers)
