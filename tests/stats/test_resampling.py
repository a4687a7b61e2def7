import numpy as np
import pandas as pd
import pytest

import regreport as rr
from regreport.spec import METHODS
from regreport.stats.inference import row_source
from tests.stats.oracles import correlated, matrix

EFFECTS = [0.6, 0.3, 0.1, 0.0]


def widths(analysis):
    table = analysis.importance(intervals=True).table
    return (table["theil_share_high"] - table["theil_share_low"]).to_numpy()


@pytest.mark.parametrize("batch", [1, 30])
def test_a_resamples_factor_is_that_of_its_rows(batch):
    frame = correlated(0, levels=3).assign(w=np.linspace(0.5, 3, 80), shop=np.arange(80) // 4)
    frame["g"] = pd.Categorical(frame.g)
    terms = ["x0", "x1", "x2", "x3", "g"]
    problem = rr.Analysis(frame, "y", terms, weights="w", cluster="shop").fit().problem
    counts = np.random.default_rng(0).integers(0, 4, size=(batch, 20))
    root = problem.model.refitter()(counts[:, frame.shop], 0).roots[0]
    values, weights = np.c_[matrix(frame, terms), frame.y], frame.w * counts[0, frame.shop]
    expected = values.T @ (values * weights.to_numpy()[:, None]) / weights.sum()
    np.testing.assert_allclose(root.T @ root, expected, atol=1e-7)


def test_share_intervals_cover_for_strong_and_weak_drivers():
    covariance = np.eye(4) + 1
    with_y = covariance @ EFFECTS
    whole = np.block([[covariance, with_y[:, None]], [with_y, with_y @ EFFECTS + 1]])
    names, sd = ["x0", "x1", "x2", "x3", "y"], np.sqrt(whole.diagonal())
    population = pd.DataFrame(whole / np.outer(sd, sd), names, names)
    truth = rr.Analysis.from_correlation(population, "y", 10**6).importance().table["theil_share"]
    covered = []
    for seed in range(150):
        analysis = rr.Analysis(
            correlated(seed, 300, effects=EFFECTS), "y", resamples=300, seed=seed
        )
        table = analysis.importance(intervals=True).table
        covered.append(truth.between(table["theil_share_low"], table["theil_share_high"]))
    assert np.mean(covered, axis=0) == pytest.approx(0.95, abs=0.05)  # 2.8 standard errors


def test_equal_drivers_seldom_get_a_leader_and_a_clear_one_does():
    def result(seed, effects):
        frame = correlated(seed, 400, 3, effects=effects)
        return rr.Analysis(frame, "y", resamples=300).importance(intervals=True)

    assert np.mean([len(result(seed, [0.5] * 3).leaders()) == 1 for seed in range(60)]) <= 0.08
    clear = result(0, [1.5, 0.2, 0.2])
    assert clear.leaders() == ("x0",)
    assert clear.table[["rank_low", "rank_high", "tier"]].to_numpy().tolist() == [
        [1, 1, 1],
        [2, 3, 2],
        [2, 3, 2],
    ]
    assert clear.differences()["distinct"].tolist() == [True, True, False]


def test_no_two_terms_of_a_tier_are_distinct():
    result = rr.demo().importance(intervals=True)
    pairs, tier = result.differences(), result.table["tier"]
    same_tier = tier[pairs["first"]].to_numpy() == tier[pairs["second"]].to_numpy()
    assert tier.max() > 2
    assert not pairs["distinct"][same_tier].any()


def test_a_rare_level_and_a_wide_noise_term_get_sound_intervals():
    frame = correlated(1, 300, effects=EFFECTS)
    frame["g"] = [f"shop {number % 40}" for number in range(299)] + ["only once"]
    table = rr.Analysis(frame, "y", ["x*", "g"]).importance(intervals=True).table
    assert table.notna().all(axis=None)
    assert table.at["g", "theil_adjusted_share_low"] == 0
    for measure in ("kruskal", "theil_bits", "theil_share", "theil_adjusted_share", "lmg"):
        assert table[measure].between(table[f"{measure}_low"], table[f"{measure}_high"]).all()


def test_copies_of_a_respondent_do_not_narrow_clustered_intervals():
    frame = correlated(2, 150, effects=EFFECTS).assign(person=range(150))
    stacked = rr.Analysis(pd.concat([frame] * 6), "y", ["x*"])
    single = widths(rr.Analysis(frame, "y", ["x*"]))
    assert widths(stacked.replace(cluster="person")) == pytest.approx(single, rel=0.05)
    assert (widths(stacked) < 0.6 * single).all()


def test_a_sample_of_the_rows_gives_the_intervals_of_all(monkeypatch):
    frame = correlated(3, 6000, effects=EFFECTS)
    expected = widths(rr.Analysis(frame, "y"))
    monkeypatch.setattr(row_source, "SAMPLE_ROWS", 1000)
    assert widths(rr.Analysis(frame, "y")) == pytest.approx(expected, rel=0.2)


def test_past_the_exact_range_intervals_are_as_wide(monkeypatch):
    frame = correlated(4, 500, predictors=14)
    sampled = widths(rr.Analysis(frame, "y", resamples=200))
    monkeypatch.setattr("regreport.stats.analyses.intervals.EXACT_IN_RESAMPLES", 14)
    assert sampled == pytest.approx(widths(rr.Analysis(frame, "y", resamples=200)), abs=0.01)


def test_aic_keeps_noise_at_its_textbook_rate():
    """A null term's chi-square exceeds 2 with probability 0.157. The bootstrap would double it."""
    rates = [
        rr.Analysis(correlated(seed, 400, 8, effects=[1] + [0] * 7), "y", resamples=40)
        .stability()
        .table["aic"]
        for seed in range(40)
    ]
    assert np.mean(rates, axis=0)[0] == 1
    assert np.mean(rates, axis=0)[1:].mean() == pytest.approx(0.157, abs=0.04)


@pytest.mark.parametrize("intercept", [True, False, "both"])
def test_cross_validation_redoes_the_selection_in_each_fold(intercept, monkeypatch):
    monkeypatch.setattr("regreport.stats.problem._design_effect", lambda problem: 1.0)
    # With ten clusters the folds are the clusters, whatever the seed.
    frame = correlated(5, 100, effects=[0.6, 0.2, 0.1, 0]).assign(shop=np.arange(100) % 10)
    analysis = rr.Analysis(frame, "y", ["x*"], cluster="shop", intercept=intercept, resamples=10)
    squares = []
    for shop in range(10):
        training, test = (
            analysis.replace(data=frame[frame.shop != shop], cluster=None),
            frame[frame.shop == shop],
        )
        fits = [*(training.select(method).fit for method in METHODS), training.fit()]
        squares.append([np.mean((test.y - fit.predict(test)) ** 2) for fit in fits])
    expected = np.sqrt(np.mean(squares, axis=0))
    np.testing.assert_allclose(analysis.stability().errors["cv_rmse"], expected, rtol=1e-6)


def test_resampling_says_why_it_cannot_run():
    with pytest.raises(rr.UndefinedError, match="Set resamples to a number"):
        rr.Analysis(correlated(6, 700, predictors=350), "y").stability()
    with pytest.raises(rr.UndefinedError, match="at least 13 rows"):
        rr.Analysis(correlated(6, 10), "y").importance(intervals=True)
    with pytest.raises(rr.UndefinedError, match="switched off"):
        rr.Analysis(correlated(6), "y", resamples=0).stability()
