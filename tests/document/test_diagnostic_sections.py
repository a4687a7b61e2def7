"""The sections on correlations, collinearity and residuals."""

import numpy as np
import pandas as pd
import pytest

from regreport.document.blocks import Figure
from tests.document.cases import analysis, blocks, document, edge, linear, section, table, words


def test_harm_is_judged_by_the_centred_index():
    assert edge("demo").fit().collinearity().condition_index > 30
    assert "little harm" in section(document("demo"), "collinearity").headline
    assert "unreliable" in section(document("collinear"), "collinearity").headline


def test_a_rare_reference_category_is_not_mistaken_for_collinearity():
    frame = pd.concat([linear([1])] * 4).assign(code=[1] * 12 + [2, 3, 4] * 396)
    frame["code"] = pd.Categorical(frame["code"].map("level {}".format))
    assert "code[level 1]" in analysis(frame[10:]).fit().table.index  # too tiny to be the reference
    rare = analysis(frame).report(sections="collinearity").document.sections[0]
    assert analysis(frame).fit().table["vif"].max() > 10
    assert rare.headline == "The overlap is among the categories of “code”, whose reference is rare"


@pytest.mark.parametrize(
    ("change", "pattern"),
    [
        (lambda f: f["y"] + 0.5 * f["x1"] ** 2, "a curve"),
        (lambda f: f["x1"] + (f["y"] - f["x1"]) * np.exp(0.5 * f["x1"]), "uneven spread"),
        (lambda f: f["x1"] + np.exp(f["y"] - f["x1"]), "skew"),
    ],
)
def test_the_residuals_headline_names_a_planted_fault(change, pattern):
    frame = linear([1, 0]).assign(y=change)
    headline = analysis(frame).report(sections="residuals").document.sections[0].headline
    assert pattern in headline
    assert "no marked" not in headline
    assert "no marked" in section(document("two predictors"), "residuals").headline


def test_a_category_is_correlated_as_itself_and_not_with_its_own_siblings():
    correlations = section(document("categories"), "correlations")
    closest = table(correlations, "Each predictor")["Closest predictor"]
    assert closest[["kind: b", "kind: c"]].tolist() == ["x1", "x1"]
    assert " vs " not in words(correlations)


def test_no_case_can_be_read_off_a_residual_plot():
    fit = edge("two predictors").fit()
    cases = fit.diagnostics()
    against_fit, normal, against_leverage = blocks(
        section(document("two predictors"), "residuals"), Figure
    )[0].chart.panels
    assert sum(against_fit.counts) == sum(against_leverage.counts) == len(cases)
    assert not np.isin(against_fit.x, cases["fitted"]).any()
    assert not np.isin([*against_fit.y, *normal.y], cases["studentized"]).any()
    assert np.average(against_fit.x, weights=against_fit.counts) == pytest.approx(
        cases["fitted"].mean(), abs=0.02
    )
