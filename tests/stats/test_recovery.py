from itertools import product

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import regreport as rr
from regreport.kernels.factor import Factor
from regreport.stats.linear.planting import with_responses
from regreport.stats.linear.posterior import Posterior


def simulated(effects, n=400, seed=1, halo=0.6):
    """The effects are in about standard errors."""
    random = np.random.default_rng(seed)
    x = random.normal(size=(n, len(effects))) + halo * random.normal(size=(n, 1))
    y = x @ np.divide(effects, np.sqrt(n)) + random.normal(size=n)
    return pd.DataFrame(x).add_prefix("x").assign(y=y)


def recovery(data, **options):
    return rr.Analysis(data, "y", **options).recovery()


def posterior_of(data):
    p = data.shape[1] - 1
    root = Factor.of(data.to_numpy().T).root
    return Posterior(root, np.ones(p, np.int64), np.zeros(p, bool), len(data), True)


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


def test_the_chains_draw_from_the_stated_posterior():
    data = simulated([3, 2, 1, 0, 0], n=60, halo=1)
    posterior = posterior_of(data)
    assert not posterior.doubtful.forced.any()
    centred = (data - data.mean()).to_numpy()
    x, y = centred[:, :-1], centred[:, -1]
    models, weights = np.array(list(product([False, True], repeat=5))), []
    for model in models:
        hat, size = x[:, model] @ np.linalg.pinv(x[:, model]), int(model.sum())
        # With the variance integrated out, the response's density is that of its direction.
        spreads = [np.eye(60) + g * hat for g in posterior.scales]
        evidence = sum(
            np.linalg.det(spread) ** -0.5 * (y @ np.linalg.solve(spread, y) / (y @ y)) ** -29.5
            for spread in spreads
        )
        weights.append(evidence / (5 * np.sum(models.sum(axis=1) == size) if size else 1))
    drawn = posterior.models(20_000, np.random.default_rng(1))
    shares = (drawn[:, None] == models).all(axis=2).mean(axis=0)
    assert_allclose(shares, np.divide(weights, sum(weights)), atol=0.02)


def test_lucky_estimates_are_shrunk_and_plain_ones_are_not(monkeypatch):
    monkeypatch.setattr("regreport.stats.linear.posterior.NEGLIGIBLE", 0)
    data = simulated([30, 2.5, 0], halo=0)
    posterior, random = posterior_of(data), np.random.default_rng(1)
    truths = posterior.truths(np.tile([True, False], (4000, 1)), random)
    drawn = np.linalg.solve(posterior.root[:-1, :-1], truths.signals.T).T
    fit = rr.Analysis(data, "y").fit(["x0", "x1"])
    ratios = drawn[:, :2].mean(axis=0) / fit.table.estimate.iloc[1:].to_numpy()
    assert ratios[0] == pytest.approx(1, abs=0.01)
    assert 0.8 < ratios[1] < 0.97
    assert_allclose(drawn[:, 2], 0, atol=1e-12)
    assert drawn[:, 0].std() == pytest.approx(fit.table.std_error["x0"], rel=0.05)
    assert truths.noise.mean() == pytest.approx(fit.criteria["rmse"], rel=0.01)


def test_planted_terms_are_worth_a_standard_error_and_the_rest_are_nothing():
    posterior = posterior_of(simulated([3, 2, 1, 0, 0]))
    truths = posterior.truths(np.ones((200, 5), bool), np.random.default_rng(1))
    assert 0.3 < truths.members.mean() < 0.9
    for members, signal, noise in zip(truths.members, truths.signals, truths.noise, strict=True):
        inverse = np.linalg.pinv(posterior.root[:-1, :-1][:, members])
        assert_allclose(posterior.root[:-1, :-1][:, members] @ inverse @ signal, signal, atol=1e-9)
        assert (np.abs(inverse @ signal) >= noise * np.linalg.norm(inverse, axis=1)).all()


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
    assert (recovery(simulated([20])).table == [1, 0, 0]).all(axis=None)


def test_forced_terms_are_always_planted_and_never_missed():
    result = recovery(simulated([0, 20]), include=["x0"])
    assert result.planted_terms.tolist() == [1, 1]
    assert (result.table.found == 1).all()


def test_a_pooled_intercept_counts_as_a_term():
    data = simulated([20, 20, 0])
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
