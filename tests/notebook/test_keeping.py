"""What was clicked can be had again without the widget, and nothing is overwritten unasked."""

import base64
import io
import json
import re
import subprocess
import sys
import zipfile
from html import unescape
from pathlib import Path

import nbformat
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from IPython.core.error import UsageError
from IPython.core.interactiveshell import InteractiveShell
from pypdf import PdfReader

import regreport as rr
from regreport.notebook import lab
from regreport.notebook.app import Explorer, saved_choices, snapshot
from regreport.notebook.app.script import literal
from tests.notebook.clicks import (
    DRIVERS,
    box,
    control,
    message,
    predictors,
    send,
    settled,
    started,
    visit,
)

SHORT = {"sections": ["findings"], "date": "2026-03-01"}


@pytest.fixture
def shell(monkeypatch):
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])  # the shell replaces it
    shell = InteractiveShell.instance()
    yield shell
    shell.reset()
    InteractiveShell.clear_instance()


def upload(app, name, content):
    send(app.pages["Open"].upload, name, content)
    app.wait()


def shown_code(app):
    html = visit(app, "Code").output.value
    return [unescape(text) for text in re.findall("<pre>(.*?)</pre>", html, re.DOTALL)]


def rerun(python, variables=()):
    namespace = dict(variables)
    exec(python.replace('report.save("report.pdf")', ""), namespace)
    return namespace["report"]


def downloaded(app, tab):
    tab.save_bar.download.click()
    app.wait()
    return base64.b64decode(re.search('base64,(.*?)"', tab.save_bar.outcome.value)[1])


def saved(save_bar, button="save"):
    getattr(save_bar, button).click()
    save_bar.worker.wait()
    return save_bar.outcome.value


def test_an_upload_is_rerun_by_the_python_and_the_toml_and_overwrites_nothing():
    own = Path("survey.csv").read_bytes()
    other = rr.datasets.survey(200, seed=2).to_csv(index=False).encode()
    app = Explorer()
    for _ in range(2):
        upload(app, "C:\\mine\\survey.csv", other)
    assert {path.name: path.read_bytes() for path in Path().iterdir()} == {
        "survey.csv": own,
        "survey-2.csv": other,
    }
    app.pages["Variables"].response.value = "recommend"
    box(predictors(settled(app)), "coverage").value = False
    app.session.handle(app.session.adopt, app.session.spec.replace(resamples=20, report=SHORT))
    control(app, "title").widget.value = 'It\'s "ours" \\ now'
    python, toml = shown_code(app)
    Path("spec.toml").write_text(toml, encoding="utf-8")
    tab = visit(app, "Report")
    tab.format.value = ".html"
    clicked = downloaded(app, tab)
    assert rerun(python).render(".html")[".html"] == clicked
    assert rr.Analysis.from_spec("spec.toml").report().render(".html")[".html"] == clicked
    assert Explorer("spec.toml").analysis.spec == app.analysis.spec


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


def test_a_pasted_path_is_saved_to_without_its_quotation_marks(tmp_path):
    save_bar = visit(started(report=SHORT), "Report").save_bar
    save_bar.name.value = f'"{tmp_path / "for them.json"}"'
    assert "Saved" in saved(save_bar)
    assert json.loads((tmp_path / "for them.json").read_bytes())["date"] == "2026-03-01"


def test_everything_at_once_is_rerun_by_the_command_line_from_another_folder(tmp_path):
    data = rr.datasets.survey(300)
    data.loc[::7, "plan_choice"] = None
    data.to_csv("gaps.csv", index=False)
    app = started("gaps.csv", report={"date": "2026-03-01"})
    box(predictors(app), "region").value = True
    clicks = {"weights": "weight", "missing": "impute", "by": "wave", "resamples": "50"}
    for name, value in clicks.items():
        control(app, name).widget.value = value
    assert "95% intervals" in settled(app).tabs["Importance"].output.value
    assert app.analysis.audit().rows_used == 300
    saved(visit(app, "Code").save_bar)
    tab = visit(app, "Report")
    tab.format.value = ".json"
    clicked = json.loads(downloaded(app, tab))
    assert "segments" in [section["name"] for section in clicked["sections"]]
    command = ["render", str(Path("spec.toml").absolute()), "-o", "again.json"]
    subprocess.run([sys.executable, "-m", "regreport", *command], cwd=tmp_path, check=True)
    assert json.loads((tmp_path / "again.json").read_bytes()) == clicked


plain_data = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
    max_leaves=12,
)


@given(plain_data)
@settings(derandomize=True, max_examples=60, deadline=None, database=None)
def test_literals_read_back(value):
    assert eval(literal(value)) == value


def test_the_python_names_the_notebook_s_table_or_analysis(shell):
    frame = shell.user_ns["answers"] = rr.datasets.survey(120, seed=3)
    app = started(frame, report=SHORT)
    assert "    answers,\n" in shown_code(app)[0]

    del shell.user_ns["answers"]
    first = shell.user_ns["first"] = rr.Analysis(frame, "recommend", DRIVERS, weights="weight")
    app = first.explore()
    app.session.handle(
        app.session.adopt, first.spec.replace(weights=None, resamples=0, report=SHORT)
    )
    assert rerun(shown_code(app)[0], shell.user_ns).document == app.analysis.report().document


def test_a_table_with_no_name_is_saved_so_that_the_spec_can_name_it():
    app = started(rr.datasets.survey(120, seed=3), by="region")
    before, tab = app.analysis.fit().table, visit(app, "Code")
    tab.copy.click()
    tab.copier.wait()
    assert "Saved spec.toml" in saved(settled(app).tabs["Code"].save_bar)
    pd.testing.assert_frame_equal(rr.Analysis.from_spec("spec.toml").fit().table, before)


def test_a_copy_of_the_data_that_fails_says_so(monkeypatch):
    monkeypatch.setattr(pd.DataFrame, "to_parquet", lambda *_, **__: 1 / 0)
    app = started(rr.datasets.survey(120))
    tab = visit(app, "Code")
    tab.copy.click()
    tab.copier.wait()
    assert "ZeroDivisionError" in message(app)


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
