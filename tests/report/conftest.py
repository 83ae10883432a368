import shutil
from dataclasses import replace

import numpy as np
import pytest

import streetform as sf
from scenes import depth_frames

FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
    "--enable-unsafe-swiftshader",
]


@pytest.fixture(scope="session")
def reconstruct_yard():
    """A red floor and a blue wall, moved by a 4 x 4 matrix."""

    def reconstruct(move=np.eye(4), names=("floor", "wall")):  # noqa: B008
        floor = {"name": names[0], "ids": [1], "kind": "ground", "color": "#ff0000"}
        wall = {"name": names[1], "ids": [2], "kind": "structure", "color": "#0000ff"}
        classes = sf.ClassSet(classes=[wall, floor], sky=[0])
        frames = depth_frames(move=move)[::2]
        return sf.reconstruct(frames, classes=classes, voxel_size=0.25, up=move[:3, 2])

    return reconstruct


@pytest.fixture(scope="session")
def yard(reconstruct_yard):
    return reconstruct_yard()


@pytest.fixture(scope="session")
def tee():
    along = np.linspace(-40, 40, 40)
    east = np.column_stack([along, np.full(40, -2.0)])
    north = np.column_stack([np.full(20, 2.0), along[20:]])
    tracks = [east, -east, np.vstack([east[:20], north])]
    return replace(sf.infer_junction(tracks=tracks, steps=1000), notes=["<i>odd</i> & 'so'"])


@pytest.fixture(scope="module")
def browser():
    api = pytest.importorskip("playwright.sync_api", reason="browser tests need playwright")
    if not (path := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("browser tests need chromium on the PATH")
    with api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=FLAGS)


@pytest.fixture
def visit(browser):
    """Opens a file. The test fails if the page logs an error or asks for anything else."""
    context = browser.new_context(viewport={"width": 900, "height": 600}, offline=True)
    faults = []

    def open_page(path, before=""):
        page = context.new_page()
        page.on("console", lambda line: line.type == "error" and faults.append(line.text))
        page.on("pageerror", faults.append)
        allowed = (path.as_uri(), "data:")
        page.on("request", lambda asked: asked.url.startswith(allowed) or faults.append(asked.url))
        page.add_init_script(before)
        page.goto(path.as_uri())
        return page

    yield open_page
    context.close()
    assert not faults
