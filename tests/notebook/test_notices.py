"""The audit's warnings and advice, as the app shows them."""

import numpy as np
import pytest

import regreport as rr
from regreport.notebook.app.screen_wording import on_screen
from tests.notebook.clicks import (
    DRIVERS,
    box,
    control,
    in_sight,
    message,
    predictors,
    send,
    settled,
    started,
    words,
)


def gappy():
    data = rr.datasets.survey(600)[["recommend", *DRIVERS]].astype(float)
    data.loc[200:, "plan_choice"] = np.nan
    return data


def test_the_data_s_warnings_are_in_sight_on_another_tab_and_lead_to_the_audit():
    app = started(gappy())
    button = app.warning_count.widget
    (warning,) = (own for own in app.analysis.audit().findings if own.severity != "note")
    assert in_sight(button)
    assert (button.description, button.tooltip) == ("One data warning", warning.text)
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
    assert "“Missing answers: Impute”" in message(app)
    (button,) = app.notices.questions.children[0].children
    assert button.description == "Set Missing answers to Impute"
    button.click()
    assert message(app) == ""
    assert app.analysis.audit().rows_used == 600


def test_a_result_that_too_few_rows_prevent_offers_the_audit_s_remedy():
    data = gappy()
    data.loc[:196, "sales_pressure"] = np.nan
    app = started(data)
    assert "there are 3" in message(app)
    (button,) = app.notices.questions.children[0].children
    button.click()
    assert message(app) == ""
    assert app.analysis.audit().rows_used == 600


def test_an_upload_ends_the_last_click_s_error():
    app = started()
    control(app, "colors").lines.lines[0].text.value = "navvy"
    assert "is no colour" in message(app)
    send(control(app, "logo").upload, "logo.svg", b"<svg/>")
    assert message(app) == ""
    assert app.analysis.spec.report.logo.name == "logo.svg"


def test_a_failed_check_s_remedy_is_a_button():
    data = rr.datasets.survey(600)[["recommend", *DRIVERS]]
    data["recommend"] += (data.plan_choice - 6) ** 2 / 2
    app = started(data)
    app.warning_count.widget.click()
    settled(app).notices.questions.children[0].children[0].click()
    assert settled(app).analysis.spec.transform == {"plan_choice": "quadratic"}
    assert "rra-hidden" in app.warning_count.widget._dom_classes


@pytest.mark.parametrize(
    ("said", "shown"),
    [
        ("Check the options where and missing_codes.", "Check “Filter” and “Non-answers” in the"),
        (
            "where names 'x' for 'region'. Change where.",
            "“Filter” names 'x' for 'region'. Change “F",
        ),
        (
            "Use family='ordinal', or recode={'y': 'top2'}.",
            "“Kind of model: Ordinal”, or “Counts as”",
        ),
        ("'w' is given for both 'weights' and 'by'.", "for both “Weights” and “Compare by”."),
        ("Name it in the option numeric.", "Name it in “Read as numbers” in the Codebook."),
        ("Set resamples to a number.", "Set “Resamples” to a number."),
        ("Name another column for cluster, or none.", "column for “Cluster”, or none."),
        ("As in encoding='utf-8'.", "“Encoding: utf-8”"),
        ("Join with groups, or use lmg in importance().", "“Groups”, or use lmg in the Importance"),
        ("See cooks_d in fit().diagnostics().", "app.analysis.fit().diagnostics(), in Python."),
        ("'wave' is missing where the data end.", "'wave' is missing where the data end."),
    ],
)
def test_messages_use_the_names_on_the_screen(said, shown):
    assert shown in on_screen(said, ["region", "wave"])
