"""Data on which other tools give wrong answers."""

import numpy as np
import pandas as pd
import pytest

import regreport as rr
from tests.stats.oracles import correlated


def summary(analysis):
    shares = analysis.importance().table.sort_index()
    chosen = [sorted(terms) for terms in analysis.compare().table["terms"]]
    return shares[["theil_share", "theil_adjusted_share", "lmg", "p"]].to_numpy(), chosen


def kinds(analysis):
    return {finding.kind: finding for finding in analysis.audit().findings}


@pytest.mark.parametrize(
    "change",
    [
        lambda frame: frame.assign(x1=frame.x1 * 1e-8),
        lambda frame: frame.assign(x1=frame.x1 * 1e8),
        lambda frame: frame.assign(x1=frame.x1 + 1e9),
        lambda frame: frame.assign(y=frame.y * 1e-8, x0=frame.x0 * 1e12),
        lambda frame: frame[frame.columns[::-1]],
        lambda frame: frame.assign(g=pd.Categorical(frame.g, sorted(set(frame.g))[::-1])),
    ],
)
def test_units_offsets_order_and_reference_level_change_nothing(change):
    frame = correlated(1, rows=200, levels=4)
    shares, chosen = summary(rr.Analysis(frame, "y"))
    changed_shares, changed_chosen = summary(rr.Analysis(change(frame), "y"))
    np.testing.assert_allclose(changed_shares, shares, atol=1e-6)
    assert changed_chosen == chosen


def test_the_strongest_term_enters_when_p_values_underflow():
    frame = correlated(2, rows=20_000, predictors=3, levels=3, effects=[1, 3, 2])
    frame["y"] += 2.5 * (frame.g == "level 1")
    steps = rr.Analysis(frame, "y").select("forward").table
    assert (steps["p"].iloc[:3] == 0).all()
    assert steps["term"].tolist() == ["x1", "x2", "g", "x0"]
    assert rr.Analysis(frame, "y").importance().table["p_rank"].tolist() == [4, 1, 2, 3]


def test_a_categorical_is_one_term():
    analysis = rr.Analysis(correlated(3, levels=5), "y")
    assert analysis.fit().criteria["cp"] == pytest.approx(analysis.fit().criteria["k"]) == 9
    assert len(analysis.subsets().table) == 2**5 - 1
    with pytest.raises(rr.SpecError, match="reference level"):
        analysis.fit(intercept=False)
    assert len(analysis.fit(["x0"], intercept=False).table) == 1


def test_only_the_named_terms_are_forced():
    frame = correlated(4, rows=400, effects=[0, 0, 0, 1])
    frame.columns = ["q1", "q2", "q10", "q20", "y"]
    analysis = rr.Analysis(frame, "y", include=["q1", "q2"])
    assert analysis.select("sbc").terms == ("q1", "q2", "q20")
    assert {"q1", "q2"} <= set(analysis.compare().kept_by_all)
    assert list(analysis.importance().table.index) == ["q10", "q20"]


def test_pure_noise_may_choose_the_intercept_alone():
    choice = rr.Analysis(correlated(0, rows=500, effects=[0] * 4), "y").select("sbc")
    assert choice.terms == ()
    assert list(choice.fit.table.index) == ["Intercept"]
    assert choice.fit.criteria["r2"] == pytest.approx(0)


def test_a_wide_factor_of_noise_does_not_lead():
    leads = {"theil_share": 0, "rank": 0}
    for seed in range(20):
        frame = correlated(seed, rows=300, effects=[0.2] * 4)
        frame["g"] = [f"shop {n}" for n in np.random.default_rng(seed).permutation(300) % 50]
        table = rr.Analysis(frame, "y", list(frame.drop(columns="y"))).importance().table
        leads["theil_share"] += table["theil_share"].idxmax() == "g"
        leads["rank"] += table["rank"].idxmin() == "g"
    assert leads["theil_share"] > 0  # so the test would notice an unadjusted ranking
    assert leads["rank"] == 0


def test_with_more_predictors_than_rows_forward_selection_keeps_its_path():
    frame = correlated(5, rows=20, predictors=40, effects=[9, 5] + [0] * 38)
    analysis = rr.Analysis(frame, "y")
    steps = analysis.select("forward").table
    assert steps["term"].tolist()[:2] == ["x0", "x1"]
    assert steps["cp"].isna().all()
    assert steps["aic"].notna().all()
    assert set(analysis.compare().table["terms"].dropna().index) == {"forward", "stepwise"}
    assert "41 parameters" in analysis.compare().undefined["sbc"]
    assert analysis.fit(["x0", "x1"]).criteria["r2"] > 0.9
    for undefined in (analysis.fit, analysis.importance, analysis.subsets):
        with pytest.raises(rr.UndefinedError, match="at least 42 rows"):
            undefined()


def test_an_exact_response_is_named():
    frame = correlated(6).assign(y=lambda frame: 0.1 * frame.x0 + 0.7 * frame.x2 + 3)
    analysis = rr.Analysis(frame, "y")
    for undefined in (analysis.importance, analysis.compare, analysis.stability):
        with pytest.raises(rr.UndefinedError, match="exact function of 'x0' and 'x2',"):
            undefined()
    assert analysis.fit().table["estimate"].tolist() == pytest.approx(
        [3, 0.1, 0, 0.7, 0], abs=1e-12
    )
    assert analysis.fit().table["p"].isna().all()
    assert kinds(analysis)["undefined"].severity == "serious"


@pytest.mark.parametrize(
    ("extra", "reason"),
    [
        (lambda frame: frame.x1, "exact function of “x1”,"),
        (lambda frame: (frame.x0 + 0.3 * frame.x2) * 1e7 + 1e9, "exact function of “x0” and “x2”,"),
        (lambda frame: 0.1, "does not vary"),
        (lambda frame: frame.g.eq(frame.g[0]).map({True: "in", False: "out"}), "function of “g”"),
    ],
)
def test_a_redundant_column_is_named_and_the_rest_analysed(extra, reason):
    frame = correlated(7, levels=3)
    analysis = rr.Analysis(frame.assign(extra=extra), "y", ["x*", "g", "extra"])
    assert reason in kinds(analysis)["set_aside"].text
    pd.testing.assert_frame_equal(
        analysis.importance().table, rr.Analysis(frame, "y").importance().table
    )


def test_mixture_shares_need_no_intercept():
    frame = correlated(8, predictors=3)
    frame[["x0", "x1", "x2"]] = np.random.default_rng(0).dirichlet([1, 1, 1], len(frame))
    analysis = rr.Analysis(frame, "y", intercept=False)
    assert len(analysis.fit().table) == 3
    with pytest.raises(rr.UndefinedError, match="intercept"):
        analysis.importance()


def test_beals_design_keeps_every_column_and_its_digits():
    for seed in range(5):
        frame = rr.datasets.beal(seed=seed, terms=[f"x{i}" for i in range(1, 11)])
        analysis = rr.Analysis(frame, "y")
        assert len(analysis.select("sbc").terms) == 10
        x = np.c_[np.ones(len(frame)), frame.drop(columns="y")]
        sse = np.linalg.qr(np.c_[x, frame.y], mode="r")[-1, -1] ** 2
        assert analysis.subsets().table["sse"].iloc[-1] == pytest.approx(sse, rel=1e-7)


def test_direction_is_unclear_where_correlation_and_coefficient_disagree():
    frame = correlated(9, rows=2000, predictors=3, effects=[2, -0.3, 0])
    frame["x2"] = np.random.default_rng(0).normal(size=2000)
    frame["y"] -= frame.x2
    directions = rr.Analysis(frame, "y").importance().table["direction"]
    assert directions.tolist() == ["positive", "unclear", "negative"]
