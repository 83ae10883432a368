"""Ways to run the `streetform` command."""

import os
import subprocess
import sys

from typer.testing import CliRunner

from streetform.cli import app


def invoke(*arguments):
    """In this process. The result holds the exit code, the output and any exception."""
    return CliRunner().invoke(app, list(map(str, arguments)))


def run(*arguments):
    """In this process. Gives the output, and lets exceptions through."""
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).output


def streetform(*arguments, **variables):
    """In a process of its own, as a user runs it, with more environment `variables`."""
    command = [sys.executable, "-m", "streetform", *map(str, arguments)]
    return subprocess.run(
        command, capture_output=True, text=True, check=False, env=os.environ | variables
    )
