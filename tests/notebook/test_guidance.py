"""What keeps someone who only clicks from getting lost."""

import threading
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image

import regreport as rr
from regreport.progress import checkpoint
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
    words,
)


def in_sight(widget):
    return not {"rra-hidden", "rra-stale"} & set(widget._dom_classes)


def listed(checklist):
    return [words(own.description) for own in checklist._list.children]


def gappy():
    data = rr.datasets.survey(600)[["recommend", *DRIVERS]].astype(float)
    data.loc[200:, "plan_choice"] = np.nan
    return data


def test_the_data_s_warnings_are_in_sight_on_another_tab_and_lead_to_the_audit():
    app = started(gappy())
    button = app.warning_count.widget
    (warning,) = (own for own in app.analysis.audit().findings if own.severity != "note")
    assert in_sight(button)
    assert (button.description, alarm.tooltip) == ("One data warning", warning.text)
    button.click()
    assert "200 of the 600 rows" in words(settled(app).tabs["Data"].output.value)
    assert "Impute" in app.notices.questions.children[0].children[0].description
    box(predictors(app), "plan_choice").value = False
    assert "rra-hidden" in settled(app).warning_count.widget._dom_classes
    app.undo.click()
    assert in_sight(settled(app).warning_count.widget)
    app.session.handle(app.session.tick_predictors, DRIVERS, False)
    assert "rra-hidden" in settled(app).warning_count.widget._dom_classes


def test_advice_that_is_written_in_python_is_a_button():
    data = gappy()
    data.loc[:199, "sales_pressure"] = np.nan
    app = started(data)
    assert 'missing="impute"' in message(app)
    (button,) = app.notices.questions.children[0].children
    assert button.description == "Set Missing answers to Impute"
    button.click()
    assert message(app) == ""
    assert app.analysis.audit().rows_used == 600


def test_a_search_does_not_hide_the_next_file_s_columns():
    pd.DataFrame({"a": [1, 2, 4], "b": [3, 1, 2]}).to_csv("other.csv", index=False)
    app = started()
    page = app.pages["Variables"]
    page.search.value = "network"
    app.page.value = "Open"
    app.pages["Open"].files.value = "other.csv"
    app.wait()
    assert [value for _, value in page.response.options[1:]] == ["a", "b"]


def test_the_few_ticked_among_many_can_be_listed_alone():
    names = [f"x_{number}" for number in range(99)]
    data = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 100)))
    app = started(data.set_axis(["recommend", *names], axis=1), predictors=["x_3", "x_70", "x_98"])
    checklist = predictors(app)
    assert in_sight(checklist.narrow)
    checklist.narrow.click()
    box(checklist, "x_70").value = False
    assert listed(checklist) == ["x_3", "x_70", "x_98"]
    assert settled(app).analysis.spec.predictors == ("x_3", "x_98")
    checklist.narrow.click()
    assert listed(checklist)[:2] == ["x_0", "x_1"]


def test_a_logo_is_uploaded_and_only_images_are_suggested(tmp_path):
    Image.new("RGB", (8, 8), "red").save(tmp_path / "acme.png")
    content = (tmp_path / "acme.png").read_bytes()
    app = started()
    logo = control(app, "logo")
    send(logo.upload, "acme.png", content)
    assert settled(app).analysis.spec.report.logo.read_bytes() == content
    assert logo.path.options == ("acme.png",)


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
