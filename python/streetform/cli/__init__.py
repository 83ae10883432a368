"""The `streetform` command. Each command imports what it needs, so that `--help` is quick."""

import gc
import os

import typer

from streetform.cli.check import check
from streetform.cli.classify import classify
from streetform.cli.demo import demo
from streetform.cli.export import export
from streetform.cli.junction import junction
from streetform.cli.learn_classifier import classifier
from streetform.cli.learn_junction import junction_prior
from streetform.cli.learn_surface import surface_prior
from streetform.cli.project import project
from streetform.cli.reconstruct import reconstruct
from streetform.errors import InputError

app = typer.Typer(
    help="Labelled 3D models from posed depth or LiDAR, and the layout of road junctions.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command()(demo)
app.command()(check)
app.command()(reconstruct)
app.command()(export)
app.command()(project)
app.command()(junction)
app.command()(classify)
learn = typer.Typer(
    help="Learn a prior or a classifier.", no_args_is_help=True, rich_markup_mode=None
)
learn.command()(surface_prior)
learn.command()(junction_prior)
learn.command()(classifier)
app.add_typer(learn, name="learn")


def main() -> None:
    # The matrices here are small, and idle BLAS threads would spin on the cores that do the work.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # A thread that waits spins for a millisecond by default, which is dear on a busy machine.
    os.environ.setdefault("GOMP_SPINCOUNT", "3000")
    # Imports make many objects and no garbage, and at the exit nothing needs collecting.
    gc.set_threshold(100_000)
    try:
        app(prog_name="streetform")
    except (InputError, OSError) as error:
        typer.echo(f"error: {error}", err=True)
        raise SystemExit(1) from error
    except MemoryError as error:
        typer.echo("error: out of memory; a larger --voxel-size needs less", err=True)
        raise SystemExit(1) from error
    finally:
        gc.freeze()
