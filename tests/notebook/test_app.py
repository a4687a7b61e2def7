"""The app's logic, without a browser."""

import threading

import ipywidgets
import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

import regreport as rr
from regreport.document.views import blocks_of
from regreport.notebook.app import Explorer, data_source
from regreport.progress import track
from tests.notebook.clicks import (
    DRIVERS,
    box,
    control,
    in_sight,
    message,
    predictors,
    settled,
    started,
    visit,
    words,
)


def ols(names):
    data = pd.read_csv("survey.csv")
    return sm.OLS(data["recommend"], sm.add_constant(data[list(names)])).fit()


def test_from_nothing_to_results_with_a_prompt_at_each_step():
    app = Explorer()
    assert "Open a data file" in message(app)
    with pytest.raises(rr.SpecError, match="Open a data file"):
        app.analysis  # noqa: B018
    app.pages["Open"].files.value = "survey.csv"
    assert "Choose the response" in message(app)
    app.pages["Variables"].response.value = "recommend"
    assert message(app) == ""
    assert app.tabs["Importance"].content.blocks == list(
        blocks_of(rr.Analysis("survey.csv", "recommend").importance(intervals=True))
    )


def ticked(app):
    return [words(own.description) for own in predictors(app).boxes.lines if own.value]


def with_an_identifier():
    return rr.datasets.survey(200)[["recommend", *DRIVERS]].assign(respondent_id=range(200))


@pytest.mark.parametrize(
    ("gaps", "said"),
    [
        ([], ""),
        ([(slice(5), "plan_choice", 99)], "more than one way"),
        ([(slice(99), "plan_choice", None), (slice(100, None), "sales_pressure", None)], "No rows"),
    ],
)
def test_only_usable_columns_are_ticked_whatever_holds_up_the_results(gaps, said):
    data = with_an_identifier().astype(float)
    for rows, name, value in gaps:
        data.loc[rows, name] = value
    app = started(data, predictors="value_for_money")
    app.pages["Variables"].usable.click()
    assert said in message(app)
    assert ticked(app) == DRIVERS
    box(predictors(app), "plan_choice").value = False
    assert settled(app).analysis.spec.predictors == tuple(DRIVERS[:3])


def test_a_tick_before_the_data_are_judged_adds_no_unusable_column():
    app = settled(Explorer(with_an_identifier()))
    with app.session._lock:  # so that the app's thread cannot get there first
        app.pages["Variables"].response.value = "recommend"
        app.session.handle(app.session.tick_predictors, ["plan_choice"], False)
    assert settled(app).analysis.spec.predictors == tuple(DRIVERS[:3])


def test_the_column_that_names_a_matrix_s_rows_is_not_ticked():
    pd.read_csv("survey.csv")[["recommend", *DRIVERS]].corr().to_csv("matrix.csv")
    app = started("matrix.csv", predictors=None, correlation_n=300)
    assert ticked(app) == DRIVERS
    box(predictors(app), "plan_choice").value = False
    assert settled(app).analysis.fit().terms == tuple(DRIVERS[:3])


@pytest.mark.parametrize(
    ("title", "view", "result"),
    [
        ("Data", "Audit", lambda analysis: analysis.audit()),
        ("Data", "Correlations", lambda analysis: analysis.correlations()),
        ("Selection", "Methods", lambda analysis: analysis.compare()),
        ("Selection", "Best subsets", lambda analysis: analysis.subsets(best=1)),
        ("Selection", "Stability", lambda analysis: analysis.stability()),
        ("Selection", "Recovery", lambda analysis: analysis.recovery()),
        ("Importance", "Shares", lambda analysis: analysis.importance(intervals=True)),
        ("Importance", "Other measures", lambda analysis: analysis.other_measures()),
        ("Importance", "Dominance", lambda analysis: analysis.dominance()),
        ("Importance", "By segment", lambda analysis: analysis.segments()),
        ("Scores", None, lambda analysis: analysis.scores()),
        ("What if", "Each driver", lambda analysis: analysis.what_if()),
        ("Model", None, lambda analysis: analysis.select("sbc").fit),
    ],
)
def test_a_tab_shows_the_blocks_of_its_result(title, view, result):
    app = started(by="region", resamples=50)
    shown = visit(app, title, view).content.blocks
    assert message(app) == ""
    assert all(block in shown for block in blocks_of(result(app.analysis)))


@pytest.mark.parametrize("options", [{"recode": {"recommend": "top2"}}, {"family": "ordinal"}])
def test_the_tabs_show_a_logistic_or_ordinal_model(options):
    app = started(**options)
    for title, view in [("Selection", "Best subsets"), ("Importance", None), ("Model", None)]:
        shown = visit(app, title, view).content.blocks
        assert shown and message(app) == ""
    labels = [figure.label for figure in shown[0].items]
    assert {"McFadden’s R²", "c statistic"} <= set(labels) and "RMSE" not in labels
    offered = [value for _, value in app.tabs["Model"].options["model"].widget.options]
    assert offered == ["aic", "sbc", "forward", "backward", "stepwise"]
    assert [value for _, value in visit(app, "Selection").order.options[1:]] == ["aic", "sbc"]


def test_a_scenario_is_clicked_together():
    app = started(by="region")
    tab = visit(app, "What if", "A scenario")
    assert "Move one driver" in message(app)
    tab.lines.lines[0].move.value = 1.0
    tab.lines.lines[1].move.value = 0.5
    wanted = app.analysis.what_if({"network_reliability": 1, "value_for_money": 0.5})
    assert settled(app).tabs["What if"].content.blocks == list(blocks_of(wanted))


def test_ticking_terms_moves_the_fit_and_the_report_s_model():
    app = started()
    tab = visit(app, "Model")
    tab.options["model"].widget.value = "backward"
    assert settled(app).analysis.spec.report.model == "backward"
    box(tab.terms, "plan_choice").value = True
    box(tab.terms, "sales_pressure").value = False
    chosen = settled(app).analysis.spec.report.model
    assert set(chosen) == {"network_reliability", "value_for_money", "plan_choice"}
    figures = {item.label: item.cell.value for item in tab.content.blocks[0].items}
    eigenvalues = np.linalg.eigvalsh(pd.read_csv("survey.csv")[list(chosen)].corr())
    assert figures["R²"] == pytest.approx(ols(chosen).rsquared)
    assert figures["Centred condition index"] ** 2 == pytest.approx(
        eigenvalues[-1] / eigenvalues[0]
    )


def test_a_subset_becomes_the_chosen_model_with_its_intercept():
    app = started(intercept="both")
    tab = visit(app, "Selection", "Best subsets")
    terms, _ = tab.subset.value = next(row for _, row in tab.subset.options[1:] if not row[1])
    assert app.analysis.spec.report.model == terms
    assert app.analysis.spec.intercept is False
    tab.options["model"].widget.value = "aic"
    assert app.analysis.spec.intercept == "both"


def test_an_unticked_predictor_leaves_its_group_the_forced_terms_and_the_model():
    model = {"model": ["plan_choice", "price", "network_reliability"]}
    groups, labels = {"price": ["value*"]}, {"price": "Price"}
    app = started(include="plan_choice", groups=groups, labels=labels, report=model)
    for name in ("plan_choice", "value_for_money"):
        box(predictors(app), name).value = False
    assert visit(app, "Model").complete
    assert app.analysis.fit().terms == ("network_reliability", "sales_pressure")
    assert app.analysis.spec.report.model == ("network_reliability",)


def test_a_predictor_can_become_the_response_or_the_weights():
    app = started()
    app.pages["Variables"].response.value = "value_for_money"
    assert message(app) == ""
    control(app, "weights").widget.value = "plan_choice"
    assert app.analysis.fit().terms == ("network_reliability", "sales_pressure")


def test_500_columns_are_searched_by_label_with_few_widgets(monkeypatch):
    values = np.random.default_rng(1).normal(size=(60, 501))
    data = pd.DataFrame(values, columns=["y", *(f"q{number}" for number in range(500))])
    made = []
    monkeypatch.setattr(ipywidgets.Widget, "_widget_construction_callback", made.append)
    app = settled(Explorer(data))
    page = app.pages["Variables"]
    page.response.value = "y"
    assert "Tick the predictors" in message(app)
    app.session.handle(app.session.set, "labels", {"q7": "Price <b>", "q499": "Fair PRICE"})
    page.search.value = "price"
    assert [name for _, name in page.response.options] == ["y", "q7", "q499"]
    assert words(box(page.predictors, "q7").description) == "Price <b> q7"
    page.predictors.tools.children[1].click()
    assert settled(app).analysis.spec.predictors == ("q7", "q499")
    assert len(made) < 300


def test_each_question_is_one_click_and_answers_add_up():
    data = rr.datasets.survey(300)
    data.loc[:5, "plan_choice"], data.loc[10:14, "sales_pressure"] = 99, 77
    app = started(data)
    for left in (2, 1):
        cards = settled(app).notices.questions.children
        assert len(cards) == left
        assert app.tabs["Importance"].output.value == ""
        cards[0].children[1].children[0].click()
    assert message(app) == ""
    assert app.analysis.spec.missing_codes == {"plan_choice": (99,), "sales_pressure": (77,)}
    assert app.analysis.audit().rows_used == 289


def test_a_question_about_the_file_comes_before_any_column():
    with pd.ExcelWriter("two.xlsx") as book:
        rr.datasets.survey(40).to_excel(book, sheet_name="May", index=False)
        rr.datasets.beal(40).to_excel(book, sheet_name="June", index=False)
    app = settled(Explorer("two.xlsx"))
    app.notices.questions.children[0].children[1].children[1].click()
    assert "Choose the response" in message(app)
    assert "x10" in app.session.columns


def test_a_mistake_is_a_sentence_and_the_app_goes_on():
    app = started()
    alpha = control(app, "alpha_enter").widget
    alpha.value = "7"
    assert "“p to enter”" in message(app) and "alpha_enter" not in message(app)
    assert alpha.value == "0.15"
    assert app.tabs["Importance"].complete
    alpha.value = "0.1"
    assert message(app) == ""


def test_a_fault_of_ours_is_shown_too(monkeypatch):
    app = started()
    monkeypatch.setattr(rr.Analysis, "correlations", lambda self: 1 / 0)
    visit(app, "Data", "Correlations")
    assert "ZeroDivisionError" in message(app)
    assert visit(app, "Data", "Audit").complete


def test_a_correlation_matrix_keeps_its_shares_and_says_why_it_has_no_intervals():
    matrix = pd.read_csv("survey.csv")[["recommend", *DRIVERS]].corr()
    app = settled(Explorer(rr.Analysis.from_correlation(matrix, "recommend", 300)))
    assert "no rows" in message(app)
    assert "network_reliability" in app.tabs["Importance"].output.value
    assert visit(app, "Model").complete


def test_only_the_visible_tab_is_computed_and_the_file_is_read_once(monkeypatch):
    calls = []

    def counted(name, real):
        return lambda *given, **more: calls.append(name) or real(*given, **more)

    monkeypatch.setattr(data_source, "open_dataset", counted("open", data_source.open_dataset))
    for name in ("compare", "correlations", "importance", "report"):
        monkeypatch.setattr(rr.Analysis, name, counted(name, getattr(rr.Analysis, name)))
    app = settled(Explorer("survey.csv"))
    visit(app, "Data", "Correlations")
    app.pages["Variables"].response.value = "recommend"
    box(predictors(settled(app)), "coverage").value = False
    visit(settled(app), "Code")
    visit(app, "Data", "Correlations")
    assert calls == ["open", "correlations", "correlations"]


@pytest.fixture
def held(monkeypatch):
    """Holds the next call for intervals, which heeds no Cancel, until it is released."""
    reached, release, real, threads = (
        threading.Event(),
        threading.Event(),
        rr.Analysis.importance,
        [],
    )

    def importance(self, *, intervals=False):
        result = real(self, intervals=intervals)
        if intervals and not reached.is_set():
            threads.append(threading.current_thread())
            reached.set()
            release.wait(120)
        return result

    def let_go():
        release.set()
        threads[0].join()

    monkeypatch.setattr(rr.Analysis, "importance", importance)
    app = Explorer(rr.Analysis("survey.csv", "recommend", DRIVERS, resamples=50))
    assert reached.wait(120)
    yield app, let_go
    let_go()


def test_the_quick_result_comes_first_and_outlasts_cancel(held):
    app, let_go = held
    tab, quick = app.tabs["Importance"], list(blocks_of(app.analysis.importance()))
    assert app.status.working
    assert tab.content.blocks == quick
    app.status.cancel.click()
    assert words(app.status.text.value) == "Cancelled."
    let_go()
    assert tab.content.blocks == quick
    app.status.resume.click()
    assert settled(app).tabs["Importance"].content.blocks != quick


def test_a_newer_change_supersedes_older_work_which_never_shows(held):
    app, let_go = held
    output = app.tabs["Importance"].output
    with app.session._lock:  # so that the new work cannot end before it is looked at
        box(predictors(app), "plan_choice").value = False
        assert "rra-stale" in output._dom_classes
    app.wait()
    let_go()
    assert "rra-stale" not in output._dom_classes
    assert "value_for_money" in output.value
    assert "plan_choice" not in output.value


def test_cancel_stops_the_work_and_leaves_no_stale_result(monkeypatch):
    app = started()
    tab, running, threads = visit(app, "Data", "Correlations"), threading.Event(), []

    def endless(self):
        threads.append(threading.current_thread())
        for _ in track("Counting", iter(int, 1)):
            if "Counting" in app.status.text.value:
                running.set()

    monkeypatch.setattr(rr.Analysis, "correlations", endless)
    box(predictors(app), "plan_choice").value = False
    assert running.wait(120)
    app.status.cancel.click()
    threads[0].join(120)
    assert not threads[0].is_alive()
    assert tab.output.value == ""


def listed(checklist):
    return [words(own.description) for own in checklist.boxes.lines]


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
