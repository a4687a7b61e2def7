"""Logistic and ordinal fits, against statsmodels, R and published figures."""

import subprocess
import sys

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from scipy import optimize, special, stats

import regreport as rr
from regreport.errors import SpecError, UndefinedError
from regreport.stats.inference import row_source
from tests.stats import answers
from tests.stats.answers import FAMILIES

TERMS = ["x0", "x1", "x2", "x3", "g"]


def analysis(frame, family="logistic", predictors=None, **options):
    return rr.Analysis(frame, "y", predictors, family=family, **options)


def findings(analysis):
    return {finding.kind: finding for finding in analysis.audit().findings}


def test_a_logistic_fit_matches_statsmodels():
    frame = answers.survey("logistic", levels=2)
    fit = analysis(frame, reference={"g": "a"}, categorical="g").fit()
    theirs, table = answers.reference(frame, TERMS, "logistic"), fit.table
    expected = np.c_[theirs.params, theirs.bse, theirs.tvalues, theirs.pvalues, theirs.conf_int()]
    assert_allclose(table.iloc[:, :6], expected, rtol=1e-6)
    assert_allclose(table.filter(like="odds_ratio")[1:], np.exp(expected[1:, [0, 4, 5]]), rtol=1e-6)
    margins = theirs.get_margeff(dummy=True)
    points = 100 * np.c_[margins.margeff, margins.conf_int()]
    assert_allclose(table.filter(like="effect")[1:], points, rtol=1e-5)

    fitted, yes = theirs.predict(), frame.y == 1
    assert fit.criteria == pytest.approx(
        {
            "n": 300,
            "k": 6,
            "deviance": -2 * theirs.llf,
            "r2": theirs.prsquared,
            "aic": theirs.aic,
            "sbc": theirs.bic,
            "tjur": fitted[yes].mean() - fitted[~yes].mean(),
            "c": (fitted[yes, None] > fitted[~yes]).mean(),
        }
    )
    test = {"chi_square": theirs.llr, "df": 5, "p": theirs.llr_pvalue}
    assert fit.likelihood_ratio == pytest.approx(test, rel=1e-6, abs=0)
    covariance = theirs.cov_params().to_numpy()[1:, 1:]
    assert_allclose(table.vif[1:], np.diag(covariance) * np.diag(np.linalg.inv(covariance)), 1e-6)


def test_predictions_and_diagnostics_match_statsmodels():
    frame = answers.survey("logistic")
    fit, x = analysis(frame).fit(), sm.add_constant(frame.iloc[:, :-1])
    theirs = sm.GLM(frame.y, x, sm.families.Binomial()).fit(tol=1e-13)
    limits = theirs.get_prediction().summary_frame().drop(columns="mean_se")
    assert_allclose(fit.prediction_intervals(frame), limits, rtol=1e-6)
    assert_allclose(fit.probabilities(frame).xs(1, axis=1, level=1), limits, rtol=1e-6)
    assert_allclose(fit.predict(frame), theirs.fittedvalues)
    influence, ours = theirs.get_influence(), fit.diagnostics()
    assert_allclose(ours.leverage, influence.hat_matrix_diag, rtol=1e-5)
    assert_allclose(ours.studentized, influence.resid_studentized, rtol=1e-5)
    assert_allclose(ours.cooks_d, influence.cooks_distance[0], rtol=1e-5)
    weighted = x.to_numpy() * np.sqrt(theirs.mu * (1 - theirs.mu))[:, None]
    index = np.linalg.cond(weighted / np.linalg.norm(weighted, axis=0))
    assert fit.collinearity().condition_index == pytest.approx(index)
    tenths = pd.DataFrame({"p": theirs.mu, "y": frame.y}).groupby(pd.qcut(theirs.mu, 10, False))
    assert_allclose(fit.calibration()[["predicted", "observed"]], tenths.mean())
    wilson = sm.stats.proportion_confint(tenths.y.sum(), 30, method="wilson")
    assert_allclose(fit.calibration()[["low", "high"]].T, wilson, atol=1e-12)


def test_an_ordinal_fit_matches_statsmodels():
    frame = answers.survey("ordinal", levels=3)
    fit = analysis(frame, "ordinal", reference={"g": "a"}).fit()
    theirs, table = answers.reference(frame, TERMS, "ordinal"), fit.table
    assert list(table.index[:3]) == ["1|2", "2|3", "3|4"]
    assert_allclose(
        table.estimate[:3], theirs.model.transform_threshold_params(theirs.params)[1:-1], 1e-5
    )
    assert_allclose(table.iloc[3:, :2], np.c_[theirs.params, theirs.bse][:6], rtol=1e-4)
    assert fit.criteria["aic"] == pytest.approx(theirs.aic)
    assert fit.criteria["r2"] == pytest.approx(theirs.prsquared)
    chances = theirs.predict()
    assert_allclose(fit.probabilities(frame)["probability"], chances, rtol=1e-5)
    assert_allclose(fit.predict(frame), chances @ [1, 2, 3, 4], rtol=1e-6)
    assert fit.diagnostics().leverage.sum() == pytest.approx(9)
    top = [fit.probabilities(frame.assign(g=level))["probability", 4].mean() for level in "ab"]
    assert table.effect["g[b]"] == pytest.approx(100 * (top[1] - top[0]))
    concordance = (1 + stats.somersd(frame.y, fit.predict(frame).rank()).statistic) / 2
    assert fit.criteria["c"] == pytest.approx(concordance)


def test_the_cheese_tasting_experiment():
    """McCullagh and Nelder's counts, where the score test is Pearson's test of the table."""
    counts = [
        [0, 0, 1, 7, 8, 8, 19, 8, 1],
        [6, 9, 12, 11, 7, 6, 1, 0, 0],
        [1, 1, 6, 8, 23, 7, 5, 1, 0],
        [0, 0, 0, 1, 3, 7, 14, 16, 11],
    ]
    frame = pd.DataFrame({"additive": np.repeat([*"ABCD"], 9), "y": np.tile(range(1, 10), 4)})
    frame["tasters"] = np.ravel(counts)
    fit = analysis(frame, "ordinal", weights="tasters", weight_kind="frequency").fit()
    tasters = frame.loc[frame.index.repeat(frame.tasters)]
    assert fit.criteria["deviance"] == pytest.approx(
        answers.deviance(tasters, ["additive"], "ordinal")
    )
    expected = 52 * fit.probabilities(frame[::9])["probability"].to_numpy()
    pearson = np.sum((counts - expected) ** 2 / expected)
    test = fit.proportional_odds().iloc[0]
    assert [test.chi_square, test.df, test.p] == pytest.approx(
        [pearson, 21, stats.chi2.sf(pearson, 21)]
    )


@pytest.mark.parametrize("options", [{"weights": False}, {"weights": "w"}])
def test_the_test_of_proportional_odds_names_the_term(options):
    frame = answers.survey("ordinal", rows=1500)
    random = np.random.default_rng(3)
    frame["extreme"] = frame.y.isin([1, 4]) + random.normal(size=len(frame))
    frame["w"] = random.uniform(0.3, 3, len(frame))
    table = analysis(frame, "ordinal", ["x*", "extreme"], **options).fit().proportional_odds()
    assert list(table.index[table.p_holm < 0.01]) == ["All terms", "extreme"]


def test_design_based_errors_match_r():
    """survey 4.1.1: svyglm and svyolr on svydesign(~store, strata = ~area, weights = ~w)."""
    design = {"weights": "w", "cluster": "store", "strata": "area"}
    logistic, ordinal = (
        analysis(answers.sampled(family), family, ["x*"], **design).fit().table
        for family in FAMILIES
    )
    assert_allclose(logistic.estimate, [-0.447473087, 0.517844108, -0.456296975, 0.440995694])
    assert_allclose(logistic.std_error, [0.161498405, 0.126467602, 0.151420991, 0.143968837])
    assert_allclose(logistic.p, [0.007653835166, 0.000142403579, 0.003927610204, 0.003412626109])
    estimates = [-1.571537960, -0.063393803, 1.539008523, 0.652427504, -0.427038138, 0.527450407]
    assert_allclose(ordinal.estimate, estimates, rtol=1e-6)
    errors = [0.156568762, 0.147338804, 0.184083134, 0.115770401, 0.126745564, 0.111489105]
    assert_allclose(ordinal.std_error, errors, rtol=2e-6)


def test_robust_errors_match_r():
    """sandwich: vcovHC(glm(y ~ x0 + x1 + x2, binomial), "HC3")."""
    fit = analysis(
        answers.sampled("logistic"), predictors=["x*"], weights=False, errors="robust"
    ).fit()
    assert_allclose(fit.table.std_error, [0.1361587058, 0.0994022282, 0.1396410195, 0.1247795215])


@pytest.mark.parametrize("family", FAMILIES)
def test_a_frequency_is_a_repeated_row_and_sampling_weights_have_no_scale(family):
    frame = answers.survey(family).assign(w=np.arange(300) % 3 + 1)

    def tables(data, **options):
        own = analysis(data, family, ["x*"], resamples=20, **options)
        return [own.fit().table, own.importance(intervals=True).table, own.compare().table]

    repeated = tables(frame.loc[frame.index.repeat(frame.w)].reset_index(drop=True), weights=False)
    counted = tables(frame, weights="w", weight_kind="frequency")
    light, heavy = (tables(frame.assign(w=frame.w * unit), weights="w") for unit in (1e-7, 1e5))
    for ours, theirs in zip(counted + light, repeated + heavy, strict=True):
        pd.testing.assert_frame_equal(ours, theirs, rtol=1e-6)


def test_precision_weights_multiply_the_likelihood():
    frame = answers.sampled("logistic")
    own = analysis(frame, predictors=["x*"], weights="w", weight_kind="precision")
    x = sm.add_constant(frame.filter(like="x"))
    theirs = sm.GLM(frame.y, x, sm.families.Binomial(), var_weights=frame.w).fit(tol=1e-13)
    assert_allclose(own.fit().table.iloc[:, :2], np.c_[theirs.params, theirs.bse], rtol=1e-6)
    assert own.subsets().table.deviance.min() == pytest.approx(theirs.deviance)


@pytest.mark.parametrize("family", FAMILIES)
def test_imputation_recovers_the_complete_fit(family):
    frame = answers.survey(family, rows=1000)
    gaps = frame.assign(x0=frame.x0.mask((frame.x1 > 0) & (frame.index % 2 == 0)))
    complete, imputed = analysis(frame, family), analysis(gaps, family, missing="impute")
    whole, ours = complete.fit().table, imputed.fit().table
    assert ((ours.estimate - whole.estimate).abs() < whole.std_error).all()
    assert ours.std_error["x0"] > 1.05 * whole.std_error["x0"]
    assert imputed.importance().table.lmg.sum() == pytest.approx(imputed.fit().criteria["r2"])


@pytest.mark.parametrize("family", FAMILIES)
def test_fits_use_every_partition_where_searches_use_a_sample(family, monkeypatch):
    frame = answers.survey(family, rows=1200).sort_values("y", ignore_index=True)
    whole = analysis(frame, family).fit()
    monkeypatch.setattr(row_source, "SAMPLE_ROWS", 300)
    streamed = analysis(dd.from_pandas(frame, 4), family)
    pd.testing.assert_frame_equal(streamed.fit().table, whole.table, rtol=1e-6)
    assert streamed.fit().criteria["aic"] == pytest.approx(whole.criteria["aic"])
    assert "all 1,200 cases" in findings(streamed)["sampled_rows"].text
    assert streamed.importance().table["rank"]["x0"] == 1


def test_units_and_near_copies_cost_no_accuracy():
    frame = answers.survey("logistic")
    hard = frame.assign(x0=1e9 + 1e3 * frame.x0, x1=frame.x2 + 1e-4 * frame.x1, x3=frame.x3 / 1e9)
    easy, ours = analysis(frame), analysis(hard, numeric=["x*"])
    assert_allclose(
        ours.fit().table.t[["x0", "x1", "x3"]], easy.fit().table.t[["x0", "x1", "x3"]], 1e-6
    )
    assert ours.subsets().table.deviance.min() == pytest.approx(easy.fit().criteria["deviance"])
    assert not {"separation", "not_converged"} & findings(ours).keys()


def test_separation_is_named_and_gives_firths_estimates():
    frame = answers.survey("logistic", terms=2)
    frame["member"] = frame.y * (frame.index % 12 == 0)
    own = analysis(frame)
    assert findings(own)["separation"].columns == ("member",)
    x = sm.add_constant(frame.drop(columns="y")).to_numpy()

    def penalised(slopes):
        p = special.expit(x @ slopes)
        return (
            -stats.bernoulli.logpmf(frame.y, p).sum()
            - np.linalg.slogdet(x.T * p * (1 - p) @ x)[1] / 2
        )

    assert_allclose(
        own.fit().table.estimate, optimize.minimize(penalised, np.zeros(4)).x, atol=1e-4
    )
    others = answers.deviance(frame[frame.member == 0], ["x0", "x1"], "logistic")
    assert own.fit().criteria["deviance"] == pytest.approx(others)
    assert "member" in own.compare().kept_by_all


@pytest.mark.parametrize("family", FAMILIES)
def test_complete_separation_by_two_terms_stops_nothing(family):
    frame = answers.survey(family, rows=200)
    frame["y"] = np.digitize(frame.x1 + frame.x2, [0] if family == "logistic" else [-1, 1])
    own = analysis(frame, family, resamples=20)
    assert findings(own)["separation"].columns == ("x1", "x2")
    assert own.fit().table.estimate.abs().max() < 100
    assert own.select("sbc").terms == own.select("backward").terms == ("x1", "x2")
    assert own.importance(intervals=True).table.lmg.sum() == pytest.approx(1, abs=1e-6)
    assert own.stability().table.sbc[["x1", "x2"]].min() == 1
    assert own.fit().likelihood_ratio["p"] < 1e-30


@pytest.mark.parametrize("events", [3, 20, 200])
def test_a_category_of_one_case_gets_firths_estimate_however_rare_its_answer(events):
    frame = pd.DataFrame({"y": np.arange(1000) < events, "alone": np.arange(1000) == 0}).astype(int)
    own = analysis(frame)
    # Firth's estimate for a two-by-two table adds a half to each cell.
    log_odds_ratio = np.log(1.5 / 0.5) - np.log((events - 0.5) / (1000 - events + 0.5))
    assert findings(own)["separation"].columns == ("alone",)
    assert own.fit().table.estimate["alone"] == pytest.approx(log_odds_ratio, abs=1e-4)


def test_a_far_off_value_is_not_taken_for_separation():
    frame = answers.survey("logistic")
    row = frame.y.idxmax()
    own = analysis(frame.assign(x0=frame.x0.mask(frame.index == row, 1e6)), numeric="x0")
    assert not {"separation", "not_converged"} & findings(own).keys()
    without = analysis(frame.drop(row)).fit().table
    assert_allclose(own.fit().table.iloc[:, :2], without.iloc[:, :2], rtol=1e-4)


def test_a_fit_that_stalls_is_named(monkeypatch):
    from regreport.stats.likelihood import fitting, maximising

    monkeypatch.setattr(maximising, "MOST_STEPS", 1)
    monkeypatch.setattr(
        fitting, "maximise", lambda f, start, n: maximising.maximise(f, 0 * start, n)
    )
    assert findings(analysis(answers.survey("logistic")))["not_converged"].columns == ("x0",)


def test_a_rare_event_is_named_and_a_common_one_is_not():
    frame = answers.survey("logistic")
    assert not findings(analysis(frame))
    rare = analysis(frame.assign(y=frame.y * (frame.y.cumsum() <= 9)))
    assert "Only 9 of the 300 cases" in findings(rare)["rare_event"].text


def test_auto_is_logistic_for_two_values_whatever_a_segment_holds():
    frame = answers.survey("logistic")
    words = frame.assign(y=frame.y.map({0: "No", 1: "Yes"}))
    for same in (words, frame.assign(y=frame.y * 100)):
        pd.testing.assert_frame_equal(
            analysis(same, "auto").fit().table, analysis(frame).fit().table
        )
    frame["wave"] = np.where(frame.index < 150, "first", "second")
    three = analysis(frame.assign(y=frame.y * (1 + (frame.index > 220))), "auto", by="wave")
    assert "rmse" in three.segment("first").fit().criteria
    assert three.segments().bases.r2["first"] == pytest.approx(
        three.segment("first").fit().criteria["r2"]
    )


def test_what_does_not_exist_says_so():
    frame = answers.survey("logistic")
    own = analysis(frame)
    for call in (
        lambda: own.select("cp"),
        lambda: own.subsets(best=1, criterion="bic"),
        lambda: own.fit().criteria["adj_r2"],
        lambda: own.fit().proportional_odds(),
        lambda: own.fit(intercept=False),
        own.recovery,
        analysis(frame, "linear").fit().calibration,
        rr.Analysis.from_correlation(frame.corr(), "y", 300, family="logistic").fit,
    ):
        with pytest.raises(UndefinedError):
            call()
    with pytest.raises(SpecError, match="two values, and 'y' has 4"):
        analysis(answers.survey("ordinal")).fit()
    with pytest.raises(SpecError, match="more than 30"):
        analysis(frame.assign(y=frame.x0 * frame.x1), "ordinal").fit()


def test_a_linear_report_loads_none_of_this():
    code = "import regreport, sys; regreport.demo().report(); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout
    assert b"stats.linear" in modules
    assert b"stats.likelihood" not in modules
    assert b"kernels.logit" not in modules


@pytest.mark.parametrize("seed", range(25))
def test_a_far_off_case_beside_a_rare_event_leaves_a_finite_fit(seed):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame({"a": random.normal(size=60), "spend": random.lognormal(2, 1, 60)})
    frame["flag"], frame["y"] = 1 * (frame.index % 29 == 0), 1 * (random.random(60) < 0.12)
    frame.loc[0, "spend"] *= 300
    table = rr.Analysis(frame, "y", family="logistic").fit().table
    assert np.isfinite(table[["estimate", "std_error"]]).all(axis=None)


@pytest.mark.parametrize("family", ["logistic", "ordinal"])
def test_a_yes_no_driver_has_one_effect_however_it_is_coded(family):
    rng = np.random.default_rng(0)
    x, yes = rng.normal(size=400), rng.integers(2, size=400)
    frame = pd.DataFrame({"y": 1 * (x + 3 * yes + rng.logistic(size=400) > 1), "x": x})
    from_zero, from_one = (
        rr.Analysis(frame.assign(yes=yes + low), "y", family=family).fit().table.loc["yes"]
        for low in (0, 1)
    )
    columns = ["effect", "effect_low", "effect_high"]
    assert from_one[columns].tolist() == pytest.approx(from_zero[columns].tolist())
