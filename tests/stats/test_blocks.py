"""Hierarchical regression, and models side by side."""

import numpy as np
import pytest
import statsmodels.formula.api as smf
from statsmodels.stats.anova import anova_lm

import regreport as rr
from tests.stats.stratified import stratified

BLOCKS = [["a"], ["b"], ["c", "kind"]]
FORMULAS = ["y ~ 1", "y ~ a", "y ~ a + b", "y ~ a + b + c + kind"]


def analyse(**options):
    return rr.Analysis(stratified(), "y", ["a", "b", "c", "kind"], **{"weights": False} | options)


def test_blocks_are_anova_lm_of_each_pair():
    fits = [smf.ols(formula, stratified()).fit() for formula in FORMULAS]
    tests = [anova_lm(*fits[step : step + 2]).iloc[1] for step in range(3)]
    table = analyse().blocks(BLOCKS).table
    np.testing.assert_allclose(table.r2, [fit.rsquared for fit in fits[1:]])
    np.testing.assert_allclose(table.r2_change, np.diff([fit.rsquared for fit in fits]))
    np.testing.assert_allclose(
        table[["df", "df_error", "f", "p"]],
        [test[["df_diff", "df_resid", "F", "Pr(>F)"]] for test in tests],
    )
    assert table.f.iloc[2] == pytest.approx(6.30436)  # R's anova() of the two lm() fits


def test_logistic_blocks_have_the_likelihood_ratio_test():
    frame = stratified().assign(y=lambda rows: (rows.y > 0) * 1)
    fits = [smf.logit(formula, frame).fit(disp=0) for formula in FORMULAS[1:]]
    steps = analyse(family="logistic").replace(data=frame).blocks(BLOCKS)
    table = steps.table
    np.testing.assert_allclose(table.r2, [fit.prsquared for fit in fits])
    np.testing.assert_allclose(table.chi_square.cumsum(), [fit.llr for fit in fits])
    assert table.p.iloc[2] == pytest.approx(0.00069788, rel=1e-4)  # R's anova(test = "LRT")
    assert "McFadden" in repr(steps)
    assert f"({fits[2].bse.a:.4f})" in repr(steps.side_by_side())


def test_a_correlation_matrix_gives_the_same_blocks():
    matrix = stratified()[["a", "b", "c", "y"]].corr()
    ours = rr.Analysis.from_correlation(matrix, "y", 432).blocks([["a"], ["b", "c"]])
    rows = analyse().blocks([["a"], ["b", "c"]])
    np.testing.assert_allclose(ours.table.iloc[:, 1:], rows.table.iloc[:, 1:])
    assert "Intercept" not in repr(ours.side_by_side())


def test_robust_blocks_have_walds_test():
    theirs = smf.ols(FORMULAS[3], stratified()).fit(cov_type="HC3")
    test = theirs.f_test("c = 0, kind[T.house] = 0, kind[T.room] = 0")
    last = analyse(errors="robust").blocks(BLOCKS).table.iloc[2]
    assert (last.f, last.p) == pytest.approx((test.fvalue, test.pvalue))


def test_design_based_blocks_are_regtermtests():
    table = analyse(weights="w", cluster="site", strata="area").blocks(BLOCKS).table
    # regTermTest(svyglm(y ~ a + b, design), ~b)
    assert table.iloc[1][["f", "df_error", "p"]].tolist() == pytest.approx(
        [9.15114, 22, 0.00622176]
    )
    # regTermTest(svyglm(y ~ a + b + c + kind, design), ~c + kind, method = "WorkingWald")
    assert table.f.iloc[2] * 3 == pytest.approx(7.911294)


def test_a_term_enters_with_the_first_block_that_has_it():
    expected = analyse().blocks(BLOCKS).table
    for blocks in (["a", ["a", "B"], ["*"]], [["a"], ["a", "b"], ["a", "b", "kind", "c"]]):
        assert analyse().blocks(blocks).table.equals(expected)
    forced = analyse(include=["c"]).blocks({"Controls": ["kind"], "Rest": ["*"]}).table
    assert forced.terms.to_dict() == {"Controls": ("c", "kind"), "Rest": ("a", "b")}


@pytest.mark.parametrize(
    ("blocks", "message"),
    [
        ([], "needs lists of terms"),
        ("a", "needs lists of terms"),
        ([["a"], None], "a list of terms in place of None"),
        ([["a"], ["a"]], "'Block 2' adds no term"),
        ([["a"], ["knd"]], "no 'knd'"),
    ],
)
def test_wrong_blocks_are_refused(blocks, message):
    with pytest.raises(rr.SpecError, match=message):
        analyse().blocks(blocks)


def test_side_by_side_has_each_models_own_numbers():
    analysis = analyse()
    models = [["b"], analysis.select("sbc"), analysis.fit()]
    result = analysis.side_by_side(*models)
    assert result.table.equals(analysis.side_by_side(models).table)
    assert result.table.columns.tolist() == ["Model 1", "Schwarz’s SBC", "Model 3"]
    small = smf.ols("y ~ b", stratified()).fit()
    np.testing.assert_allclose(
        result.table.loc["b", "Model 1"], [small.params.b, small.bse.b, small.pvalues.b]
    )
    assert result.estimates["Model 1"].dropna().index.tolist() == ["Intercept", "b"]
    assert result.criteria.loc[["n", "r2"], "Model 1"].tolist() == pytest.approx(
        [432, small.rsquared]
    )
    assert f"({small.bse.b:.4f})" in repr(result)
    assert "cannot be compared" not in repr(result)


def test_models_of_other_cases_are_not_said_to_be_comparable():
    analysis = analyse(by="site")
    fits = {name: analysis.segment(name).fit() for name in ("0", "1")}
    result = analysis.side_by_side(fits)
    assert result.criteria.loc["n"].tolist() == [144, 144]
    assert "cannot be compared" in " ".join(repr(result).split())


def test_both_display_in_a_notebook():
    steps = analyse().blocks({"<b>First</b>": ["a"], "Second": ["*"]})
    for result in (steps, steps.side_by_side()):
        assert "&lt;b&gt;First" in result._repr_mimebundle_()["text/html"]
