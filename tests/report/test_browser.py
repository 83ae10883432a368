import base64
import io
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from scipy.ndimage import binary_fill_holes

from streetform.report.junction_page import write_junction_report
from streetform.report.page import write_report

NO_WEBGL = """const get = HTMLCanvasElement.prototype.getContext;
HTMLCanvasElement.prototype.getContext = function (kind) {
  return kind === "2d" ? get.call(this, kind) : null;
};"""
NAMES = ("</script><script>document.title = 'ran'</script>", "\"'><img src=x> &amp; <!--")


@pytest.fixture
def show(visit, tmp_path):
    def open_report(model, before=""):
        write_report(tmp_path / "report.html", model, model.mesh())
        page = visit(tmp_path / "report.html", before)
        page.wait_for_selector(f"#surface[data-drawn={'plain' if before else 'webgl'}]")
        return page

    return open_report


def pixels(page):
    address = page.evaluate(
        """async () => {
          await new Promise(requestAnimationFrame);
          return document.getElementById("surface").toDataURL();
        }"""
    )
    return np.asarray(Image.open(io.BytesIO(base64.b64decode(address.split(",")[1]))), int)


def floor_and_wall(page):
    red, _, blue, _ = pixels(page).transpose(2, 0, 1)
    return red > blue + 30, blue > red + 30


@pytest.mark.parametrize("before", ["", NO_WEBGL], ids=["webgl", "plain"])
def test_the_legend_hides_what_it_names(show, yard, before):
    page = show(yard, before)
    floor, wall = floor_and_wall(page)
    assert floor.mean() > 0.1
    assert wall.mean() > 0.002
    drawn = pixels(page)[..., 3] > 0
    assert binary_fill_holes(drawn).sum() < 1.002 * drawn.sum()
    page.get_by_label("floor").uncheck()
    floor, wall = floor_and_wall(page)
    assert wall.any()
    assert not floor.any()
    page.get_by_label("floor").check()
    assert pixels(page)[..., 1].max() > 40  # Only pale surface has any green.
    page.get_by_label("Inferred").uncheck()
    assert pixels(page)[..., 1].max() == 0
    page.get_by_label("Observed").uncheck()
    assert not pixels(page).any()


def test_each_gesture_moves_the_view_and_reset_restores_it(show, yard):
    page = show(yard)
    first = last = pixels(page)
    stage = page.locator("#overlay")

    def drag(button):
        stage.hover(position={"x": 200, "y": 200})
        page.mouse.down(button=button)
        stage.hover(position={"x": 230, "y": 210})
        page.mouse.up(button=button)

    for gesture in (
        stage.dblclick,
        lambda: drag("left"),
        lambda: drag("right"),
        lambda: page.mouse.wheel(0, 200),
        lambda: page.keyboard.press("ArrowLeft"),
        page.get_by_text("From above").click,
    ):
        gesture()
        now = pixels(page)
        assert (now != last).mean() > 0.005
        last = now
    page.get_by_text("Reset").click()
    assert (pixels(page) == first).all()
    page.get_by_label("Height").fill("0")
    assert pixels(page).any(axis=2).mean() < 0.01


def test_neither_a_utm_offset_nor_another_up_changes_the_view(show, yard, reconstruct_yard):
    move = np.array([[1, 0, 0, 456_000], [0, 0, -1, 0], [0, 1, 0, 5_430_000], [0, 0, 0, 1.0]])
    near, far = (pixels(show(model)) for model in (yard, reconstruct_yard(move)))
    assert (np.abs(near - far).max(axis=2) > 30).mean() < 0.01


def test_names_stay_text_and_fit_a_narrow_window(show, reconstruct_yard):
    model = reconstruct_yard(names=NAMES)
    page = show(replace(model, settings=model.settings.model_copy(update={"crs": "<u>crs"})))
    assert set(page.locator(".classes span").all_inner_texts()) == set(NAMES)
    assert page.get_by_text("<u>crs").count() == 1
    assert page.title() == "streetform model"
    page.set_viewport_size({"width": 360, "height": 640})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_a_junctions_page(visit, tee, tmp_path):
    write_junction_report(tmp_path / "report.html", NAMES[0], Image.new("RGB", (8, 8)), tee)
    page = visit(tmp_path / "report.html")
    text = page.inner_text("body")
    assert page.title() == f"Junction {NAMES[0]}"
    assert tee.diagnostics.verdict in text
    assert tee.notes[0] in text
    assert all(f"{chance:.1%}" in text for chance in tee.arm_count_probability.values())
    assert page.locator("polyline").count() == sum(map(len, tee.arrays.values()))
    assert page.evaluate("document.images[0].naturalWidth") == 8
