"""`streetform check`."""

import typer

from streetform.cli.options import Input, takes_input


@takes_input
def check(given: Input) -> None:
    """Say what a reconstruction would make of an input, and what to change."""
    from streetform.checking.check import check as check_frames

    result = check_frames(given.read(), **given.settings())
    typer.echo(result)
    if result.problems:
        raise typer.Exit(1)
