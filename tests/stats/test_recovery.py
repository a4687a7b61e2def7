import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from scipy import stats

import regreport as rr
from benchmarks.recovery import DESIGNS, trials
from regreport.kernels.factor import Factor
from regreport.stats.linear.planting import with_responses
from regreport.stats.linear.scenarios import scenarios


def simulated(effects, n=400, seed=1, halo=0.6):
    """The effects are in about standard errors."""
    random = np.random.default_rng(seed)
    x = random.normal(size=(n, len(effects))) + halo * random.normal(size=(n, 1))
    y = x @ np.divide(effects, np.sqrt(n)) + random.normal(size=n)
    return pd.DataFrame(x).add_prefix("x").assign(y=y)


def recovery(data, **options):
    return rr.Analysis(data, "y", **options).recovery()


def scenarios_of(data):
    p = data.shape[1] - 1
    root = Factor.of(data.to_numpy().T).root
    return root, scenarios(root, np.ones(p, np.int64), np.zeros(p, bool), len(data), True)


def test_planted_responses_have_the_distribution_of_rows():
    x = simulated([0, 0], n=12).to_numpy()[:, :2] + 3
    root, count = Factor.of(x.T).with_constant(), 4000
    design = np.column_stack([np.ones(12), x])
    assert_allclose(root.T @ root, design.T @ design)
    signals = np.tile(root @ [1, 2, 0], (count, 1))
    triangles = with_responses(root, signals, np.full(count, 3.0), 12, np.random.default_rng(1))
    estimates = np.linalg.solve(root, triangles[:, :-1, -1].T).T
    errors = np.sqrt(np.linalg.inv(design.T @ design).diagonal())
    t = (estimates - [1, 2, 0]) / errors / (triangles[:, -1:, -1] / 3)
    assert stats.kstest(t, stats.t(9).cdf).pvalue.min() > 0.01
    assert stats.kstest(triangles[:, -1, -1] ** 2 / 9, stats.chi2(9).cdf).pvalue > 0.01


def test_effects_are_planted_at_the_ends_of_their_intervals():
    data = simulated([9, -6, 0, 0, 0, 0])
    root, truths = scenarios_of(data)
    fit = sm.OLS(data.y, sm.add_constant(data[["x0", "x1"]])).fit()
    t = fit.tvalues.iloc[1:].to_numpy()
    for truth, shifts in zip(truths, [(0, -2.5), (2, 2), (1, 1)], strict=True):
        moved = t + np.sign(t) * shifts * np.sqrt(1 + t**2 / (2 * fit.df_resid))
        expected = np.pad(moved * fit.bse.iloc[1:], (0, 4))
        assert_allclose(np.linalg.solve(root[:-1, :-1], truth.signal), expected, atol=1e-12)
        assert truth.members.tolist() == [True] * 2 + [False] * 4
        assert truth.noise == pytest.approx(np.sqrt(fit.scale))


@pytest.mark.parametrize("design", DESIGNS)
def test_the_range_holds_the_true_rate_in_four_data_sets_of_five(design):
    rows = trials(DESIGNS[design], 20, np.random.default_rng(7), responses=1000)
    assert rows.groupby("method").held.mean().min() >= 0.8
    assert rows.found.between(rows.found_low, rows.found_high).all()
    if design in ("None", "10, four times", "10, ten times"):
        assert rows.groupby("method").width.median().max() < 0.2


def test_the_range_narrows_as_effects_grow_clear():
    weak, clear = (recovery(simulated([size] * 4 + [0] * 4)).table.loc["sbc"] for size in (4, 12))
    assert weak.found_high - weak.found_low > 0.5
    assert clear.found_high - clear.found_low < 0.1
    # SBC keeps an idle term when its chi-square passes log n.
    assert clear.found_low < stats.chi2(1).cdf(np.log(400)) ** 4 < clear.found_high


def test_a_verdict_needs_the_whole_range():
    result = recovery(simulated([4] * 4 + [0] * 4))
    assert result.table.found_low["sbc"] < 2 / 3 < result.table.found_high["sbc"]
    assert result.verdicts[["sbc", "adj_r2"]].tolist() == ["uncertain", "unreliable"]
    assert not result.reliable


def test_few_simulations_widen_the_range():
    table = recovery(simulated([20]), resamples=6).table
    wilson = stats.binomtest(2, 2).proportion_ci(2 * stats.norm.cdf(2.5) - 1, "wilson")
    assert_allclose(table[["found_low", "found_high"]], [wilson] * 9)


def test_a_few_strong_effects_favour_sbc():
    result = recovery(simulated([15, 12, 10, 0, 0, 0, 0, 0]))
    assert (result.best, result.reliable, result.planted, result.proven) == (
        "sbc",
        True,
        1000,
        True,
    )
    assert result.planted_terms.iloc[:3].tolist() == [1, 1, 1]
    # AIC keeps a null term when its chi-square passes 2.
    nulls = 8 - result.planted_terms.sum()
    expected = nulls * stats.chi2(1).sf(2)
    assert result.table.false_inclusions["aic"] == pytest.approx(expected, rel=0.15)


@pytest.mark.parametrize("first", [2.5, 500])
def test_many_weak_effects_count_against_sbc_even_beside_a_huge_one(first):
    result = recovery(simulated([first] + [2.5] * 9))
    assert not result.reliable
    assert result.table.found.idxmin() == result.table.omissions.idxmax() == "sbc"


def test_pure_noise_mostly_plants_nothing():
    results = [recovery(simulated([0] * 8, seed=seed), resamples=200) for seed in range(8)]
    assert np.median([result.planted_terms.sum() for result in results]) < 0.5
    assert {result.best for result in results} == {"sbc"}


def test_one_predictor():
    assert_allclose(recovery(simulated([20])).table, [[1, 333 / (333 + 2.5**2), 1, 0, 0]] * 9)


def test_forced_terms_are_always_planted_and_never_missed():
    result = recovery(simulated([0, 20]), include=["x0"])
    assert result.planted_terms.tolist() == [1, 1]
    assert (result.table.found == 1).all()


def test_a_pooled_intercept_counts_as_a_term():
    data = simulated([20, 20, 0])
    noise = sm.OLS(data.y, sm.add_constant(data.drop(columns="y"))).fit().resid
    data["y"] = data.x0 + data.x1 + noise  # no trace of an intercept or of x2
    absent = recovery(data, intercept="both").table
    assert absent.found["sbc"] > 0.7 > 0.3 > absent.found["stepwise"]  # which always has one
    assert recovery(data.assign(y=data.y + 5), intercept="both").table.found["stepwise"] > 0.7
    assert recovery(data, intercept=False).table.found["stepwise"] > 0.7
    assert recovery(simulated([0, 0]), intercept="both").table.found["stepwise"] > 0.4


def test_units_reference_levels_and_column_order_change_nothing():
    data = simulated([8, 3, 2, 0])
    data["area"] = np.array(list("abcd"))[np.digitize(data.x3 + data.x1, [-1, 0, 1])]
    data["shift"] = np.resize(["early", "late", "night"], len(data))
    changed = data.assign(
        x0=data.x0 * 1e-8,
        x1=-data.x1,
        x2=data.x2 + 1e6,
        y=7 - 100 * data.y,
        area=data.area.replace({"a": "z", "c": "A"}),
        shift=data["shift"].replace({"early": "z"}),
    ).iloc[:, ::-1]
    ours, theirs = recovery(data), recovery(changed)
    assert_allclose(theirs.table, ours.table)
    assert_allclose(theirs.planted_terms[ours.planted_terms.index], ours.planted_terms)
    assert not recovery(data, seed=2).table.equals(ours.table)


def test_a_correlation_matrix_gives_what_its_rows_give():
    data = simulated([8, 3, 2, 0])
    from_matrix = rr.Analysis.from_correlation(data.corr(), "y", len(data))
    assert_allclose(from_matrix.recovery().table, recovery(data).table)


def test_beals_design_keeps_its_accuracy():
    result = recovery(rr.datasets.beal(terms=["x2", "x7", "x9"]), resamples=300)
    assert (result.best, result.reliable) == ("sbc", True)


def test_the_work_is_sized_by_the_problem():
    assert 100 <= recovery(simulated([5] * 30)).planted < 1000
    assert recovery(simulated([5] * 3), resamples=7).planted == 7
    with pytest.raises(rr.UndefinedError, match="Set resamples to a number"):
        recovery(simulated([0] * 250))


@pytest.mark.parametrize(
    ("data", "options", "reason"),
    [
        (simulated([1, 1]), {"include": ["x*"]}, "nothing to select"),
        (simulated([1, 1]), {"resamples": 0}, "switched off"),
        (simulated([1] * 9, n=8), {}, "rows"),
        (simulated([1, 1]).eval("y = x0 + x1"), {}, "exact function"),
    ],
)
def test_undefined(data, options, reason):
    with pytest.raises(rr.UndefinedError, match=reason):
        recovery(data, **options)
