"""Finding and running the examples of a manual."""

import re
from pathlib import Path

import regreport as rr

ROOT = Path(__file__).parents[1]
PAGES = {page.name: page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}


def blocks(page):
    """Each fenced block, as its language and its text."""
    text = page.read_text(encoding="utf-8")
    return re.findall(r"^```(\w*)\n(.*?)^```", text, re.DOTALL | re.MULTILINE)


def examples(page, language):
    return [text for own, text in blocks(page) if own == language]


def run_python(page):
    """Run a page's Python as one script, in the working folder."""
    rr.datasets.survey().to_csv("survey.csv", index=False)
    script = "\n".join(examples(page, "python"))
    assert script
    exec(compile(script, page.name, "exec"), {"__name__": "__main__"})
