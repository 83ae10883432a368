"""Labelling problems, as folders that hold unary.npy and, where it is known, truth.npy."""

import json
import runpy
from pathlib import Path

import numpy as np

import problems
import streetform as sf

KINDS = ("ground", "structure", "vegetation", "object")
POTTS_COST = 0.5
BAND = 2  # voxels on each side of a surface


def _solids(scene: str, places: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """0 for free space, or 1 + the index of a kind. Places run from 0 to 1 along each axis."""
    x, y, z = places
    kinds = np.zeros(x.shape, np.uint8)
    for a, b, height in rng.uniform((0.05, 0.25, 0.4), (0.95, 0.75, 0.8), (40, 3))[
        : {"street": 6, "thin": 40, "empty": 1}[scene]
    ]:
        if scene == "thin":
            kinds[(np.hypot(x - a, y - b) < 0.008) & (z < height)] = 4
            continue
        kinds[np.hypot(np.hypot(x - a, y - b), (z - height) / 3) < 0.06] = 3
        kinds[(abs(x - a) < 0.06) & (abs(1 - y - b) < 0.03) & (z < 0.3)] = 4
        if scene == "street":
            kinds[(abs(x - a) < 0.12) & (abs(y + 0.05 * x - round(b)) < 0.2) & (z < height)] = 2
    if scene != "empty":
        kinds[z < 0.1 + 0.06 * x] = 1
    return kinds


def _scene(scene: str, seed: int, shape: list[int], count: int) -> tuple[np.ndarray, np.ndarray]:
    """Seen in a noisy band at the surface, of which a tenth is unseen and a fifth mislabelled."""
    from scipy.ndimage import binary_dilation

    rng = np.random.default_rng(seed)
    places = (np.indices(shape, np.float32).T + np.float32(0.5)) / np.float32(shape)
    kinds = _solids(scene, places.T, rng)
    cells = tuple((places * (16, 16, 6)).astype(np.uint8).T)
    hidden, wrong, other = rng.random((3, 16, 16, 6))
    variant = rng.integers(0, 64, (4, 4))[cells[0] // 4, cells[1] // 4]
    truth = kinds.copy()
    for kind in range(1, len(KINDS) + 1):
        labels = np.arange(kind, count, len(KINDS)) if kind < count else np.array([1])
        truth[kinds == kind] = labels[variant[kinds == kind] % len(labels)]

    solid, seen = kinds > 0, (hidden > 0.1)[cells]
    behind = solid & binary_dilation(~solid, iterations=BAND) & seen
    before = ~solid & binary_dilation(solid, iterations=BAND) & seen
    unary = np.zeros((*shape, count), np.float32)
    unary[~solid & seen, 1:] = 0.1
    unary[before, 1:] = rng.normal(1, 0.5, (before.sum(), 1))
    told = np.where((wrong < 0.2)[cells], 1 + (other * (count - 1)).astype(int)[cells], truth)
    mismatch = np.arange(1, count) != told[behind][:, None]
    unary[behind, 1:] = rng.normal(-1.5, 0.5, (behind.sum(), 1)) + 0.5 * mismatch
    return unary, truth


def write(folder: str, scene: str, seed: int, shape: list[int], count: int) -> None:
    """`scene` is "street", "thin", "empty" or "blobs", and `count` includes free space."""
    if scene == "blobs":
        unary, truth = problems.blobs(seed, tuple(shape), count)
    else:
        unary, truth = _scene(scene, seed, shape, count)
    np.save(Path(folder, "unary.npy"), unary)
    np.save(Path(folder, "truth.npy"), truth)
    Path(folder, "prior.json").write_text(json.dumps({"potts": scene == "blobs"}))


def write_case(folder: str, shared: str, name: str, factor: int) -> None:
    """A fixed problem with each voxel cut into factor³. Costs keep their ratio to areas."""
    case = Path(shared, "data", "solver", name)
    unary = np.load(case.with_suffix(".npz"))["unary"].astype(np.float32) / factor
    np.save(Path(folder, "unary.npy"), unary.repeat(factor, 0).repeat(factor, 1).repeat(factor, 2))
    facts = json.loads(case.with_suffix(".json").read_text())
    judge = str(Path(shared, "judge", "solver.py"))
    Path(folder, "prior.json").write_text(json.dumps(facts | {"judge": judge}))


def read(folder: str) -> tuple[np.ndarray, sf.SurfacePrior]:
    unary = np.load(Path(folder, "unary.npy"))
    facts, count = json.loads(Path(folder, "prior.json").read_text()), unary.shape[3]
    if "judge" in facts:
        pairs = {(row[0], row[1]): tuple(row[2:]) for row in facts["pairs"]}
        return unary, runpy.run_path(facts["judge"])["product_prior"](facts["labels"], pairs)
    if facts["potts"]:
        return unary, problems.potts(count, POTTS_COST)
    classes = [
        {"name": f"class {id_}", "ids": [id_], "kind": KINDS[(id_ - 1) % len(KINDS)]}
        for id_ in range(1, count)
    ]
    return unary, sf.ClassSet(classes=classes).prior()


def accuracy(folder: str, labels: np.ndarray) -> dict[str, float]:
    if not (file := Path(folder, "truth.npy")).exists():
        return {}
    truth = np.load(file)
    right = labels == truth
    return {
        "% wrong": 100 * (1 - right.mean()),
        "% of solids wrong": 100 * (1 - right[truth > 0].mean()),
    }


def described(scene: str, seed: int, shape: tuple[int, ...], count: int) -> str:
    return f"{scene}, seed {seed}, {'x'.join(map(str, shape))}, {count} labels"
