"""The codebook shows how each column was read, and a click changes it."""

import numpy as np
import pandas as pd
import pyreadstat
import pytest
import statsmodels.api as sm

import regreport as rr
from regreport.notebook.app import Explorer
from tests.notebook.clicks import (
    DRIVERS,
    column,
    in_sight,
    message,
    settled,
    started,
    value_line,
    visit,
    words,
)


def assert_fits(app, y, x):
    wanted = sm.OLS(y.astype(float), sm.add_constant(x.astype(float)), missing="drop").fit()
    assert message(app) == ""
    np.testing.assert_allclose(app.analysis.fit().table["estimate"], wanted.params)


def summaries(app):
    tab = visit(app, "Codebook")
    lines = zip(tab._cards, tab.lines.lines, strict=True)
    return {card.name: words(line.summary.value) for card, line in lines}


@pytest.fixture
def data():
    return rr.datasets.survey(300)


@pytest.fixture
def labelled(data):
    data = data[["recommend", "coverage"]].assign(liking=(data.value_for_money + 1) // 2)
    data.loc[:9, "liking"], data.loc[10:14, "liking"] = 8, 9
    scale = ["Very poor", "Poor", "Fair", "Good", "Very good"]
    labels = dict(enumerate(scale, 1)) | {8: "Don't know", 9: "Refused"}
    pyreadstat.write_sav(data, "labelled.sav", variable_value_labels={"liking": labels})
    return data


def test_each_column_has_its_reading_its_evidence_and_its_distribution(labelled):
    app = started("labelled.sav", predictors=["liking"])
    shown = summaries(app)
    assert list(shown) == ["recommend", "liking", "coverage"]
    assert shown["liking"] == (
        "Predictor · Rating, 1 to 5 · high is good · 15 non-answers from the file’s labels"
    )
    assert shown["coverage"].startswith("Not used")
    card = column(app, "liking").card
    assert {value.answer: value.rows for value in card.values} == dict(
        labelled.liking.value_counts()
    )
    assert [value.words for value in card.values if value.gap] == ["Don't know (8)", "Refused (9)"]


def test_the_codebook_shows_before_a_response_and_while_a_question_is_open(data):
    data.loc[:5, "plan_choice"] = 99
    assert "4 categories" in summaries(settled(Explorer(data)))["region"]
    app = started(data)
    assert summaries(app)["plan_choice"].endswith("a guess")
    assert "more than one way" in message(app)
    assert "99" in column(app, "plan_choice").card.doubts[0]


def test_non_answers_are_unticked_and_ticked_again(labelled):
    app = started("labelled.sav", predictors=["liking"])
    value_line(app, "liking", "Fair").box.value = False
    answers = labelled.liking.where(~labelled.liking.isin([3, 8, 9]))
    assert_fits(app, labelled.recommend, answers)
    value_line(app, "liking", "Fair").box.value = True
    assert app.analysis.spec.missing_codes == {}
    value_line(app, "liking", "Don't").box.value = True
    value_line(app, "liking", "Don't").new.value = "3"
    assert_fits(app, labelled.recommend, labelled.liking.replace({8: 3, 9: np.nan}))


def test_kind_reference_order_and_good_end(data):
    app = started(predictors=["coverage", "region"])
    column(app, "region").reference.value = "South"
    dummies = pd.get_dummies(data.region).drop(columns="South")
    assert_fits(app, data.recommend, data[["coverage"]].join(dummies))
    column(app, "coverage").reverse.value = True
    assert_fits(app, data.recommend, (11 - data[["coverage"]]).join(dummies))
    column(app, "coverage").kind.value = "categorical"
    assert app.analysis.audit().table.loc["coverage", "kind"] == "categorical"
    column(app, "coverage").kind.value = ""
    assert app.analysis.spec.reverse == ("coverage",)
    column(app, "coverage").reset.click()
    column(app, "coverage").good_end.value = "low"
    assert app.analysis.audit().table.loc["coverage", "good_end"] == "low"


def test_moving_an_answer_up_makes_a_scale_in_that_order(data):
    app = started(predictors=["region"])
    column(app, "region").reference.value = "South"
    value_line(app, "region", "North").up.click()
    value_line(app, "region", "West").up.click()
    scores = data.region.map({"North": 1, "East": 2, "West": 3, "South": 4})
    assert_fits(app, data.recommend, scores)


def test_boxes_nps_and_scores_of_one_s_own(data):
    app = started()
    column(app, "recommend").score.value = "nps"
    nps = 100 * (data.recommend >= 9) - 100 * (data.recommend <= 6)
    assert_fits(app, nps, data[DRIVERS])
    assert value_line(app, "recommend", "6").new.placeholder == "-100"
    column(app, "plan_choice").score.value = "top2"
    assert_fits(app, nps, data[DRIVERS].assign(plan_choice=data.plan_choice >= 9))
    value_line(app, "sales_pressure", "2").new.value = "1"
    boxed = data[DRIVERS].assign(plan_choice=data.plan_choice >= 9)
    assert_fits(app, nps, boxed.replace({"sales_pressure": {2: 1}}))
    assert column(app, "sales_pressure").score.disabled


def test_a_reading_is_applied_to_the_like_predictors(data):
    app = started(predictors=[*DRIVERS, "region"], reverse=["s*"])
    column(app, "plan_choice").score.value = "top3"
    editor = column(app, "plan_choice")
    assert in_sight(editor.copy) and editor.copy.description == "Apply to 3 like predictors"
    editor.copy.click()
    assert app.analysis.spec.recode == dict.fromkeys(DRIVERS, "top3")
    assert app.analysis.spec.reverse == ("staff_courtesy", "store_convenience")


def test_amounts_have_a_histogram_and_ranges(data):
    data["age"] = np.arange(300) % 60 + 18
    app = started(data, predictors=["age"], numeric=["age"])
    editor = column(app, "age")
    assert sum(editor.card.histogram) == 300
    editor.band[0].value = "70"
    editor.drop_band.click()
    editor.band[1].value, editor.band[2].value = "25", "25"
    column(app, "age").recode_band.click()
    assert_fits(app, data.recommend, data.age.where(data.age < 70).clip(lower=25))
    editor.band[0].value = "old"
    editor.drop_band.click()
    assert "Type a number" in message(app)
