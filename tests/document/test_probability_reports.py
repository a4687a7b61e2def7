"""What a reader is told of a logistic or ordinal model."""

import re
from functools import cache

import numpy as np
import pandas as pd
import pytest

import regreport as rr
from regreport.document.blocks import Callout, Figure
from regreport.document.views import blocks_of
from regreport.render import SUFFIXES
from tests.document.cases import (
    SLIPS,
    analysis,
    blocks,
    linear,
    only,
    ratings,
    section,
    table,
    words,
    yes_no,
)


def kinds(frame, sizes=(0, 1.5, -1)):
    frame["kind"] = np.resize(["a", "b", "c"], len(frame))
    frame["y"] += np.resize(sizes, len(frame))
    return frame.assign(y=1 * (frame["y"] > 0))


def separated():
    frame = yes_no([0.6, 0.4])
    return analysis(frame.assign(flag=1 * ((frame["y"] == 1) & (frame.index % 3 == 0))))


def weighted():
    frame = ratings([0.5, 0.3, -0.2, 0], n=600)
    frame = frame.assign(w=1 + frame.index % 3, part=frame.index % 2, x2=frame["x2"].shift(20))
    return analysis(frame, recode={"y": "top2"}, weights="w", by="part", missing="impute")


MODELS = {
    "logistic": lambda: analysis(yes_no([1, -0.5, 0])),
    "ordinal": lambda: analysis(ratings([0.9, 0.6, 0]), family="ordinal"),
    "rare top": lambda: analysis(ratings([0.4, 0.3, 0]), family="ordinal"),
    "weighted": weighted,
    "categories": lambda: analysis(kinds(linear([0.5]))),
    "separated": separated,
    "rare": lambda: analysis(yes_no([1, 0.5, 0], above=2.6)),
    "noise": lambda: analysis(yes_no([0, 0, 0])),
    "one predictor": lambda: analysis(yes_no([1])),
    "curve": lambda: analysis(yes_no([1, 0.5]), transform={"x1": "quadratic"}, errors="robust"),
    "interaction": lambda: analysis(kinds(linear([0.5, 1])), interactions=[("x1", "kind")]),
    "other codes": lambda: analysis(yes_no([1, 0.5]).assign(y=lambda f: 10 + 40 * f["y"])),
}


@cache
def model(name):
    return MODELS[name]()


@cache
def report(name):
    return model(name).report()


def said(name, *sections):
    return words(*(section(report(name).document, own) for own in sections))


@pytest.mark.parametrize("name", MODELS)
def test_a_report_has_no_slip_and_no_word_of_least_squares(name):
    everything = words(*report(name).document.sections)
    assert not SLIPS.search(everything)
    wrong = "variation|linear in the probability|nalysis of variance|F test|SSE|Least squares"
    assert not re.search(f"{wrong}|Not available|Undefined", everything)


@pytest.mark.parametrize("name", ["logistic", "ordinal"])
def test_every_format_and_display_renders(name):
    assert all(map(report(name).render(*SUFFIXES).get, SUFFIXES))
    own = model(name)
    results = [own.fit(), own.fit([]), own.subsets(), own.select("sbc"), own.select("forward")]
    results += [own.compare(), own.importance(), own.other_measures(), own.dominance()]
    assert all(blocks_of(result) for result in results)


@pytest.mark.parametrize("name", ["logistic", "ordinal", "weighted"])
def test_the_front_page_agrees_with_the_tables(name):
    front, tables = said(name, "findings"), section(report(name).document, "regression")
    fitted = table(tables, "Fit of the full").iloc[0]
    assert f"account for {fitted['McFadden’s R²']:.0%} of the differences" in front
    assert f"{fitted['c statistic']:.0%} of the time" in front
    points = float(re.search(r"(?:on|of) “x1” goes with a rise of ([\d.]+) percentage", front)[1])
    effect = table(tables, "Odds ratios").at["x1", "Average effect"]
    assert points == pytest.approx(effect, abs=0.5)


def test_the_outcome_and_its_share_are_stated():
    share = yes_no([1, -0.5, 0])["y"].mean()
    assert f"The outcome is a 1, which {share:.0%} of cases have" in said("logistic", "findings")
    assert "The outcome is an answer of 4 or 5," in said("weighted", "findings")


def test_a_rare_highest_answer_gives_way_to_odds():
    ratio = float(re.search(r"with ([\d.]+) times the odds", said("rare top", "findings"))[1])
    assert ratio == pytest.approx(model("rare top").fit().table.at["x1", "odds_ratio"], rel=0.03)


def test_a_gap_between_categories_is_one_in_the_predicted_chance():
    frame, fitted = kinds(linear([0.5])), model("categories").fit()
    best, worst = (fitted.predict(frame.assign(kind=kind)).mean() for kind in "bc")
    gap = f"“b” rather than “c” on “kind” goes with a rise of {100 * (best - worst):.0f} percentage"
    assert gap in said("categories", "findings")


@pytest.mark.parametrize(("name", "warning"), [("separated", "separation"), ("rare", "is few")])
def test_an_unsound_fit_is_named_on_the_first_page(name, warning):
    assert blocks(report(name).document.sections[0], Callout)
    assert warning in said(name, "findings")
    assert "on “flag” goes with" not in said(name, "findings")


def test_a_perfect_predictor_is_not_put_down_to_chance():
    findings = only("findings", yes_no([1, 0, 0], noise=0))
    assert findings.headline == "The drivers of “y” cannot be ranked"
    assert "“x1” predicts “y” perfectly" in words(findings) and "chance" not in words(findings)


@pytest.mark.parametrize("min_base", [5, 70])
def test_each_point_of_the_calibration_plot_rests_on_enough_cases(min_base):
    checks = only("residuals", yes_no([1, 0.5]), report={"min_base": min_base})
    groups = table(checks, "Calibration")
    assert groups["Cases"].min() >= min_base and groups["Cases"].sum() == 300
    assert blocks(checks, Figure)[0].chart.y == tuple(groups["Observed"])


def test_a_term_whose_odds_are_not_proportional_is_named():
    frame = linear([0.7, 0], n=1500)
    latent = frame["y"] * np.exp(0.5 * frame["x2"])
    checks = only(
        "residuals", frame.assign(y=np.digitize(latent, [-1, 0, 1]) + 1), family="ordinal"
    )
    assert re.search("effects? of .*“x2” differ", words(checks))


def test_a_curve_in_the_log_odds_is_found():
    frame = linear([0.3, 0], n=800)
    frame["y"] = 1 * (frame["y"] + frame["x2"] ** 2 > 1)
    assert "through a link that is curved" in only("findings", frame).headline


def test_nested_rows_are_found():
    frame = linear([1, 0.5], n=800).assign(respondent=lambda f: f.index // 10)
    own = np.random.default_rng(4).standard_normal(80).repeat(10)
    findings = analysis(frame.assign(y=1 * (frame["y"] + 2 * own > 0))).audit().findings
    assert "nested_rows" in {finding.kind for finding in findings}


@pytest.mark.parametrize("family", ["logistic", "ordinal"])
def test_series_that_only_drift_together_give_no_driver(family):
    walks = (0.5 + np.random.default_rng(2).standard_normal((3, 150))).cumsum(axis=1)
    noisy = walks[2] + 10 * np.random.default_rng(3).standard_normal(150)
    answers = pd.qcut(noisy, 2 if family == "logistic" else 4, labels=False)
    months = pd.date_range("2010-01-01", periods=150, freq="MS")
    frame = pd.DataFrame({"month": months, "x1": walks[0], "x2": walks[1], "y": answers})
    headline = only("findings", frame, predictors=["x1", "x2"], family=family).headline
    assert "once movement over time is allowed for" in headline


@pytest.mark.parametrize(
    ("version", "logistic"), [("", False), ("version = 1", False), ("version = 2", True)]
)
def test_an_old_spec_keeps_its_linear_model(version, logistic):
    spec = rr.Spec.from_toml(f'{version}\nresponse = "y"')
    own = rr.Analysis.from_spec(spec, yes_no([1, 0.5]))
    assert ("odds_ratio" in own.fit().table) == logistic
    recorded = own.report(sections="data").document.provenance.spec
    assert (
        rr.Spec.from_toml(recorded).family
        == rr.Spec.from_toml(spec.to_toml()).family
        == spec.family
    )
