"""Durbin-Watson, PRESS, DFFITS and DFBETAS, against statsmodels and refits without each row."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from statsmodels.stats.stattools import durbin_watson

import regreport as rr


def readings(rows=60):
    rng = np.random.default_rng(12)
    data = pd.DataFrame(rng.normal(5, 2, (rows, 2)), columns=["a", "b"])
    return data.assign(
        y=data.a - data.b + rng.normal(size=rows).cumsum(), w=rng.integers(1, 4, rows)
    )


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("weighted", [False, True])
def test_they_match_statsmodels(intercept, weighted, monkeypatch):
    monkeypatch.setattr("regreport.data.design.coder.MOST_CELLS", 50)
    data = readings()
    weights = {"weights": "w", "weight_kind": "precision"} if weighted else {"weights": False}
    fit = rr.Analysis(data, "y", ["a", "b"], intercept=intercept, **weights).fit()
    root = np.sqrt(data.w.to_numpy()) if weighted else np.ones(len(data))
    x = sm.add_constant(data[["a", "b"]]).to_numpy()[:, 1 - intercept :]
    expected = sm.OLS(data.y.to_numpy() * root, x * root[:, None]).fit()
    influence, residuals = expected.get_influence(), expected.resid
    np.testing.assert_allclose(fit.diagnostics()["dffits"], influence.dffits[0])
    np.testing.assert_allclose(fit.diagnostics()["press"], influence.resid_press / root)
    np.testing.assert_allclose(fit.dfbetas(), influence.dfbetas)
    assert list(fit.dfbetas()) == list(fit.table.index)
    assert fit.press == pytest.approx(influence.ess_press)
    lagged = residuals[1:] @ residuals[:-1] / expected.ssr
    assert fit.durbin_watson()[:2] == pytest.approx((durbin_watson(residuals), lagged))


def test_frequencies_are_repeated_rows():
    data = readings()
    counted = rr.Analysis(data, "y", weights="w", weight_kind="frequency").fit()
    repeated = rr.Analysis(data.loc[data.index.repeat(data.w)].drop(columns="w"), "y").fit()
    assert counted.press == pytest.approx(repeated.press)
    assert counted.durbin_watson()[:2] == pytest.approx(repeated.durbin_watson()[:2])
    np.testing.assert_allclose(counted.dfbetas(), repeated.dfbetas().groupby(level=0).first())


def test_dates_order_the_rows_only_if_asked():
    data = readings().assign(day=pd.date_range("2024-02-01", periods=60))
    ordered, shuffled = (
        rr.Analysis(rows, "y", ["a", "b"]).fit() for rows in (data, data.sample(60, random_state=3))
    )
    assert shuffled.durbin_watson().d > 1.5
    assert shuffled.durbin_watson(by_date=True).d == pytest.approx(ordered.durbin_watson().d)
    assert shuffled.durbin_watson(by_date=True).dates == "day"
