import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import stats

import regreport as rr
from regreport.spec import HEURISTICS
from tests.stats import oracles

TERMS = ["x0", "x1", "x2", "x3", "g"]


def tables(analysis):
    fit = analysis.fit()
    return [
        fit.table,
        fit.anova,
        fit.collinearity().table,
        analysis.correlations().p_values,
        analysis.subsets().table,
        analysis.select("stepwise").table,
        analysis.importance(intervals=True).table,
        analysis.stability().errors,
    ]


def assert_same(first, second):
    for ours, theirs in zip(tables(first), tables(second), strict=True):
        pd.testing.assert_frame_equal(ours, theirs, rtol=1e-6)


@pytest.fixture
def frame():
    frame, random = oracles.correlated(1, rows=240, levels=3), np.random.default_rng(1)
    frame["g"] = pd.Categorical(frame.g)
    shop = random.integers(40, size=240)
    return frame.assign(
        y=frame.y + random.normal(size=40)[shop],
        x1=frame.x1 + random.normal(size=40)[shop],
        shop=shop,
        w=random.lognormal(0, 0.5, 240),
        copies=random.integers(1, 4, 240),
    )


@pytest.mark.parametrize("options", [{}, {"cluster": "shop"}, {"missing": "impute"}])
def test_frequency_weights_equal_repeated_rows(frame, options):
    frame.loc[::7, "x2"] = np.nan
    options = options | {"resamples": 40}
    assert_same(
        rr.Analysis(frame, "y", TERMS, weights="copies", weight_kind="frequency", **options),
        rr.Analysis(frame.loc[frame.index.repeat(frame.copies)], "y", TERMS, **options),
    )


def test_the_scale_of_sampling_weights_changes_nothing(frame):
    analysis = rr.Analysis(frame, "y", TERMS, weights="w", cluster="shop", resamples=40)
    assert_same(analysis, analysis.replace(data=frame.assign(w=frame.w * 12345.6)))


def linearised(frame, terms, clustered):
    """statsmodels' sandwich with svyglm's scaling, and svyglm's degrees of freedom."""
    groups = frame.shop.to_numpy() if clustered else np.arange(len(frame))
    fit = sm.WLS(frame.y.to_numpy(), oracles.matrix(frame, terms), frame.w.to_numpy()).fit(
        cov_type="cluster", cov_kwds={"groups": groups, "use_correction": False}
    )
    units = len(set(groups))
    return fit.params, fit.cov_params() * units / (units - 1), units - len(fit.params)


@pytest.mark.parametrize("clustered", [False, True])
@pytest.mark.parametrize("method", HEURISTICS)
def test_steps_use_design_based_wald_tests(frame, method, clustered):
    def p_value(model, term):
        model = [*(other for other in model if other != term), term]
        estimates, covariance, df = linearised(frame, model, clustered)
        last = slice(-2 if term == "g" else -1, None)
        wald = estimates[last] @ np.linalg.solve(covariance[last, last], estimates[last])
        return stats.f.sf(wald / -last.start, -last.start, df)

    options = {"alpha_enter": 0.7, "alpha_stay": 0.01, "cluster": "shop" if clustered else None}
    steps = rr.Analysis(frame, "y", TERMS, weights="w", **options).select(method).table
    assert len(steps)
    assert steps[["action", "term", "p"]].to_numpy().tolist() == [
        [action, term, pytest.approx(p, rel=1e-7)]
        for action, term, p in oracles.stepwise(TERMS, p_value, method, 0.7, 0.01)
    ]


def test_effective_n_is_kishs_over_the_design_effect(frame):
    analysis = rr.Analysis(frame, "y", TERMS[:4], weights="w", cluster="shop")
    estimates, clustered, df = linearised(frame, TERMS[:4], True)
    effect = np.mean((np.diag(clustered) / np.diag(linearised(frame, TERMS[:4], False)[1]))[1:])
    kish = frame.w.sum() ** 2 / (frame.w**2).sum()
    assert analysis.fit().criteria["n"] == pytest.approx(kish / effect)
    t = estimates / np.sqrt(np.diag(clustered))
    np.testing.assert_allclose(analysis.fit().table["p"], 2 * stats.t.sf(abs(t), df))


def test_a_null_predictor_passes_about_one_test_in_twenty():
    passed = []
    for seed in range(300):
        random = np.random.default_rng(seed)
        shop = np.repeat(np.arange(120), 5)
        x, null, noise = random.normal(size=(3, 600)) + random.normal(size=(3, 120))[:, shop]
        weights = random.lognormal(0, 0.4, 600)
        frame = pd.DataFrame({"x": x, "null": null, "y": x + noise, "shop": shop, "w": weights})
        analysis = rr.Analysis(frame, "y", ["x", "null"], weights="w", cluster="shop")
        ignoring = analysis.replace(cluster=None, weights=None)
        passed.append([each.fit().table.at["null", "p"] < 0.05 for each in (analysis, ignoring)])
    ours, naive = np.mean(passed, axis=0)
    assert 0.025 <= ours <= 0.08  # 5%, give or take 2.4 standard errors
    assert naive > 2 * ours


def test_findings_on_weights_bases_and_copies(frame):
    def kinds(data, **options):
        return {found.kind for found in rr.Analysis(data, "y", TERMS, **options).audit().findings}

    assert kinds(frame, weights="w") == {"nested_rows"}  # the shops do differ
    assert kinds(frame.drop(columns="shop"), weights="w") == set()
    assert kinds(frame.assign(w=frame.w**5), weights="w") >= {"extreme_weights"}
    assert "small_base" in kinds(frame.head(40))
    assert kinds(frame.drop(columns="shop").assign(x0=frame.y + frame.x0 / 20)) == {"near_copy"}
    assert kinds(frame.assign(shop=frame.shop % 12), cluster="shop") >= {"few_clusters"}


def test_a_term_wider_than_the_rows_is_passed_over_by_design_based_steps(frame):
    wide = oracles.correlated(2, 12, predictors=16, effects=[3] + [0] * 15).assign(w=frame.w)
    groups = {"rest": [f"x{number}" for number in range(1, 16)]}
    analysis = rr.Analysis(wide, "y", ["x*"], groups=groups, weights="w")
    assert analysis.select("forward").terms == ("x0",)
