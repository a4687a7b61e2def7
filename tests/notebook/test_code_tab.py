"""The Code tab's Python and spec make the same report without the app."""

import json
import subprocess
import sys
from pathlib import Path

import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

import regreport as rr
from regreport.notebook.app import Explorer
from regreport.notebook.app.script import literal
from tests.notebook.clicks import (
    DRIVERS,
    SHORT,
    box,
    control,
    downloaded,
    outcomes,
    predictors,
    saved,
    settled,
    shown_code,
    started,
    upload,
    visit,
)


def rerun(python, variables=()):
    namespace = dict(variables)
    exec(python.replace('report.save("report.pdf")', ""), namespace)
    return namespace["report"]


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
    app.session.handle(app.session.choose, {"resamples": 20, "report": SHORT})
    control(app, "title").widget.value = 'It\'s "ours" \\ now'
    python, toml = shown_code(app)
    Path("spec.toml").write_text(toml, encoding="utf-8")
    tab = visit(app, "Report")
    tab.format.value = ".html"
    clicked = downloaded(app, tab)
    assert rerun(python).render(".html")[".html"] == clicked
    assert rr.Analysis.from_spec("spec.toml").report().render(".html")[".html"] == clicked
    assert Explorer("spec.toml").analysis.spec == app.analysis.spec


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
    saved(app, visit(app, "Code").save_bar)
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
    app.session.handle(app.session.choose, {"weights": None, "resamples": 0, "report": SHORT})
    assert rerun(shown_code(app)[0], shell.user_ns).document == app.analysis.report().document


def test_a_table_with_no_name_is_saved_so_that_the_spec_can_name_it():
    app = started(rr.datasets.survey(120, seed=3), by="region")
    before, tab = app.analysis.fit().table, visit(app, "Code")
    tab.copy.click()
    assert "Saved spec.toml" in saved(app, settled(app).tabs["Code"].save_bar)
    pd.testing.assert_frame_equal(rr.Analysis.from_spec("spec.toml").fit().table, before)


def test_a_copy_of_the_data_that_fails_says_so(monkeypatch):
    monkeypatch.setattr(pd.DataFrame, "to_parquet", lambda *_, **__: 1 / 0)
    app = started(rr.datasets.survey(120))
    tab = visit(app, "Code")
    tab.copy.click()
    assert "ZeroDivisionError" in outcomes(app)
