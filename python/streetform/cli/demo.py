"""`streetform demo`."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option, echo

from streetform.cli.options import OutputFolderOption

if TYPE_CHECKING:
    from streetform.simulation.layout_score import LayoutScore

_LENGTH, _BEAMS = 48.0, 64
_MESH_SCORES = {
    "precision": "mesh within 10 cm of the true surface",
    "recall": "true surface within 10 cm of the mesh",
    "f_score": "F-score",
    "ground_completed": "unseen ground completed",
    "input_accuracy": "labels right in the input",
    "accuracy": "labels right on the mesh",
    "miou": "mean IoU of the classes",
}


def demo(
    output: OutputFolderOption = Path("demo"),
    seed: Annotated[int, Option(min=0, help="Chooses the streets and the noise.")] = 0,
) -> None:
    """Simulate a noisy drive through a junction, infer its model and layout, and score both."""
    from streetform.cli.junction_files import LAYOUT
    from streetform.cli.results import reconstruct_into
    from streetform.mesh import Mesh
    from streetform.pipeline import find_junctions
    from streetform.report.picture import along_arms, draw_model
    from streetform.simulation.drive import simulate_drive
    from streetform.simulation.layout_score import score_layout
    from streetform.simulation.score import score_mesh

    drive = simulate_drive(_LENGTH, seed, route="straight", beams=_BEAMS)
    (truth,) = drive.junctions
    model, chunks = reconstruct_into(output, drive, report=True)
    mesh = Mesh.joined(chunks) if chunks else model.mesh()
    found = find_junctions(model)
    junction = found[0] if found else None
    if junction is None:
        (output / LAYOUT).unlink(missing_ok=True)
    else:
        junction.save(output / LAYOUT)
        echo(f"Wrote {output / LAYOUT}")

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
        region=partial(along_arms, truth),
        junction=junction,
    )
    echo(f"Wrote {output / 'picture.png'}\n\nThe model against the simulated truth:")
    scores = score_mesh(drive, mesh.vertices, mesh.faces, mesh.labels)
    for key, meaning in _MESH_SCORES.items():
        echo(f"  {scores[key]:.3f}  {meaning}")
    echo(f"\nThe layout against the simulated truth:\n  {len(found):5}  junction found, of 1")
    if junction is not None:
        _print_layout_score(score_layout(junction.layout, truth))


def _print_layout_score(score: LayoutScore) -> None:
    echo(f"  {score.arms:5}  arms, of {score.true_arms}")
    echo(f"  {score.center_error:5.1f}  m from the true centre")
    echo(f"  {score.heading_error:5.1f}  degrees of mean heading error")
    echo(f"  {score.width_error:5.1f}  m of mean width error")
    echo(f"  {score.turns_found:5}  driven turns found, of {score.true_turns}")
    echo(f"  {score.false_turns:5}  turns found that nobody drove")
