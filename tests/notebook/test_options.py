"""Every option can be set by clicking, and nobody types an option's syntax."""

import datetime
from pathlib import Path

import pandas as pd
import pyreadstat
import pytest
from pydantic import Field

import regreport as rr
from regreport.notebook.app import Explorer
from regreport.notebook.app.checklist import matching
from regreport.notebook.app.file_controls import hex_color
from regreport.notebook.app.options_page import ELSEWHERE, groups_of
from tests.notebook.clicks import (
    DRIVERS,
    box,
    column,
    control,
    in_sight,
    message,
    predictors,
    settled,
    started,
    visit,
    words,
)


def typed(value, part="widget"):
    return lambda own: setattr(getattr(own, part), "value", value)


def grouped(name, *members):
    def group(own):
        own.group.value = name
        for member in members:
            own.adder.value = member

    return group


def paired(*names):
    def pair(own):
        own.sides[0].value, own.sides[1].value = names
        own.add.click()

    return pair


EDITS = {
    "data": (typed("other.csv", "path"), Path("other.csv")),
    "sheet": (typed("June"), "June"),
    "encoding": (typed("cp1251"), "cp1251"),
    "decimal": (typed(","), ","),
    "header_row": (typed("2"), 2),
    "correlation_n": (typed("250"), 250),
    "family": (typed("ordinal"), "ordinal"),
    "intercept": (typed(False), False),
    "include": (typed("plan_choice", "adder"), ("plan_choice",)),
    "groups": (grouped("Price", "plan_choice"), {"Price": ("plan_choice",)}),
    "interactions": (paired(*DRIVERS[:2]), (tuple(DRIVERS[:2]),)),
    "errors": (typed("newey_west"), "newey_west"),
    "confidence": (typed("0.9"), 0.9),
    "alpha_enter": (typed("0.05"), 0.05),
    "alpha_stay": (typed(".1"), 0.1),
    "by": (typed("wave"), "wave"),
    "wave": (typed("wave"), "wave"),
    "period": (typed("quarter"), "quarter"),
    "weights": (typed(False), False),
    "weight_kind": (typed("precision"), "precision"),
    "cluster": (typed("region"), "region"),
    "strata": (typed("region"), "region"),
    "missing": (typed("impute"), "impute"),
    "resamples": (typed(""), "auto"),
    "seed": (typed("9007199254740993"), 9007199254740993),
    "title": (typed("Loyalty"), "Loyalty"),
    "client": (typed("Acme"), "Acme"),
    "author": (typed("Research team"), "Research team"),
    "date": (typed(datetime.date(2026, 3, 1)), datetime.date(2026, 3, 1)),
    "commentary": (typed("**Act**\n\nnow", "text"), {"findings": "**Act**\n\nnow"}),
    "sections": (lambda own: typed(False, "box")(own.lines.lines[0]), rr.ReportSpec().sections[1:]),
    "model": (typed("aic"), "aic"),
    "measure": (typed("lmg"), "lmg"),
    "deck": (typed("full"), "full"),
    "min_base": (typed("30"), 30),
    "logo": (typed('"logo.svg"', "path"), Path("logo.svg")),
    "colors": (lambda own: typed("D1007A", "text")(own.lines.lines[0]), ("#d1007a",)),
    "font": (typed("DejaVu Sans"), "DejaVu Sans"),
    "paper": (typed("letter"), "letter"),
    "templates": (typed("ours", "path"), Path("ours")),
}


def test_no_option_is_missing_and_each_can_be_set_and_undone():
    Path("other.csv").write_bytes(Path("survey.csv").read_bytes())
    Path("logo.svg").write_text('<svg xmlns="http://www.w3.org/2000/svg"/>')
    Path("ours").mkdir()
    app = started()
    app.tab.value = "Code"
    before = app.session.spec
    for name in (rr.Spec.model_fields | rr.ReportSpec.model_fields).keys() - {"report", *ELSEWHERE}:
        own = control(app, name)
        if name in EDITS:
            edit, wanted = EDITS[name]
            edit(own)
            app.wait()
            assert own.value == (wanted.absolute() if name == "data" else wanted), name
            app.undo.click()
            assert settled(app).session.spec == before, name


def test_a_new_option_appears_by_itself():
    class Later(rr.Spec):
        ridge: float = Field(0, description="The penalty.", json_schema_extra={"group": "new"})

    assert groups_of(Later)["New"] == ["ridge"]


def test_a_curve_and_its_errors_reach_the_results():
    app = started()
    column(app, "network_reliability").curve.value = "quadratic"
    control(app, "errors").widget.value = "robust"
    page = repr(visit(app, "Model").content.blocks)
    assert "Effect plot" in page
    assert "robust (HC3)" in page


def test_an_interaction_leaves_with_its_parent_and_returns_with_it():
    app = started()
    paired(*DRIVERS[:2])(control(app, "interactions"))
    term = ":".join(DRIVERS[:2])
    assert term in app.analysis.terms.index
    box(predictors(app), DRIVERS[0]).value = False
    assert app.analysis.spec.interactions == ()
    box(predictors(app), DRIVERS[0]).value = True
    assert term in app.analysis.terms.index
    control(app, "interactions").chips.buttons.lines[0].click()
    assert list(app.analysis.terms.index) == DRIVERS


def test_an_emptied_option_goes_back_to_its_default():
    app = started(weights="weight", seed=5, where={"region": "North"})
    control(app, "seed").widget.value = ""
    control(app, "weights").widget.index = 0
    control(app, "where").chips.buttons.lines[0].click()
    assert app.analysis.spec == started().analysis.spec


def filter_on(app, name):
    where = control(app, "where")
    where.column.value = name
    where.reader.wait()
    return where


def listed(where):
    return [words(own.description) for own in where.values.boxes.lines]


def test_the_filter_lists_labels_dates_and_ranges_and_follows_the_file():
    data = rr.datasets.survey(300)[["recommend", *DRIVERS, "weight"]]
    data["area"] = data.index % 3 + 1.0
    data["day"] = pd.to_datetime("2026-03-01") + pd.to_timedelta(data.index // 100, unit="D")
    labels = {"area": {1: "North", 2: "South", 3: "West"}}
    pyreadstat.write_sav(data, "labelled.sav", variable_value_labels=labels)
    app = started("labelled.sav")
    where = filter_on(app, "area")
    assert listed(where) == ["North (1) 100", "South (2) 100", "West (3) 100"]
    box(where.values, "North").value = box(where.values, "West").value = True
    assert where.chips.buttons.lines[0].description == "area: North and West"
    box(filter_on(app, "day").values, "2026-03-02").value = True
    kept = data[(data.area != 2) & (data.day == "2026-03-02")]
    assert app.analysis.audit().rows_used == len(kept)
    filter_on(app, "weight").ends[0].value = "1"
    where.keep.click()
    assert app.analysis.audit().rows_used == (kept.weight >= 1).sum()

    filter_on(app, "area")
    pd.DataFrame({"area": ["Up", "Down", "Up"], "y": [1, 2, 4]}).to_csv("next.csv", index=False)
    app.pages["Open"].path.value = "next.csv"
    control(settled(app), "where").reader.wait()
    assert listed(where) == ["Down 1", "Up 2"]


@pytest.mark.parametrize(
    ("text", "color"),
    [("D1007A", "#d1007a"), (" Red", "#ff0000"), ("#f00", "#ff0000"), ("209, 0, 122", "#d1007a")],
)
def test_a_colour_is_typed_in_any_usual_form(text, color):
    assert hex_color(text) == color


@pytest.mark.parametrize("text", ["reddish", "#12345", "300, 0, 0"])
def test_what_is_no_colour_is_refused_in_plain_words(text):
    with pytest.raises(rr.SpecError, match="is no colour"):
        hex_color(text)


def test_a_search_passes_over_curly_marks_and_accents():
    labels = {"a": "Staff didn’t help", "b": "Café – price", "c": "I didn't"}
    assert matching(labels, "didn't") == matching(labels, "didn’t") == ["a", "c"]
    assert matching(labels, "cafe - pri") == ["b"]


def test_the_chosen_model_follows_its_columns_into_a_group_and_out_of_it():
    app = started(report={"model": ["plan_choice", "sales_pressure"]})
    groups = control(app, "groups")
    grouped("Deal", "plan_choice", "value_for_money")(groups)
    control(app, "include").adder.value = "Deal"
    assert visit(app, "Model").complete
    assert app.analysis.spec.report.model == ("Deal", "sales_pressure")
    for _ in range(2):
        control(app, "groups").chips.buttons.lines[-1].click()
    assert message(app) == ""
    assert app.analysis.spec.report.model == ("plan_choice", "sales_pressure")
    assert app.analysis.spec.include == ("plan_choice",)


def test_a_term_of_the_chosen_model_can_name_the_segments_for_a_while():
    app = started(predictors=None, report={"model": ["coverage", "region"]})
    control(app, "by").widget.value = "region"
    assert visit(app, "Model").complete
    assert app.analysis.spec.report.model == ("coverage",)
    box(predictors(app), "data_speed").value = False
    control(app, "by").widget.index = 0
    assert app.analysis.spec.report.model == ("coverage", "region")
    assert "region" in app.analysis.spec.predictors


def test_intercept_both_outlasts_a_tick_of_a_term_and_the_ticks_outlast_a_method():
    app = started(intercept="both")
    terms = visit(app, "Model").terms
    own = box(terms, "plan_choice")
    own.value = not own.value
    assert settled(app).analysis.spec.intercept == "both"
    ticked, method = app.analysis.spec.report.model, app.tabs["Model"].options["model"].widget
    method.value = "aic"
    method.label = "Your own terms"
    assert app.analysis.spec.report.model == ticked


def test_the_focus_is_picked_from_the_segments_and_waits_while_they_are_others():
    app = started()
    control(app, "by").widget.value = "region"
    focus = control(settled(app), "focus").widget
    assert [value for _, value in focus.options[1:]] == ["East", "North", "South", "West"]
    focus.value = "North"
    control(app, "by").widget.value = "wave"
    assert app.analysis.spec.report.focus is None
    control(app, "by").widget.value = "region"
    assert app.analysis.spec.report.focus == "North"


def test_a_grid_is_offered_stacked_and_unstacked():
    wide = rr.datasets.tracker(300, brands=3, drivers=3)
    app = settled(Explorer(wide))
    app.session.handle(app.session.choose, {"weights": "weight", "resamples": 0})
    page = app.pages["Variables"]
    (offer,) = page.grids.lines
    assert "4 questions about Alder, Brio and Corvo" in offer.text.value
    offer.button.click()
    assert not settled(app).pages["Variables"].grids.lines
    box(page.predictors, "customer_service_{brand}").value = False
    column(app, "recommend_{brand}").score.value = "nps"
    assert message(app) == ""
    typed_in = rr.Analysis(
        wide,
        "recommend_{brand}",
        ["value_for_money_{brand}", "network_reliability_{brand}"],
        weights="weight",
        recode={"recommend_{brand}": "nps"},
    )
    pd.testing.assert_frame_equal(app.analysis.fit().table, typed_in.fit().table)
    assert all("{brand}" in name for _, name in page.response.options)
    assert in_sight(page._stacked)
    page.unstack.click()
    page.response.value = "recommend_Alder"
    assert settled(app).analysis.spec.weights == "weight"


def test_each_layout_comes_back_as_it_was_left():
    app = settled(Explorer(rr.datasets.tracker(200, brands=3, drivers=3)))
    session, page = app.session, app.pages["Variables"]
    wide = {"response": "recommend_Alder", "predictors": ["value_for_money_Alder"], "resamples": 0}
    session.handle(session.choose, wide | {"recode": {"recommend_Alder": "nps"}})
    before = settled(app).analysis.spec
    page.grids.lines[0].button.click()
    assert "{brand}" in words(settled(app).pages["Variables"].predictors.boxes.lines[0].description)
    box(page.predictors, "customer_service_{brand}").value = False
    own = {"labels": {"recommend_{brand}": "Advocacy"}, "report": {"focus": "Brio"}}
    session.handle(session.choose, own)
    stacked = settled(app).analysis.spec
    page.unstack.click()
    assert settled(app).analysis.spec == before
    session.handle(session.choose, {"weights": "weight"})
    settled(app).pages["Variables"].grids.lines[0].button.click()
    assert settled(app).analysis.spec == stacked.replace(weights="weight")
