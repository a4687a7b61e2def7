"""The manual's examples run, its links lead somewhere, and it lists the options as they are."""

import doctest
import re
import shlex
from itertools import pairwise
from pathlib import Path

import pytest

import regreport as rr
from regreport import analysis
from regreport.cli import run
from tests.examples import PAGES, blocks, run_python

TEXTS = {name: page.read_text(encoding="utf-8") for name, page in PAGES.items()}
TUTORIALS = [name for name in PAGES if name.startswith("tutorial-")]


@pytest.mark.parametrize(
    "name", [name for name, text in TEXTS.items() if "```python" in text and name not in TUTORIALS]
)
def test_examples_run(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run_python(PAGES[name])


@pytest.mark.parametrize("name", TUTORIALS)
def test_a_tutorial_prints_what_it_shows(name, tmp_path, monkeypatch, capsys):
    """A text block is the output of the block before it, where … stands for anything."""
    monkeypatch.chdir(tmp_path)
    variables = {}
    for (language, code), following in pairwise([*blocks(PAGES[name]), ("", "")]):
        shown = following[1] if following[0] == "text" else ""
        if language == "python":
            exec(code, variables)
        elif language == "toml":
            Path(re.search(r"Save this as `(.+?)`", TEXTS[name])[1]).write_text(code)
        elif language == "sh":
            failed = run(shlex.split(code.replace("\\\n", ""))[1:]) != 0
            assert failed == shown.startswith("Error")
        printed = " ".join("".join(capsys.readouterr()).split())
        for part in re.split("[…\n]", shown):
            assert " ".join(part.split()) in printed


def test_docstring_examples_run():
    outcome = doctest.testmod(analysis)
    assert outcome.attempted
    assert not outcome.failed


@pytest.mark.parametrize("name", PAGES)
def test_links_lead_somewhere(name):
    for file, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", TEXTS[name]):
        target = PAGES[name].parent / file if file else PAGES[name]
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_the_readme_lists_every_page():
    assert [name for name in PAGES if f"docs/{name}" not in TEXTS["README.md"]] == ["README.md"]


def test_every_option_is_listed_with_its_help():
    listed = dict(re.findall(r"^\| `(\w+)` \|.*\| (.*) \|$", TEXTS["options.md"], re.MULTILINE))
    fields = rr.Spec.model_fields | rr.ReportSpec.model_fields
    helps = {name: field.description for name, field in fields.items() if name != "report"}
    assert {name: text.replace("`", "") for name, text in listed.items()} == {
        name: text.replace("`", "") for name, text in helps.items()
    }
