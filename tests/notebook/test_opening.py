"""Starting the app, and opening or uploading data in it."""

import json
from pathlib import Path

import nbformat
import pandas as pd
import pytest
from IPython.core.error import UsageError
from PIL import Image

import regreport as rr
from regreport.notebook import lab
from regreport.notebook.app import Explorer, saved_choices, snapshot
from tests.notebook.clicks import (
    control,
    message,
    send,
    settled,
    shown_code,
    started,
    upload,
)


def test_the_magic_takes_a_table_an_expression_or_a_path(shell):
    shell.run_line_magic("load_ext", "regreport")
    shell.user_ns["answers"] = rr.datasets.survey(100)
    for line in ("answers", 'answers[answers.region.isin({"North"})]', "survey.csv"):
        app = settled(shell.run_line_magic("regreport", line))
        app.pages["Variables"].response.value = "recommend"
        assert line in shown_code(app)[0]
    app = settled(shell.run_line_magic("regreport", ""))
    app.pages["Open"].tables.value = "answers"
    assert "coverage" in settled(app).session.columns
    with pytest.raises(UsageError, match="neither a file nor a table"):
        shell.run_line_magic("regreport", "absent.csv")


def test_the_starter_is_made_once_for_each_file_and_never_overwritten():
    Path("regreport.ipynb").write_text("something else")
    assert lab.starter(None).name == "regreport-2.ipynb"
    assert Path("regreport.ipynb").read_text() == "something else"

    path = lab.starter(Path("survey.csv"))
    notebook = nbformat.read(path, 4)
    nbformat.validate(notebook)
    assert 'rr.explore("survey.csv")' in notebook.cells[-1].source
    notebook.cells.append(nbformat.v4.new_markdown_cell("My notes"))
    nbformat.write(notebook, path)
    assert lab.starter(Path("survey.csv")) == path
    assert lab.starter(Path("june/survey.csv")) != path
    assert "My notes" in path.read_text(encoding="utf-8")


def test_running_the_cell_again_offers_its_last_choices(shell, monkeypatch):
    monkeypatch.setattr(saved_choices, "by_cell", {})
    monkeypatch.setattr(snapshot, "update_display", lambda *_, **__: None)
    shell.parent_header = {"metadata": {"cellId": "first"}, "content": {}}

    def run_cell():
        app = Explorer("survey.csv")
        app._ipython_display_()
        return app

    app = run_cell()
    assert "rra-hidden" in app.restore._dom_classes
    app.pages["Variables"].response.value = "coverage"
    app.wait()
    run_cell()  # and nothing is clicked
    again = run_cell()
    assert "rra-hidden" not in again.restore._dom_classes
    again.restore.click()
    assert settled(again).analysis.spec == app.analysis.spec


def test_a_spec_without_data_applies_to_the_open_data_in_either_order():
    toml = b'response = "recommend"\npredictors = ["coverage"]\nresamples = 0'
    early, late = Explorer(), Explorer("survey.csv")
    for app in early, late:
        upload(app, "mine.toml", toml)
    early.pages["Open"].files.value = "survey.csv"
    assert early.analysis.fit().terms == late.analysis.fit().terms == ("coverage",)
    upload(late, "bad.toml", b'respons = "x"')
    assert "Did you mean 'response'" in message(late)


def test_a_file_read_afresh_keeps_every_choice_and_another_only_the_branding():
    report = {"client": "Acme", "title": "May", "commentary": {"findings": "Prices rose."}}
    app = started(reverse="plan_choice", report=report)
    rr.datasets.survey(120).to_csv("survey.csv", index=False)
    app.pages["Open"].path.value = "survey.csv"
    assert settled(app).analysis.audit().rows_used == 120
    assert app.analysis.spec.reverse == ("plan_choice",)
    rr.datasets.beal(50).to_csv("other.csv", index=False)
    app.pages["Open"].path.value = "other.csv"
    assert app.session.spec.options().keys() == {"data", "response", "report"}
    assert app.session.spec.options()["report"] == {"client": "Acme"}


def test_a_search_does_not_hide_the_next_file_s_columns():
    pd.DataFrame({"a": [1, 2, 4], "b": [3, 1, 2]}).to_csv("other.csv", index=False)
    app = started()
    page = app.pages["Variables"]
    page.search.value = "network"
    app.page.value = "Open"
    app.pages["Open"].files.value = "other.csv"
    app.wait()
    assert [value for _, value in page.response.options[1:]] == ["a", "b"]


def test_an_upload_is_joined_from_its_pieces():
    content, app = Path("survey.csv").read_bytes(), Explorer()
    send(app.pages["Open"].upload, "Juni – März.csv", content, piece=1000)
    assert settled(app).session.spec.data.read_bytes() == content
    assert app.session.spec.data.name == "Juni – März.csv"


@pytest.mark.parametrize(
    ("piece", "said"),
    [
        ({"size": 10**9 + 1, "data": "YQ=="}, "over 1 GB"),
        ({"size": 9, "start": 8, "data": "YQ=="}, "interrupted"),
        ({"size": 9, "error": "It was moved."}, "could not read june.csv. It was moved."),
    ],
)
def test_an_upload_that_fails_says_why_and_leaves_no_file(piece, said):
    app = settled(Explorer())
    pipe = app.pages["Open"].upload.pipe
    pipe.value = json.dumps({"name": "june.csv"} | piece)
    assert said in message(app)
    assert pipe.value == "stop"
    assert [path.name for path in Path().iterdir()] == ["survey.csv"]


def test_a_logo_is_uploaded_and_only_images_are_suggested(tmp_path):
    Image.new("RGB", (8, 8), "red").save(tmp_path / "acme.png")
    content = (tmp_path / "acme.png").read_bytes()
    app = started()
    logo = control(app, "logo")
    send(logo.upload, "acme.png", content)
    assert settled(app).analysis.spec.report.logo.read_bytes() == content
    assert logo.path.options == ("acme.png",)
