"""Every option can be set by clicking and typing."""

import datetime
from pathlib import Path

import pytest
from pydantic import Field

import regreport as rr
from regreport.notebook.app.options_page import PICKED, OptionsPage
from regreport.notebook.app.widget_factory import WidgetFactory
from tests.notebook.clicks import control, message, started, visit


def typed(value):
    return lambda own: setattr(own.widget, "value", value)


def path_typed(value):
    return lambda own: setattr(own.path, "value", value)


def added(value):
    return lambda own: setattr(own.adder, "value", value)


def entered(key, text):
    def enter(own):
        own.key.value = key
        own.text.value = text

    return enter


def first_removed(own):
    own.listed.index = 0
    own.remove.click()


def coloured(own):
    own.adder.value = "#102030"
    own.widget.children[1].children[1].click()


EDITS = {
    "data": (path_typed("other.csv"), Path("other.csv")),
    "sheet": (typed("June"), "June"),
    "encoding": (typed("cp1251"), "cp1251"),
    "decimal": (typed(","), ","),
    "header_row": (typed("2"), 2),
    "correlation_n": (typed("250"), 250),
    "intercept": (typed(False), False),
    "include": (added("plan_choice"), ("plan_choice",)),
    "groups": (entered("Price", "value*, plan_choice"), {"Price": ("value*", "plan_choice")}),
    "transform": (entered("coverage", "spline"), {"coverage": "spline"}),
    "errors": (typed("newey_west"), "newey_west"),
    "alpha_enter": (typed("0.05"), 0.05),
    "alpha_stay": (typed(".1"), 0.1),
    "categorical": (added("plan*"), ("plan*",)),
    "numeric": (added("coverage"), ("coverage",)),
    "missing_codes": (entered("plan*", '98, "No, never"'), {"plan*": (98, "No, never")}),
    "recode": (entered("wave", "a = b = 1\n2=x"), {"wave": {"a = b": 1, "2": "x"}}),
    "reverse": (added("sales_pressure"), ("sales_pressure",)),
    "labels": (entered("coverage", "Signal, at home"), {"coverage": "Signal, at home"}),
    "where": (entered("region", "North, South"), {"region": ("North", "South")}),
    "by": (typed("wave"), "wave"),
    "weights": (typed("weight"), "weight"),
    "weight_kind": (typed("precision"), "precision"),
    "cluster": (typed("region"), "region"),
    "missing": (typed("impute"), "impute"),
    "resamples": (typed("auto"), "auto"),
    "seed": (typed("9007199254740993"), 9007199254740993),
    "title": (typed("Loyalty"), "Loyalty"),
    "client": (typed("Acme"), "Acme"),
    "author": (typed("Research team"), "Research team"),
    "date": (typed(datetime.date(2026, 3, 1)), datetime.date(2026, 3, 1)),
    "commentary": (entered("findings", "**Act**\n\nnow"), {"findings": "**Act**\n\nnow"}),
    "sections": (first_removed, rr.ReportSpec().sections[1:]),
    "model": (typed("aic"), "aic"),
    "measure": (typed("lmg"), "lmg"),
    "logo": (path_typed('"logo.png"'), Path("logo.png")),
    "colors": (coloured, ("#102030",)),
    "font": (typed("DejaVu Sans"), "DejaVu Sans"),
    "paper": (typed("letter"), "letter"),
    "templates": (path_typed("ours"), Path("ours")),
    "slide_template": (path_typed("brand.potx"), Path("brand.potx")),
}


def test_no_option_is_missing_and_each_can_be_set_and_undone():
    app = started()
    app.tab.value = "Code"
    before = app.session.spec
    for name in (rr.Spec.model_fields | rr.ReportSpec.model_fields).keys() - {"report", *PICKED}:
        own = control(app, name)
        if name in EDITS:
            edit, wanted = EDITS[name]
            edit(own)
            assert own.value == (wanted.absolute() if name == "data" else wanted), name
            app.undo.click()
            app.wait()
            assert app.session.spec == before, name


def test_a_curve_and_its_errors_reach_the_results():
    app = started()
    curve = control(app, "transform")
    curve.key.value = "network_reliability"
    curve.known.value = "quadratic"
    control(app, "errors").widget.value = "robust"
    page = repr(visit(app, "Model").content.blocks)
    assert "Effect plot" in page
    assert "robust (HC3)" in page


def test_an_interaction_is_added_and_leaves_with_its_parent():
    app = started()
    pairs = control(app, "interactions")
    pairs.sides[0].value, pairs.sides[1].value = "coverage", "network_reliability"
    pairs.add.click()
    assert app.analysis.spec.interactions == (("coverage", "network_reliability"),)
    assert "coverage:network_reliability" in app.analysis.terms.index
    app.session.tick_predictors(["coverage"], False)
    assert app.session.spec.interactions == ()


def test_a_new_option_appears_by_itself():
    class Later(rr.Spec):
        ridge: float = Field(0, description="The penalty.", json_schema_extra={"group": "new"})

    page = OptionsPage(WidgetFactory(started().session), Later, first="new")
    field = page._field("ridge", page._groups["new"]["ridge"])
    assert page.widget.titles[0] == "New"
    assert "The penalty." in field.children[1].value


def test_an_emptied_option_goes_back_to_its_default():
    app = started(weights="weight", seed=5, where={"region": "North"})
    control(app, "seed").widget.value = ""
    control(app, "weights").widget.index = 0
    entered("region", "")(control(app, "where"))
    assert app.analysis.spec == started().analysis.spec


def test_values_are_picked_from_the_column_s_own():
    app = started(predictors="coverage")
    where = control(app, "where")
    where.key.value = "region"
    where._reader.wait()
    assert [value for _, value in where.known.options[1:]] == ["East", "North", "South", "West"]
    where.known.value = "North"
    where.known.value = "West"
    assert where.known.index == 0
    survey = rr.datasets.survey(300)
    assert app.analysis.audit().rows_used == survey["region"].isin(["North", "West"]).sum()


def test_a_box_and_an_empty_list_of_missing_codes():
    app = started()
    recode = control(app, "recode")
    recode.key.value = "recommend"
    recode._reader.wait()
    recode.known.value = "top2"
    codes = control(app, "missing_codes")
    codes.key.value = "plan_choice"
    codes.apply.click()
    assert app.analysis.spec.recode == {"recommend": "top2"}
    assert app.analysis.spec.missing_codes == {"plan_choice": ()}


@pytest.mark.parametrize("text", ["10", "10 =", "top9"])
def test_a_mistyped_recoding_is_explained_and_stays_to_be_corrected(text):
    app = started()
    recode = control(app, "recode")
    entered("recommend", text)(recode)
    assert "old = new" in message(app)
    assert recode.text.value == text


def test_a_column_is_known_by_the_label_that_the_app_shows():
    labels = {
        "sales_pressure": "Pushy staff",
        "plan_choice": "coverage",
        "value_for_money": "Value",
    }
    app = started(labels=labels)
    for text in ("pushy  staff", "coverage", "value_for_money: Value"):
        control(app, "reverse").adder.value = text
    entered("Deal", "Value, plan_choice")(control(app, "groups"))
    assert app.analysis.spec.reverse == ("sales_pressure", "coverage", "value_for_money")
    assert app.analysis.spec.groups == {"Deal": ("value_for_money", "plan_choice")}


def test_the_chosen_model_follows_its_columns_into_a_group_and_out_of_it():
    app = started(report={"model": ["plan_choice", "sales_pressure"]})
    groups = control(app, "groups")
    entered("Deal", "plan_choice, coverage")(groups)
    entered("Deal", "The deal")(control(app, "labels"))
    control(app, "include").adder.value = "Deal"
    assert visit(app, "Model").complete
    assert app.analysis.spec.report.model == ("Deal", "sales_pressure")
    control(app, "groups").remove.click()
    assert message(app) == ""
    assert app.analysis.spec.report.model == ("plan_choice", "coverage", "sales_pressure")
    assert app.analysis.spec.include == ("plan_choice", "coverage")


def test_a_term_of_the_chosen_model_can_name_the_segments():
    app = started(predictors=None, report={"model": ["coverage", "region"]})
    control(app, "by").widget.value = "region"
    assert visit(app, "Model").complete
    assert app.analysis.spec.report.model == ("coverage",)
