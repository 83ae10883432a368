import pytest

from command_line import run
from long_drive import build, command, write_scans


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    return write_scans(tmp_path_factory.mktemp("scans"))


@pytest.fixture(scope="session")
def model(folder):
    return build(folder)


@pytest.fixture(scope="session")
def made(folder, tmp_path_factory):
    """The output of an undisturbed command."""
    run(*command(folder, output := tmp_path_factory.mktemp("made")))
    return output
