"""`streetform demo`."""

from functools import partial
from math import inf
from pathlib import Path
from typing import Annotated

from typer import Option, echo

_SCORES = {
    "precision": "mesh within 10 cm of the true surface",
    "recall": "true surface within 10 cm of the mesh",
    "f_score": "F-score",
    "ground_completed": "unseen ground completed",
    "input_accuracy": "labels right in the input",
    "accuracy": "labels right on the mesh",
    "miou": "mean IoU of the classes",
}


def demo(
    output: Annotated[Path, Option("--output", "-o", help="The folder to write.")] = Path("demo"),
    seed: Annotated[int, Option(min=0, help="Chooses the street and the noise.")] = 0,
) -> None:
    """Simulate a noisy drive through a street, reconstruct it, and score the result."""
    from streetform.cli.results import reconstruct_into
    from streetform.report.picture import draw_model
    from streetform.simulation.drive import simulate_drive
    from streetform.simulation.score import score_mesh

    drive = simulate_drive(seed=seed)
    _, mesh = reconstruct_into(output, drive, report=True, class_meshes=False)
    points, point_labels, _ = drive.labelled_points()
    draw_model(
        output / "picture.png",
        drive.classes,
        points=points,
        point_labels=point_labels,
        vertices=mesh.vertices,
        faces=mesh.faces,
        vertex_labels=mesh.labels,
        observed=mesh.observed,
        region=partial(drive.in_corridor, height=inf),
    )
    echo(f"Wrote {output / 'picture.png'}\n\nAgainst the simulated truth:")
    scores = score_mesh(drive, mesh.vertices, mesh.faces, mesh.labels)
    for key, meaning in _SCORES.items():
        echo(f"  {scores[key]:.3f}  {meaning}")
