"""Options that several commands share."""

from typing import Annotated

from typer import Option

from streetform.errors import InputError

ObserverOption = Annotated[
    str | None,
    Option(metavar="X,Y,HEADING", help="The pose of a vehicle that approaches the junction."),
]
LeftHandOption = Annotated[bool, Option("--left-hand", help="Traffic keeps to the left.")]
SeedOption = Annotated[int, Option(min=0, metavar="N", help="Chooses the random numbers.")]


def parse_observer(text: str | None) -> tuple[float, float, float] | None:
    if text is None:
        return None
    try:
        x, y, heading = map(float, text.split(","))
    except ValueError:
        raise InputError(
            f"--observer takes X,Y,HEADING in metres and degrees, not {text!r}"
        ) from None
    return x, y, heading
