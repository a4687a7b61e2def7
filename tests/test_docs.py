"""The manual's examples run, its links lead somewhere, and it lists the options as they are."""

import doctest
import re

import pytest

import regreport as rr
from regreport import analysis
from tests.examples import PAGES, run_python

TEXTS = {name: page.read_text(encoding="utf-8") for name, page in PAGES.items()}


@pytest.mark.parametrize("name", [name for name, text in TEXTS.items() if "```python" in text])
def test_examples_run(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run_python(PAGES[name])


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
