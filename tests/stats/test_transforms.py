"""Curves and logs, against statsmodels on columns made by hand or by patsy."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

import regreport as rr
from regreport.stats.analyses.effects import effect_curve

CURVES = {"dose": "quadratic", "age": "spline", "area": "log"}


def plots(rows=400, seed=8):
    """Simulated crops: best at a middling dose, wavy in age, and logarithmic in area."""
    rng = np.random.default_rng(seed)
    data = pd.DataFrame(
        {
            "dose": rng.uniform(0, 12, rows),
            "age": rng.uniform(1, 40, rows),
            "area": rng.lognormal(2, 0.6, rows),
            "soil": rng.choice(["clay", "loam", "sand"], rows),
        }
    )
    signal = -0.2 * (data.dose - 7) ** 2 + 2 * np.sin(data.age / 6) + 3 * np.log(data.area)
    return data.assign(crop=30 + signal + rng.normal(size=rows))


def basis_of(analysis, name):
    return next(own.basis for own in analysis.fit().problem.variables if own.name == name)


def formula(analysis, response="crop"):
    low, *inner, high = basis_of(analysis, "age").knots
    spline = f"cr(age, knots={inner}, lower_bound={low}, upper_bound={high}, constraints='center')"
    return f"{response} ~ dose + I(dose**2) + {spline} + np.log(area) + soil"


@pytest.mark.parametrize("logged", [False, True])
def test_the_fit_and_predictions_for_new_data(logged):
    data, new = plots(), plots(30, seed=9)
    analysis = rr.Analysis(data, "crop", transform=CURVES | ({"crop": "log"} if logged else {}))
    expected = smf.ols(formula(analysis, "np.log(crop)" if logged else "crop"), data).fit()
    fit, undo = analysis.fit(), np.exp if logged else np.asarray
    assert fit.term_tests["df"].to_dict() == {"dose": 2, "age": 4, "area": 1, "soil": 2}
    assert fit.criteria["sse"] == pytest.approx(expected.ssr)
    assert fit.table["vif"].max() < 1.5
    np.testing.assert_allclose(fit.predict(new), undo(expected.predict(new)))
    limits = expected.get_prediction(new).summary_frame().drop(columns="mean_se")
    np.testing.assert_allclose(fit.prediction_intervals(new), undo(limits))


def test_a_curve_is_selected_and_credited_as_a_group_of_its_columns():
    data = plots()
    curved = rr.Analysis(data, "crop", transform={"d*": "quadratic"})
    grouped = rr.Analysis(
        data.assign(square=data.dose**2), "crop", groups={"dose": ["dose", "square"]}
    )
    ours, theirs = curved.importance().table, grouped.importance().table
    np.testing.assert_allclose(ours["theil_bits"], theirs["theil_bits"])
    assert ours.at["dose", "direction"] == "unclear"
    pd.testing.assert_frame_equal(curved.select("stepwise").table, grouped.select("stepwise").table)


def test_the_effect_curve_is_a_prediction_at_the_means():
    data = plots().drop(columns=["soil", "age"])
    options = {"dose": "quadratic", "area": "log", "crop": "log"}
    problem = rr.Analysis(data, "crop", transform=options, errors="robust").fit().problem
    curve = effect_curve(problem, problem.names, True, problem.variables[0], 10)
    expected = smf.ols("np.log(crop) ~ dose + I(dose**2) + np.log(area)", data)
    at = pd.DataFrame({"dose": curve.index, "area": np.exp(np.log(data.area).mean())})
    limits = expected.fit(cov_type="HC3", use_t=True).get_prediction(at).summary_frame()
    np.testing.assert_allclose(curve, np.exp(limits[["mean", "mean_ci_lower", "mean_ci_upper"]]))
    assert min((data.dose <= curve.index[0]).sum(), (data.dose >= curve.index[-1]).sum()) >= 10


def test_knots_do_not_depend_on_the_blocks_or_on_how_rows_are_repeated(monkeypatch):
    data = plots().assign(n=np.arange(400) % 4 + 1)
    monkeypatch.setattr("regreport.data.design.transforming.MOST_DISTINCT", 150)
    repeated = data.loc[data.index.repeat(data.n)].drop(columns="n")
    whole = rr.Analysis(repeated, "crop", transform=CURVES).fit().table
    monkeypatch.setattr("regreport.data.design.coder.MOST_CELLS", 500)
    counted = rr.Analysis(data, "crop", transform=CURVES, weights="n", weight_kind="frequency")
    pd.testing.assert_frame_equal(counted.fit().table, whole)


def test_segments_keep_the_whole_datas_curves_even_where_they_cannot_fill_them():
    data = plots()
    data.loc[data.soil == "sand", "dose"] = np.resize([2.0, 9.0], (data.soil == "sand").sum())
    analysis = rr.Analysis(data, "crop", transform=CURVES, by="soil", resamples=0)
    clay, sand = analysis.segment("clay"), analysis.segment("sand")
    assert basis_of(clay, "age") == basis_of(analysis, "age")
    assert sand.fit().term_tests.at["dose", "df"] == 1
    shares = analysis.segments().table["theil_bits"]
    np.testing.assert_allclose(shares["sand"], sand.importance().table["theil_bits"])


def test_a_group_may_hold_a_curve_under_weights_and_clusters():
    data = plots().assign(w=np.arange(400) % 3 + 1.0, farm=np.arange(400) // 8)
    design = {"weights": "w", "cluster": "farm"}
    ours = rr.Analysis(
        data, "crop", transform={"dose": "quadratic"}, groups={"care": ["dose", "age"]}, **design
    )
    theirs = rr.Analysis(
        data.assign(square=data.dose**2),
        "crop",
        groups={"care": ["dose", "square", "age"]},
        **design,
    )
    pd.testing.assert_frame_equal(ours.fit().term_tests, theirs.fit().term_tests)


def test_imputed_values_agree_with_their_curves_and_keep_them_as_steep():
    data = plots(900)
    whole = rr.Analysis(data, "crop", transform=CURVES).fit().table["estimate"]
    gappy = data.copy()
    gappy[["dose", "age", "area"]] = data[["dose", "age", "area"]].mask(
        np.random.default_rng(2).random((900, 3)) < 0.25
    )
    fit = rr.Analysis(gappy, "crop", transform=CURVES, missing="impute").fit()
    for values in fit.problem.sample().values:
        for variable in fit.problem.variables[:2]:
            own = values[fit.problem.columns_of([variable.name])]
            np.testing.assert_allclose(own, variable.basis.columns(own[0]), atol=1e-9)
    for name in ("dose[square]", "area"):
        assert fit.table.at[name, "ci_low"] < whole[name] < fit.table.at[name, "ci_high"]


@pytest.mark.parametrize(
    ("transform", "message"),
    [
        ({"soil": "spline"}, "'soil' is read as categories"),
        ({"crop": "quadratic"}, "only transform of a response is 'log'"),
        ({"fenced": "quadratic"}, "2 different values .* needs at least 3"),
        ({"change": "log"}, "'change' is zero or negative in 11 rows"),
        ({"dosage": "log"}, "no 'dosage'"),
    ],
)
def test_what_cannot_be_transformed_is_named(transform, message):
    data = plots().assign(fenced=np.arange(400) % 2, change=np.arange(-10, 390) / 7)
    with pytest.raises(rr.RegreportError, match=message):
        rr.Analysis(data, "crop", transform=transform).fit()


def test_a_curve_needs_an_intercept_and_a_log_does_not():
    analysis = rr.Analysis(plots(), "crop", transform=CURVES)
    assert list(analysis.fit(["area"], intercept=False).table.index) == ["area"]
    with pytest.raises(rr.SpecError, match="'dose' is a curve"):
        analysis.fit(["dose"], intercept=False)


def test_a_transform_settles_that_whole_numbers_are_amounts():
    rng = np.random.default_rng(3)
    data = pd.DataFrame({"slot": rng.integers(1, 7, 600), "noise": rng.normal(size=600)})
    data["y"] = np.array([0, 0, 5, -2, 4, -1, 3])[data.slot] + rng.normal(size=600)
    assert rr.Analysis(data, "y", transform={"slot": "spline"}).fit().term_tests["df"]["slot"] == 3


@pytest.mark.parametrize(
    ("include", "kept"), [((), {"dose": 2}), ("twice", {"dose": 1, "twice": 1})]
)
def test_a_curve_that_overlaps_another_predictor(include, kept):
    data = plots()[["dose", "crop"]].assign(twice=lambda own: 2 * own.dose)
    analysis = rr.Analysis(
        data, "crop", transform={"dose": "quadratic"}, include=include, resamples=0
    )
    expected = smf.ols("crop ~ dose + I(dose**2)", data).fit().fittedvalues
    assert analysis.fit().term_tests["df"].to_dict() == kept
    np.testing.assert_allclose(analysis.fit().predict(data), expected)
    assert (
        "is an exact function" in (page := analysis.report().document.model_dump_json())
        or "part of its curve" in page
    )


def test_new_data_with_no_log_are_refused():
    fit = rr.Analysis(plots(), "crop", transform=CURVES).fit()
    with pytest.raises(rr.DataError, match="'area' in the new data holds 0"):
        fit.predict(plots(5).assign(area=0.0))
