"""Using a model"""

from pathlib import Path

import numpy as np

import streetform as sf
from streetform.io.meshes import FORMATS
from timing import inputs
from timing.bench import Bench
from timing.job import OUT, Figures, new_folder, timed
from timing.streets import reconstructed

QUERIES = 1_000_000


def _written(write, name: str) -> Figures:
    def work() -> Path:
        write((folder := new_folder()) / name)
        return folder

    folder, cost = timed(work)
    return cost | {"MB": sum(f.stat().st_size for f in folder.rglob("*") if f.is_file()) / 1e6}


def load(path: str) -> Figures:
    """Tiles are read when they are needed, so this reads them all."""
    return timed(lambda: sum(1 for _ in sf.load(path).volume.each()))[1]


def save(path: str) -> Figures:
    return _written(sf.load(path).save, "model.zarr")


def query(path: str) -> Figures:
    model = sf.load(path)
    points = np.random.default_rng(0).choice(model.mesh().vertices, QUERIES)
    return timed(lambda: model.query(points))[1] | {"points": QUERIES}


def export(path: str, suffix: str) -> Figures:
    mesh = sf.load(path).mesh()
    return _written(mesh.save, f"mesh.{suffix}") | {"triangles": len(mesh.faces)}


def report(path: str) -> Figures:
    from streetform.report.page import write_report

    model = sf.load(path)
    mesh = model.mesh()
    return _written(lambda file: write_report(file, model, mesh), "report.html")


def project(path: str, truth: dict) -> Figures:
    model, drive = sf.load(path), sf.simulate_drive(**truth)
    scans, (_, given, ids) = list(drive), drive.labelled_points()
    cleaned, cost = timed(lambda: [sf.project_labels(model, scan) for scan in scans])
    static = ~np.isin(ids, model.classes.moving)
    right = {"right before": given == ids, "after": np.concatenate(cleaned) == ids}
    return cost | {"frames": len(scans)} | {key: same[static].mean() for key, same in right.items()}


def junctions(path: str, truth: dict) -> Figures:
    from drive_junctions import pair

    model, truths = sf.load(path), sf.simulate_drive(**truth).junctions
    found, cost = timed(lambda: sf.find_junctions(model))
    paired = len(list(pair([junction.layout for junction in found], truths)))
    return cost | {"found": paired, "of": len(truths), "invented": len(found) - paired}


def surface_prior(path: str) -> Figures:
    return timed(lambda: sf.learn_surface_prior(path))[1]


def rows(bench: Bench) -> None:
    for length in bench.sizes(inputs.SHORT, inputs.LONG):
        name, folder, _ = given = inputs.drive(bench, length)
        model = Path(reconstructed(bench, given).out, "model.zarr")
        truth = inputs.simulated(length, 32)
        bench.time("`sf.load`", name, load, model)
        bench.time("`model.save`", name, save, model)
        bench.time("`model.query`", name, query, model)
        for suffix in FORMATS if length == inputs.SHORT else ["ply"]:
            needs = "laspy" if suffix in ("las", "laz") else None
            bench.time(f"`mesh.save`, {suffix}", name, export, model, suffix, needs=needs)
        bench.command("export", f"{name}, glb", model, "-o", f"{OUT}/mesh.glb")
        bench.time("`report.html`", name, report, model)
        bench.time("`sf.project_labels`", name, project, model, truth)
        bench.command("project", name, model, folder, "-o", OUT)
        bench.time("`sf.find_junctions`", name, junctions, model, truth)
        bench.command("junction", name, model, "-o", OUT)
        if length == inputs.SHORT:
            bench.time("`sf.learn_surface_prior`", name, surface_prior, model)
            bench.command("learn surface-prior", name, model, "-o", f"{OUT}/prior.toml")
    if bench.shared:
        cities = bench.shared / "data" / "cityjson"
        bench.command("learn surface-prior", "city models", cities, "-o", f"{OUT}/prior.toml")
