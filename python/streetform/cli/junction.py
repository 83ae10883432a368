"""`streetform junction`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option, echo

from streetform import defaults
from streetform.cli.options import LeftHandOption, ObserverOption, SeedOption, parse_observer
from streetform.errors import InputError


def junction(
    cases: Annotated[
        list[Path],
        Argument(
            metavar="CASE...", help="Folders with map.yaml, flow.csv or tracks.csv, or of them."
        ),
    ],
    output: Annotated[Path, Option("--output", "-o", help="The folder to write.")],
    observer: ObserverOption = None,
    left_hand: LeftHandOption = False,
    prior: Annotated[
        Path | None, Option(metavar="FILE", help="From `learn junction-prior`.")
    ] = None,
    seed: SeedOption = defaults.SEED,
    steps: Annotated[
        int, Option(metavar="N", help="Per chain. More make the probabilities more exact.")
    ] = defaults.JUNCTION_STEPS,
    report: Annotated[bool, Option(help="Write pictures and report.html.")] = True,
) -> None:
    """Infer the layout of road junctions from occupancy grids, flow and tracks."""
    from streetform.cli.bar import progress_bar
    from streetform.cli.junction_results import (
        LAYOUT,
        clear,
        require_replaceable,
        write_case_report,
        write_gallery_of,
    )
    from streetform.io.atomic import make_folder
    from streetform.io.cases import find_cases, read_case
    from streetform.junction.inference import infer_junction
    from streetform.junction.prior import JunctionPrior
    from streetform.junction.result import JunctionSettings
    from streetform.validation import validated

    settings = validated(
        JunctionSettings,
        observer=parse_observer(observer),
        left_hand=left_hand,
        seed=seed,
        steps=steps,
    )
    learned = JunctionPrior.built_in() if prior is None else JunctionPrior.load(prior)
    found, arm_counts, lines = find_cases(cases), {}, []
    make_folder(output)
    for name in found:
        require_replaceable(output / name)
    with progress_bar() as progress:
        for done, (name, path) in enumerate(found.items()):
            progress("junctions", done / len(found))
            try:
                evidence = read_case(path)
                result = infer_junction(evidence, prior=learned, **dict(settings))
            except InputError as error:
                lines.append((f"error: {name}: {error}", True))
                if (output / name / LAYOUT).exists():
                    lines.append((f"note: {output / name} still holds an earlier result", True))
                continue
            clear(output, name)
            result.save(output / name / LAYOUT)
            if report:
                write_case_report(output / name, evidence, result)
            arms = arm_counts[name] = len(result.layout.widths)
            chance, verdict = result.arm_count_probability[arms], result.diagnostics.verdict
            lines.append((f"{name}: {arms} arms, with probability {chance:.2f}. {verdict}", False))
            lines += [(f"note: {name}: {note}", True) for note in result.notes]
    for line, is_problem in lines:
        echo(line, err=is_problem)
    if report and len(found) > 1:
        write_gallery_of(output, found, arm_counts)
    if len(arm_counts) < len(found):
        raise Exit(1)
