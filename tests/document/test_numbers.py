"""Every number stands under the heading that names it."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.outliers_influence import variance_inflation_factor

import regreport as rr
from regreport.document.blocks import Figure, KeyFigures
from tests.document.cases import MEASURES, analysis, blocks, document, edge, linear, section, table

LABELS = rr.datasets.SURVEY_OPTIONS["labels"]
DRIVERS = rr.datasets.SURVEY_OPTIONS["predictors"]
SURVEY = rr.datasets.survey()
CRITERIA = {
    "SSE": "sse",
    "R²": "r2",
    "Adjusted R²": "adj_r2",
    "RMSE": "rmse",
    "Mallows’ Cp": "cp",
    "AIC": "aic",
    "Sawa’s BIC": "bic",
    "Schwarz’s SBC": "sbc",
}


def demo_table(name, title):
    return table(section(document("demo"), name), title)


def assert_columns(shown, frame, headings):
    for heading, column in headings.items():
        np.testing.assert_allclose(shown[heading].astype(float), frame[column], err_msg=heading)


@pytest.mark.parametrize("model", ["full", "chosen"])
def test_the_regression_tables_are_statsmodels(model):
    terms = DRIVERS if model == "full" else list(edge("demo").select("sbc").terms)
    x = sm.add_constant(SURVEY[terms])
    ols = sm.OLS(SURVEY["recommend"], x).fit()
    shown = demo_table("regression", f"Coefficients of the {model}")
    assert shown.index.tolist() == ["Intercept", *map(LABELS.get, terms)]
    expected = {
        "Estimate": ols.params,
        "Standard error": ols.bse,
        "t": ols.tvalues,
        "p": ols.pvalues,
        "Lower 95%": ols.conf_int()[0],
        "Upper 95%": ols.conf_int()[1],
        "Beta": (ols.params * x.std() / SURVEY["recommend"].std()).where(x.std() > 0),
        "VIF": [np.nan, *(variance_inflation_factor(x, i + 1) for i in range(len(terms)))],
    }
    if model == "full":
        expected["Holm p"] = [np.nan, *multipletests(ols.pvalues[1:], method="holm")[1]]
    assert set(shown) == set(expected)
    assert_columns(shown, expected, {heading: heading for heading in expected})
    anova = demo_table("regression", f"Analysis of variance of the {model}")
    assert anova["Sum of squares"].tolist() == pytest.approx([ols.ess, ols.ssr, ols.centered_tss])
    assert anova.loc["Model", ["DF", "F"]].tolist() == pytest.approx([len(terms), ols.fvalue])
    criteria = pd.DataFrame([edge("demo").fit(terms).criteria])
    assert_columns(demo_table("regression", f"Fit of the {model}"), criteria, CRITERIA)


@pytest.mark.parametrize(("measure", "heading"), [("theil", "Theil share"), ("lmg", "LMG share")])
def test_shares_and_ranks_follow_the_measure(measure, heading):
    result, share = edge("demo").importance(intervals=True), f"{measure}_share"
    frame = result.table.assign(**result.ranking(measure)).rename(LABELS).sort_values("rank")
    report = edge("demo").report(measure=measure, sections=["findings", "importance"]).document
    findings, importance = report.sections
    bars = blocks(findings, Figure)[0].chart.bars
    assert [(bar.label, bar.value, bar.low, bar.high, bar.group) for bar in bars] == [
        (label, row[share], row[f"{share}_low"], row[f"{share}_high"], f"Tier {row['tier']}")
        for label, row in frame.iterrows()
    ]
    assert [item.cell.value for item in blocks(findings, KeyFigures)[0].items] == [
        pytest.approx(SURVEY["recommend"].mean()),
        edge("demo").fit().criteria["r2"],
        frame[share].max(),
        (edge("demo").fit().term_tests["p_holm"] < 0.05).sum(),
        1000,
    ]
    assert_columns(table(importance, "Measures"), frame, MEASURES)
    ranks = {
        heading: share,
        "Lower 95%": f"{share}_low",
        "Upper 95%": f"{share}_high",
        "Rank": "rank",
        "Best rank": "rank_low",
        "Worst rank": "rank_high",
        "Tier": "tier",
        "p": "p",
        "Rank by p": "p_rank",
    }
    assert_columns(table(importance, "Ranks"), frame, ranks)


def test_the_selection_tables():
    demo = edge("demo")
    compared = demo.compare()
    assert_columns(
        demo_table("selection", "The model that"), compared.table, CRITERIA | {"Terms": "size"}
    )
    steps = {"F": "f", "p": "p", "R²": "r2", "AIC": "aic", "Schwarz’s SBC": "sbc"}
    for method in ("forward", "backward"):
        shown = demo_table("selection", f"Steps of {method}")
        assert_columns(shown, demo.select(method).table, steps)
    marks = blocks(section(document("demo"), "selection"), Figure)[0].chart
    assert np.array_equal(marks.values, compared.kept.rename(LABELS).loc[list(marks.rows)])
    found = demo_table("selection", "How often")["Found exactly"]
    assert found["Schwarz’s SBC"] == demo.recovery().table.at["sbc", "found"]
    errors = {"Cross-validated RMSE": "cv_rmse", "Standard error": "std_error"}
    assert_columns(demo_table("stability", "Error in"), demo.stability().errors, errors)


@pytest.mark.parametrize("name", ["demo", "wide factor", "noise", "both intercepts"])
def test_the_best_point_of_each_curve_is_the_model_that_was_chosen(name):
    chart = blocks(section(document(name), "selection"), Figure)[1].chart
    for title, panel in zip(chart.titles, chart.panels, strict=True):
        criterion = CRITERIA[title]
        best = (max if criterion == "adj_r2" else min)(line.y[line.marked] for line in panel.lines)
        assert best == pytest.approx(edge(name).compare().table.at[criterion, criterion])


def test_with_a_wide_term_a_curve_is_the_best_at_each_number_of_coefficients():
    frame = linear([1, 0.3, 0.1, 0, 0])
    frame["shop"] = np.array([*"abcd"])[np.arange(len(frame)) % 4]
    wide = analysis(frame, resamples=0)
    chart = blocks(wide.report(sections="selection").document.sections[0], Figure)[1].chart
    panel = chart.panels[chart.titles.index("Schwarz’s SBC")]
    listing = wide.subsets().table
    least = listing.groupby([len(terms) + 2 * ("shop" in terms) for terms in listing["terms"]])
    (line,) = panel.lines
    shown = {x: y for x, y in zip(line.x, line.y, strict=True) if x}
    assert panel.x_axis.title == "Coefficients" and max(shown) == 8
    assert shown == pytest.approx({x: least["sbc"].min()[x] for x in shown})


def test_a_negative_aic_is_charted():
    report = analysis(linear([0.1, 0.05, 0], noise=0.05)).report(sections="selection").document
    panels = blocks(report.sections[0], Figure)[1].chart
    assert max(panels.panels[panels.titles.index("AIC")].lines[0].y) < 0


def test_the_correlations_are_pandas():
    expected = SURVEY[["recommend", *DRIVERS]].corr().rename(index=LABELS, columns=LABELS)
    chart = blocks(section(document("demo"), "correlations"), Figure)[0].chart
    assert list(chart.rows) == list(chart.columns) == expected.index.tolist()
    lower = expected.where(np.tri(len(expected), dtype=bool))
    np.testing.assert_allclose(np.array(chart.values, float), lower)
    for label, row in demo_table("correlations", "Each predictor").iterrows():
        others = expected[label].drop([label, LABELS["recommend"]])
        assert row["With the response"] == pytest.approx(expected[label].iloc[0])
        assert row["Closest predictor"] == others.abs().idxmax()
        assert row["With that predictor"] == pytest.approx(others[row["Closest predictor"]])


@pytest.mark.parametrize(("kind", "centered"), [("centred", True), ("uncentred", False)])
def test_the_condition_indices(kind, centered):
    shown = demo_table("collinearity", f"Condition indices and variance proportions, {kind}")
    expected = edge("demo").fit().collinearity(centered).table.rename(columns=LABELS).T
    assert shown.index[2:].tolist() == expected.index[2:].tolist()
    np.testing.assert_allclose(shown, expected)


def test_the_segment_tables():
    segments = section(document("segments"), "importance")
    shown = table(segments, "Theil share in")
    for region, rows in SURVEY.groupby("region"):
        alone = rr.Analysis(rows, "recommend", DRIVERS).importance().table.rename(LABELS)
        np.testing.assert_allclose(shown[region], alone["theil_share"][shown.index])
        assert table(segments, "Bases").at[region, "Rows"] == len(rows)


def test_the_means_in_the_audit():
    shown = demo_table("data", "How each variable")
    np.testing.assert_allclose(shown["Mean"], SURVEY[shown["Column"]].mean())
