"""The README and the docs: their snippets run, their links resolve, and the API is complete."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest
from matplotlib import pyplot
from typer.main import get_command
from typer.testing import CliRunner

import streetform as sf
from painted import train_briefly
from streetform.cli import app
from streetform.io.options import ReadOptions

ROOT = Path(__file__).resolve().parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
BLOCK = re.compile(r"^( *)```(\w*)\n(.*?)^\1```$", re.MULTILINE | re.DOTALL)


def snippets(text):
    """The line, language and source of each Python block and each `streetform` command."""
    for block in BLOCK.finditer(text):
        indent, language, source = block.groups()
        source = re.sub(f"(?m)^{indent}", "", source)
        line = text.count("\n", 0, block.start(3))
        if language == "python":
            yield line, language, source
        elif language == "sh":
            for command in re.findall(r"(?m)^streetform (.*)", source.replace("\\\n", " ")):
                yield line, language, command


def run(page, names):
    """Commands are split by a real shell, and run in this process to save their start-up."""
    for line, language, source in snippets(page.read_text("utf-8")):
        if language == "python":
            exec(compile("\n" * line + source, page, "exec"), names)
            continue
        words = subprocess.check_output(["bash", "-c", f"printf '%s\\n' {source}"], text=True)
        result = CliRunner().invoke(app, words.splitlines(), catch_exceptions=False)
        assert result.exit_code == 0, f"{page.name}: streetform {source}\n{result.output}"


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    for package in ("cv2", "laspy", "lightgbm", "osmium", "pyproj"):
        pytest.importorskip(package, reason="the snippets need the extras")
    import doc_inputs

    folder = tmp_path_factory.mktemp("inputs")
    doc_inputs.write_files(folder / "here")
    return folder, doc_inputs.variables()


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if any(snippets(page.read_text("utf-8")))],
    ids=lambda page: page.name,
)
def test_snippets_run(page, inputs, tmp_path, monkeypatch):
    folder, names = inputs
    shutil.copytree(folder, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path / "here")
    train_briefly(monkeypatch)
    run(page, dict(names))
    pyplot.close("all")


@pytest.mark.parametrize(
    ("block", "error"),
    [
        ("```python\nimport streetform as sf\nsf.rebuild()\n```", AttributeError),
        ("- Item\n  ```sh\n  ls\n  streetform demo \\\n    --absent\n  ```", AssertionError),
    ],
)
def test_a_wrong_snippet_fails(tmp_path, block, error):
    (tmp_path / "page.md").write_text(f"# Title\n\n{block}\n")
    with pytest.raises(error, match=r"rebuild|No such option"):
        run(tmp_path / "page.md", {})


def prose(page):
    return BLOCK.sub("", page.read_text("utf-8"))


def anchors(page):
    """As GitHub makes them."""
    titles = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def links(page):
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", prose(page)):
        name, _, anchor = link.partition("#")
        yield link, (page.parent / name).resolve() if name else page, anchor


def broken_links(page):
    return [
        link
        for link, target, anchor in links(page)
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]


def test_links_resolve(tmp_path):
    assert [(page.name, link) for page in PAGES for link in broken_links(page)] == []
    (tmp_path / "a.md").write_text("# A `b.c`\n[1](#a-bc) [2](a.md#b) [3](b.md)")
    assert broken_links(tmp_path / "a.md") == ["a.md#b", "b.md"]


def test_the_readme_links_every_page():
    assert set(ROOT.glob("docs/*.md")) <= {target for _, target, _ in links(ROOT / "README.md")}


def commands(group, prefix=""):
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, f"{name} ")
        else:
            yield prefix + name, command


def test_the_api_page_lists_every_name_and_command():
    text = prose(ROOT / "docs/api.md")
    assert [name for name in sf.__all__ if not re.search(rf"`(sf\.)?{name}\b", text)] == []
    assert [name for name, _ in commands(get_command(app)) if f"| `{name} " not in text] == []


def test_every_flag_is_documented():
    def lacking(flags, text):
        return [flag for flag in flags if not re.search(rf"--(no-)?{flag}\b(?!-)", text)]

    flags = {
        flag[2:]
        for _, command in commands(get_command(app))
        for parameter in command.params
        for flag in parameter.opts
        if flag.startswith("--") and "-o" not in parameter.opts
    }
    assert lacking(flags, "".join(map(prose, PAGES))) == []
    read = [name.replace("_", "-") for name in ReadOptions.model_fields]
    assert lacking(read, prose(ROOT / "docs/inputs.md")) == []
