"""Downloading and saving the report. Nothing is overwritten unasked."""

import io
import json
import threading
import zipfile
from pathlib import Path

from pypdf import PdfReader

import regreport as rr
from regreport.progress import checkpoint
from tests.notebook.clicks import (
    SHORT,
    control,
    downloaded,
    in_sight,
    message,
    saved,
    settled,
    started,
    visit,
)


def test_every_format_downloads():
    app = started(report=SHORT | {"title": "Loyalty"})
    tab, files = visit(app, "Report"), {}
    for _, suffix in tab.format.options:
        tab.format.value = suffix
        files[suffix] = downloaded(app, tab)
        assert f'download="report{suffix}"' in tab.save_bar.outcome.value
    assert b"<title>Loyalty" in files[".html"]
    assert "Loyalty" in PdfReader(io.BytesIO(files[".pdf"])).pages[0].extract_text()
    assert b"Loyalty" in zipfile.ZipFile(io.BytesIO(files[".pptx"])).read("ppt/slides/slide1.xml")
    assert b"Loyalty" in zipfile.ZipFile(io.BytesIO(files[".xlsx"])).read("xl/sharedStrings.xml")
    assert json.loads(files[".json"])["title"] == "Loyalty"
    control(app, "title").widget.value = "Newer"
    assert settled(app).tabs["Report"].save_bar.outcome.value == ""


def test_a_pasted_path_is_saved_to_without_its_quotation_marks(tmp_path):
    save_bar = visit(started(report=SHORT), "Report").save_bar
    save_bar.name.value = f'"{tmp_path / "for them.json"}"'
    assert "Saved" in saved(save_bar)
    assert json.loads((tmp_path / "for them.json").read_bytes())["date"] == "2026-03-01"


def test_save_asks_before_it_replaces_and_never_replaces_the_data():
    rr.datasets.survey(100).to_excel("answers.xlsx", index=False)
    data = Path("answers.xlsx").read_bytes()
    Path("mine.json").write_text("mine")
    app = started("answers.xlsx", report=SHORT)
    save_bar = visit(app, "Report").save_bar
    save_bar.name.value = "mine.json"
    assert "exists" in saved(save_bar)
    assert Path("mine.json").read_text() == "mine"
    assert "Saved mine.json" in saved(save_bar, "replace")
    assert json.loads(Path("mine.json").read_bytes())["date"] == "2026-03-01"

    save_bar.name.value = "answers.xlsx"
    saved(save_bar)
    saved(save_bar, "replace")
    assert "is an input" in message(app)
    assert Path("answers.xlsx").read_bytes() == data
    save_bar.name.value = "nowhere/report"
    saved(save_bar)
    assert "no folder" in message(app)


def test_a_save_is_cancelled_by_its_own_button_and_writes_nothing(monkeypatch):
    clicked, render = threading.Event(), rr.Report.render

    def slow(report, *suffixes):
        clicked.wait()
        checkpoint()
        return render(report, *suffixes)

    save_bar = visit(started(report={"sections": ["findings"]}), "Report").save_bar
    monkeypatch.setattr(rr.Report, "render", slow)
    save_bar.save.click()
    assert in_sight(save_bar.cancel)
    save_bar.cancel.click()
    clicked.set()
    save_bar.worker.wait()
    assert "Cancelled" in save_bar.outcome.value
    assert not Path("report.pdf").exists()
    save_bar.save.click()
    save_bar.worker.wait()
    assert Path("report.pdf").read_bytes().startswith(b"%PDF")
    assert not in_sight(save_bar.cancel)
