"""Robust and Newey-West errors, against statsmodels."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

import regreport as rr
from regreport.stats.analyses.limits import resampler_of
from regreport.stats.inference.resampling import Batch

ROWS, LAGS = 240, 4
COVARIANCES = {
    "robust": {"cov_type": "HC3"},
    "newey_west": {"cov_type": "HAC", "cov_kwds": {"maxlags": LAGS}},
}
each_kind = pytest.mark.parametrize("errors", COVARIANCES)


def series(seed=4, rows=ROWS):
    """Simulated, with errors that drift and whose spread follows `spend`."""
    rng = np.random.default_rng(seed)
    smooth = [np.convolve(rng.normal(size=rows + 3), np.ones(4) / 2, "valid") for _ in range(3)]
    data = pd.DataFrame({"spend": smooth[0], "rain": smooth[1], "idle": rng.normal(size=rows)})
    data["shift"] = rng.choice(["early", "late", "night"], rows, p=[0.5, 0.3, 0.2])
    signal = data.spend + 0.3 * data.rain + 0.8 * (data["shift"] == "late")
    return data.assign(y=signal + smooth[2] * np.exp(data.spend / 2))


def reference(data, errors, terms=("spend", "rain", "idle", "shift"), weights=1.0):
    model = smf.wls(f"y ~ {' + '.join(terms)}", data, weights=weights)
    return model.fit(use_t=True, **COVARIANCES[errors])


def std_errors(fitted):
    return fitted.bse.rename(lambda name: name.replace("[T.", "[")).sort_index()


def ours(data, **options):
    return rr.Analysis(data, "y", **options).fit().table["std_error"].sort_index()


@each_kind
def test_every_test_and_interval_uses_them(errors):
    data = series()
    analysis, expected = rr.Analysis(data, "y", errors=errors), reference(data, errors)
    fit, tests = analysis.fit(), expected.wald_test_terms(scalar=True).table
    np.testing.assert_allclose(fit.table["std_error"].sort_index(), std_errors(expected))
    np.testing.assert_allclose(fit.anova.iloc[0][["f", "p"]], [expected.fvalue, expected.f_pvalue])
    p_values = tests["pvalue"][list(fit.terms)].astype(float)
    np.testing.assert_allclose(fit.term_tests["p"], p_values)
    np.testing.assert_allclose(analysis.importance().table["p"], p_values)
    limits = fit.prediction_intervals(data[:9]).drop(columns="predicted")
    np.testing.assert_allclose(
        limits, expected.get_prediction(data[:9]).summary_frame().iloc[:, 2:]
    )


@each_kind
@pytest.mark.parametrize("method", ["forward", "backward"])
def test_each_step_is_a_wald_test_in_its_own_model(errors, method):
    data = series()
    steps = rr.Analysis(data, "y", errors=errors, alpha_enter=1, alpha_stay=1e-9).select(method)
    model = set() if method == "forward" else set(data.columns.drop("y"))
    assert len(steps.table) >= 3
    for step in steps.table.itertuples():
        tests = reference(data, errors, model | {step.term}).wald_test_terms(scalar=True).table
        assert step.p == pytest.approx(tests.at[step.term, "pvalue"])
        model ^= {step.term}


def test_they_are_those_of_rs_sandwich():
    # m = lm(y ~ spend + rain + idle + shift); vcovHC(m, "HC3"); NeweyWest(m, 4, prewhite = FALSE)
    assert ours(series(), errors="robust")["spend"] == pytest.approx(0.12234422458, rel=1e-9)
    assert ours(series(), errors="newey_west")["spend"] == pytest.approx(0.17690936147, rel=1e-9)


@each_kind
def test_precision_weights(errors):
    data = series().assign(w=np.random.default_rng(0).uniform(0.5, 3, ROWS))
    root = np.sqrt(data.w)
    scaled = pd.DataFrame({"y": data.y, "Intercept": 1, "spend": data.spend}).mul(root, axis=0)
    expected = smf.ols("y ~ 0 + Intercept + spend", scaled).fit(**COVARIANCES[errors]).bse
    options = {"weights": "w", "weight_kind": "precision", "predictors": ["spend"]}
    np.testing.assert_allclose(ours(data, errors=errors, **options), expected)


def test_frequencies_are_repeated_rows():
    data = series().assign(w=np.arange(ROWS) % 3 + 1)
    options = {"weights": "w", "weight_kind": "frequency"}
    expected = std_errors(reference(data.loc[data.index.repeat(data.w)], "robust"))
    np.testing.assert_allclose(ours(data, errors="robust", **options), expected)
    with pytest.raises(rr.SpecError, match="one case in each row"):
        ours(data, errors="newey_west", **options)


@each_kind
def test_a_sample_design_keeps_its_own_errors(errors):
    data = series().assign(site=np.arange(ROWS) // 6)
    pd.testing.assert_series_equal(
        ours(data, cluster="site", errors=errors), ours(data, cluster="site")
    )


@pytest.mark.parametrize("format", [None, "%Y-%m-%d", "%d/%m/%Y", "%m/%d/%y", "%d %b %Y"])
def test_rows_are_put_in_the_order_of_their_dates(format, tmp_path):
    data = series()
    days = pd.Series(pd.date_range("2019-11-03", periods=ROWS, freq="3D"))
    data["when"] = days.dt.strftime(format) if format else days
    data.loc[[7, 90], "rain"] = np.nan
    shuffled = data.sample(frac=1, random_state=1)
    if format:
        shuffled.to_csv(shuffled := tmp_path / "days.csv", index=False)
    found = ours(shuffled, errors="newey_west", predictors=["spend", "rain", "idle", "shift"])
    np.testing.assert_allclose(found, std_errors(reference(data.dropna(), "newey_west")))


@pytest.mark.parametrize(
    ("step", "format"), [("Q", "%YQ%q"), ("M", "%B %Y"), ("M", "%Y-%m"), ("W", "%Y-W%U")]
)
def test_periods_are_dates_too(step, format):
    data = series().assign(
        when=pd.period_range("1960-02", periods=ROWS, freq=step).strftime(format)
    )
    options = {"errors": "newey_west", "predictors": ["spend", "rain", "idle", "shift"]}
    found = ours(data.sample(frac=1, random_state=2), **options)
    np.testing.assert_allclose(found, std_errors(reference(data, "newey_west")))


@each_kind
def test_blocks_of_rows_give_the_same(errors, monkeypatch):
    data = series()
    monkeypatch.setattr("regreport.data.design.coder.MOST_CELLS", 18)  # fewer rows than lags
    np.testing.assert_allclose(ours(data, errors=errors), std_errors(reference(data, errors)))


def test_a_category_of_one_is_not_made_certain():
    data = series()
    data.loc[0, "shift"] = "strike"
    robust, classical = ours(data, errors="robust"), ours(data)
    assert robust["shift[strike]"] == pytest.approx(classical["shift[strike]"], rel=0.05)


def test_resamples_of_a_series_take_runs_in_time_order():
    data = series().assign(day=pd.date_range("2021-01-01", periods=ROWS))
    problem = (
        rr.Analysis(data.sample(frac=1, random_state=0), "y", errors="newey_west").fit().problem
    )
    np.testing.assert_array_equal(problem.sample().values[0][-1], data.y)
    runs = resampler_of(problem).bootstrap(Batch(0, 3)).reshape(3, -1, LAGS + 1)
    assert (runs == runs[:, :, :1]).all()
    assert runs.max() > 1


def test_the_sample_of_a_long_series_keeps_neighbours_together(monkeypatch):
    monkeypatch.setattr("regreport.stats.inference.row_source.SAMPLE_ROWS", 1_000)
    data = series(rows=4_000)
    sample = rr.Analysis(data, "y", errors="newey_west").fit().problem.sample()
    places = pd.Index(data.y).get_indexer(sample.values[0][-1])
    assert sample.size == 1_000
    assert np.mean(np.diff(places) == 1) > 0.9


@each_kind
def test_imputing_one_cell_changes_the_steps_little(errors):
    data = series()
    whole = rr.Analysis(data, "y", errors=errors).select("forward").table
    data.loc[3, "idle"] = np.nan
    imputed = rr.Analysis(data, "y", errors=errors, missing="impute").select("forward").table
    np.testing.assert_allclose(imputed["f"][:2], whole["f"][:2], rtol=0.01)
