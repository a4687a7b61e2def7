"""Downloading and saving the report. Nothing is overwritten unasked."""

import io
import json
import threading
import zipfile
from pathlib import Path

import pytest
from pypdf import PdfReader

import regreport as rr
from regreport.notebook.app import output_tabs
from tests.notebook.clicks import (
    SHORT,
    box,
    control,
    downloaded,
    message,
    outcomes,
    predictors,
    saved,
    sent,
    started,
    visit,
    words,
)


def test_every_format_downloads():
    app = started(report=SHORT | {"title": "Loyalty"})
    tab, files = visit(app, "Report"), {}
    for _, suffix in tab.format.options:
        tab.format.value = suffix
        files[suffix] = downloaded(app, tab)
        assert sent(app)[-1].name == f"report{suffix}"
    assert b"<title>Loyalty" in files[".html"]
    assert "Loyalty" in PdfReader(io.BytesIO(files[".pdf"])).pages[0].extract_text()
    assert b"Loyalty" in zipfile.ZipFile(io.BytesIO(files[".pptx"])).read("ppt/slides/slide1.xml")
    assert b"Loyalty" in zipfile.ZipFile(io.BytesIO(files[".xlsx"])).read("xl/sharedStrings.xml")
    assert b"Loyalty" in zipfile.ZipFile(io.BytesIO(files[".docx"])).read("word/document.xml")
    assert json.loads(files[".json"])["title"] == "Loyalty"
    control(app, "title").widget.value = "Newer"
    assert "With earlier choices" in outcomes(app)


def test_a_pasted_path_is_saved_to_without_its_quotation_marks(tmp_path):
    app = started(report=SHORT)
    save_bar = visit(app, "Report").save_bar
    save_bar.name.value = f'"{tmp_path / "for them.json"}"'
    assert "Saved" in saved(app, save_bar)
    assert json.loads((tmp_path / "for them.json").read_bytes())["date"] == "2026-03-01"


def test_save_asks_before_it_replaces_and_never_replaces_the_data():
    rr.datasets.survey(100).to_excel("answers.xlsx", index=False)
    data = Path("answers.xlsx").read_bytes()
    Path("mine.json").write_text("mine")
    app = started("answers.xlsx", report=SHORT)
    save_bar = visit(app, "Report").save_bar
    save_bar.name.value = "mine.json"
    assert "exists" in saved(app, save_bar)
    assert Path("mine.json").read_text() == "mine"
    assert "Saved mine.json" in saved(app, save_bar, "replace")
    assert json.loads(Path("mine.json").read_bytes())["date"] == "2026-03-01"

    save_bar.name.value = "answers.xlsx"
    saved(app, save_bar)
    assert "is an input" in message(app)
    assert Path("answers.xlsx").read_bytes() == data
    save_bar.name.value = "nowhere/report"
    saved(app, save_bar)
    assert "no folder" in message(app)


@pytest.fixture
def held(monkeypatch):
    """An app whose files, which list their predictors, are made only once they are released."""
    release = threading.Event()

    def slow(state, path):
        release.wait(120)  # and heeds no Cancel
        return " ".join(state.spec.predictors).encode()

    monkeypatch.setattr(output_tabs, "_report", slow)
    app = started(report=SHORT)
    yield app, visit(app, "Report"), release
    release.set()


@pytest.mark.parametrize("button", ["save", "download"])
def test_a_job_outlasts_other_clicks_and_says_which_choices_it_holds(held, button):
    app, tab, release = held
    getattr(tab.save_bar, button).click()
    (job,) = app.jobs.listed
    assert "With the present choices: recommend on 4 predictors" in words(job.text.value)
    tab.format.value = ".html"
    app.tab.value = "Code"
    box(predictors(app), "plan_choice").value = False
    app.status.cancel.click()
    assert job.running and job.cancel in job.widget.children
    release.set()
    assert "With earlier choices, not those on the screen: recommend on 4" in outcomes(app)
    content = Path("report.pdf").read_bytes() if button == "save" else sent(app)[0].content
    assert b"plan_choice" in content
    job.cancel.click()  # too late, which must not hide that the file was made
    assert "Cancelled" not in outcomes(app) and "report.pdf" in outcomes(app)


@pytest.mark.parametrize("button", ["save", "download"])
def test_nothing_arrives_after_cancel(held, button):
    app, tab, release = held
    getattr(tab.save_bar, button).click()
    box(predictors(app), "plan_choice").value = False
    app.jobs.listed[0].cancel.click()
    release.set()
    assert outcomes(app).startswith("Cancelled. report.pdf was not")
    assert not Path("report.pdf").exists() and not sent(app)
