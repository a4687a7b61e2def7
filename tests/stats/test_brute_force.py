"""Every subset refitted, every ordering walked, and statsmodels."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import regreport as rr
from regreport.spec import CRITERIA, HEURISTICS
from tests.stats import oracles

quick = settings(max_examples=12, deadline=None, derandomize=True, database=None)
frames = st.builds(
    oracles.correlated,
    seed=st.integers(0, 10**6),
    rows=st.integers(14, 200),
    predictors=st.integers(1, 4),
    levels=st.sampled_from([0, 0, 2, 4]),
)


def predictors(frame):
    return [name for name in frame if name != "y"]


@quick
@given(frames, st.sampled_from([True, False, "both"]), st.booleans())
def test_subsets_and_their_winners(frame, intercept, force):
    terms = predictors(frame)
    intercept = True if "g" in frame else intercept
    forced = terms[-1:] * force
    analysis = rr.Analysis(frame, "y", intercept=intercept, include=forced)
    models = {
        (subset, has_one): oracles.criteria(frame, subset, terms, has_one)
        for has_one in ([True, False] if intercept == "both" else [intercept])
        for subset in oracles.every_subset(terms)
        if set(forced) <= set(subset) and (subset or has_one == bool(intercept))
    }
    listing = analysis.subsets().table
    assert len(listing) == sum(bool(subset) for subset, _ in models)
    for row in listing.to_dict("records"):
        expected = models[row.pop("terms"), row.pop("intercept")]
        assert {name: row[name] for name in expected} == pytest.approx(expected, abs=1e-8)

    for criterion in CRITERIA:
        sign = -1 if criterion == "adj_r2" else 1
        ranked = sorted(models, key=lambda model: sign * models[model][criterion])
        choice = analysis.select(criterion)
        assert (choice.terms, choice.intercept) == ranked[0]
        assert analysis.compare().table.at[criterion, "sse"] == pytest.approx(
            models[ranked[0]]["sse"]
        )
        best = analysis.subsets(best=3, criterion=criterion).table
        listed = list(zip(best["terms"], best["intercept"], strict=True))
        assert listed == [model for model in ranked if model[0]][:3]
    two_of_each = listing.groupby(["size", "intercept"]).head(2)
    assert analysis.subsets(best=2).table["terms"].tolist() == two_of_each["terms"].tolist()


@quick
@given(frames, st.booleans(), st.booleans())
def test_importance(frame, force, ordered):
    terms = predictors(frame)
    forced = terms[:1] * (force and len(terms) > 1)
    free = terms[len(forced) :]
    order = free[::-1] if ordered else None
    table = rr.Analysis(frame, "y", include=forced).importance(order=order).table
    expected = oracles.walk_orderings(frame, free, forced, order and [order])
    measures = ["kruskal", "theil_bits", "lmg"]
    np.testing.assert_allclose(table[measures], expected[measures], atol=1e-10)
    adjusted = expected["adjusted"].clip(lower=0)
    for share, amounts in {
        "theil_share": expected["theil_bits"],
        "lmg_share": expected["lmg"],
        "theil_adjusted_share": adjusted,
    }.items():
        np.testing.assert_allclose(table[share], amounts / (amounts.sum() or 1), atol=1e-8)


@quick
@given(frames, st.sampled_from(HEURISTICS), st.sampled_from([(0.15, 0.15), (0.6, 0.05)]))
def test_heuristics(frame, method, alphas):
    def p_value(model, term):
        sse, k = oracles.refit(frame, model)
        without, fewer = oracles.refit(frame, [other for other in model if other != term])
        df = len(frame) - k
        return stats.f.sf((without - sse) / (k - fewer) / (sse / df), k - fewer, df)

    analysis = rr.Analysis(frame, "y", alpha_enter=alphas[0], alpha_stay=alphas[1])
    choice = analysis.select(method)
    expected = oracles.stepwise(predictors(frame), p_value, method, *alphas)
    assert choice.table[["action", "term", "p"]].to_numpy().tolist() == [
        [action, term, pytest.approx(p, rel=1e-7)] for action, term, p in expected
    ]
    if expected:
        assert choice.table["sbc"].iloc[-1] == pytest.approx(choice.fit.criteria["sbc"])


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("weighted", [True, False])
def test_fit_matches_statsmodels(intercept, weighted):
    frame = oracles.correlated(3)
    terms = predictors(frame)
    frame["w"] = np.random.default_rng(0).uniform(0.5, 4, len(frame)) if weighted else 1.0
    options = {"weights": "w", "weight_kind": "precision"} if weighted else {}
    fit = rr.Analysis(frame, "y", terms, intercept=intercept, **options).fit()
    x, scales = oracles.matrix(frame, terms, intercept), np.sqrt(frame["w"].to_numpy())
    theirs = sm.WLS(frame["y"].to_numpy(), x, frame["w"].to_numpy()).fit()
    expected = np.c_[theirs.params, theirs.bse, theirs.tvalues, theirs.pvalues, theirs.conf_int()]
    np.testing.assert_allclose(fit.table.iloc[:, :6], expected, rtol=1e-9)
    assert fit.anova.loc["Model", ["ss", "f", "p"]].tolist() == pytest.approx(
        [theirs.ess, theirs.fvalue, theirs.f_pvalue], rel=1e-9, abs=0
    )
    influence = sm.OLS(frame["y"] * scales, x * scales[:, None]).fit().get_influence()
    np.testing.assert_allclose(
        fit.diagnostics(),
        np.c_[
            theirs.fittedvalues,
            theirs.resid,
            influence.resid_studentized_internal,
            influence.resid_studentized_external,
            influence.hat_matrix_diag,
            influence.cooks_distance[0],
            influence.dffits[0],
            theirs.resid / (1 - influence.hat_matrix_diag),
        ],
    )
    limits = (
        theirs.get_prediction(x[:5], weights=1 + weighted).summary_frame().drop(columns="mean_se")
    )
    np.testing.assert_allclose(fit.prediction_intervals(frame.head().assign(w=2.0)), limits)
    np.testing.assert_allclose(fit.predict(frame), theirs.fittedvalues)


def test_correlations_match_scipy():
    frame = oracles.correlated(4, rows=30)
    result = rr.Analysis(frame, "y").correlations()
    pd.testing.assert_frame_equal(result.table, frame.corr())
    assert result.p_values.at["x1", "y"] == pytest.approx(stats.pearsonr(frame.x1, frame.y).pvalue)


def test_a_correlation_matrix_gives_what_its_rows_give():
    frame = oracles.correlated(5)
    rows = rr.Analysis(frame, "y", groups={"pair": ["x0", "x2"]})
    lower = frame.corr().where(np.tri(5, dtype=bool))
    matrix = rr.Analysis.from_correlation(lower, "y", len(frame), groups={"pair": ["x0", "x2"]})
    pd.testing.assert_frame_equal(matrix.importance().table, rows.importance().table)
    columns = ["t", "p", "beta", "vif"]
    pd.testing.assert_frame_equal(matrix.fit().table[columns], rows.fit().table[columns].iloc[1:])
    assert matrix.compare().table["terms"].equals(rows.compare().table["terms"])
    for needs_rows in (matrix.fit().collinearity, matrix.fit().diagnostics, matrix.stability):
        with pytest.raises(rr.UndefinedError, match="no rows"):
            needs_rows()


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ([[1, 0.9, 0.9], [0.9, 1, -0.9], [0.9, -0.9, 1]], "not positive definite"),
        ([[1, 0.2, 0.1], [0.3, 1, 0.1], [0.1, 0.1, 1]], "differs above and below"),
        ([[2, 0.2, 0.1], [0.2, 1, 0.1], [0.1, 0.1, 1]], "is not 1"),
    ],
)
def test_an_impossible_matrix_is_refused(values, message):
    matrix = pd.DataFrame(values, list("aby"), list("aby"))
    with pytest.raises(rr.DataError, match=message):
        rr.Analysis.from_correlation(matrix, "y", 50).fit()
