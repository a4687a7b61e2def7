"""Shares, searches and steps of logistic and ordinal models, against brute force."""

import itertools
from functools import cache

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose

import regreport as rr
from regreport.stats.likelihood import searching
from tests.stats import answers
from tests.stats.answers import FAMILIES


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("forced", [(), ("x2",)])
def test_shares_match_every_order_fitted_by_statsmodels(family, forced):
    frame = answers.survey(family, terms=3, levels=3)
    deviance = cache(lambda terms: answers.deviance(frame, sorted(terms), family))
    free = [name for name in frame.columns[:-1] if name not in forced]
    drops = pd.DataFrame(
        {
            name: deviance(frozenset(forced + order[:at]))
            - deviance(frozenset(forced + order[: at + 1]))
            for at, name in enumerate(order)
        }
        for order in itertools.permutations(free)
    )
    analysis, null = rr.Analysis(frame, "y", family=family, include=forced), deviance(frozenset())
    table = analysis.importance().table
    assert_allclose(table.theil_bits, drops.mean() / (300 * np.log(2)), rtol=1e-6)
    assert_allclose(table.lmg, drops.mean() / null, rtol=1e-6)
    assert_allclose(table.kruskal, (1 - np.exp(-drops / 300)).mean(), rtol=1e-6)
    assert_allclose(analysis.dominance().table.mean(axis=1), table.lmg)
    assert_allclose(analysis.importance(order=free[::-1]).table.lmg, drops.iloc[-1] / null, 1e-6)
    others = analysis.other_measures().table
    assert others["first"].iloc[0] == pytest.approx(drops.iloc[0, 0] / null)
    assert others["last"].iloc[0] == pytest.approx(drops.iloc[-1, 0] / null)
    assert others.johnson.sum() == pytest.approx(table.lmg.sum())
    listed = analysis.subsets().table
    assert_allclose(listed.deviance, [deviance(frozenset(terms)) for terms in listed.terms])


@pytest.mark.parametrize("family", FAMILIES)
def test_sampled_shares_are_within_a_tenth_of_a_point(family):
    analysis = rr.Analysis(answers.survey(family, rows=600, terms=11, levels=3), "y", family=family)
    exact, sampled = (analysis.importance(exact=exact).table for exact in (True, False))
    assert 0 < sampled.theil_share_error.max() <= 0.001
    assert_allclose(sampled.theil_share, exact.theil_share, atol=0.001)
    assert_allclose(sampled.kruskal, exact.kruskal, atol=0.0005)
    assert sampled.lmg.sum() == pytest.approx(exact.lmg.sum())


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("seed", range(8))
def test_searches_match_the_listing_from_poor_first_models(family, seed, monkeypatch):
    """Small samples, so that some are separated. Only the bounds can find the best."""
    monkeypatch.setattr(
        searching, "_by_wald", lambda fits, *_: [np.ones((1, len(fits.widths)), bool)]
    )
    frame = answers.survey(family, seed, rows=[40, 60, 120, 500][seed % 4], terms=9, levels=4)
    options = {"include": ["x4"], "groups": {"pair": ["x1", "x7"]}} if seed > 3 else {}
    analysis = rr.Analysis(frame, "y", family=family, **options)
    listed = analysis.subsets().table
    for criterion in ("aic", "sbc"):
        found = analysis.subsets(best=4, criterion=criterion)
        assert found.proven
        assert_allclose(found.table[criterion], listed[criterion].nsmallest(4), atol=1e-4)
    found = analysis.subsets(best=2)
    assert found.proven
    assert_allclose(found.table.deviance, listed.groupby("size").head(2).deviance, atol=1e-4)


def test_a_search_that_is_cut_short_says_so(monkeypatch):
    monkeypatch.setattr(searching, "CRITERION_BUDGET", 1)
    analysis = rr.Analysis(answers.survey("logistic", terms=30), "y", family="logistic")
    assert not analysis.select("aic").proven


def test_terms_enter_by_the_score_test_and_leave_by_walds():
    frame = answers.survey("logistic", 2, terms=6, levels=3)
    analysis = rr.Analysis(frame, "y", family="logistic", alpha_enter=1, alpha_stay=1e-30)

    def fitted(terms):
        x = np.column_stack([np.ones(len(frame)), *(answers.columns(frame, [t]) for t in terms)])
        return sm.GLM(frame.y, x, sm.families.Binomial()).fit(tol=1e-13)

    def to_enter(model, term):
        return fitted(model).score_test(exog_extra=answers.columns(frame, [term]))[1].item()

    def to_stay(model, term):
        fit = fitted([*(other for other in model if other != term), term])
        last = np.eye(len(fit.params))[-answers.columns(frame, [term]).shape[1] :]
        return fit.wald_test(last, scalar=True).pvalue.item()

    model = []
    for step in analysis.select("forward").table.itertuples():
        p = {term: to_enter(model, term) for term in frame.columns[:-1] if term not in model}
        assert (step.term, step.p) == (min(p, key=p.get), pytest.approx(min(p.values()), rel=1e-4))
        model.append(step.term)
        assert step.deviance == pytest.approx(fitted(model).deviance)
    for step in analysis.select("backward").table.itertuples():
        p = {term: to_stay(model, term) for term in model}
        assert (step.term, step.p) == (max(p, key=p.get), pytest.approx(max(p.values()), rel=1e-4))
        model.remove(step.term)
    assert not model


@pytest.mark.parametrize("family", FAMILIES)
def test_steps_under_a_design_use_its_errors(family):
    design = {"weights": "w", "cluster": "store", "strata": "area", "alpha_stay": 1e-30}
    analysis = rr.Analysis(answers.sampled(family), "y", ["x*"], family=family, **design)
    first = analysis.select("backward").table.iloc[0]
    assert first.p == pytest.approx(analysis.fit().term_tests.p.max(), rel=1e-4)


@pytest.mark.parametrize("family", FAMILIES)
def test_stability_keeps_true_terms_and_survives_a_lost_level(family):
    frame = answers.survey(family, rows=400, terms=8)
    if family == "ordinal":
        frame["y"] = np.append(5, 2 * frame.y[1:])
    frame["rare"] = 1 * (frame.index < 2)
    result = rr.Analysis(frame, "y", family=family, numeric="y", resamples=40).stability()
    assert list(result.table) == ["aic", "sbc", "forward", "backward", "stepwise"]
    assert result.proven
    assert (result.table.loc["x0"] == 1).all()
    assert result.table.sbc["x7"] < 0.3
    assert 0.75 * frame.y.std() < result.errors.cv_rmse["sbc"] < 0.97 * frame.y.std()


@pytest.mark.parametrize("family", FAMILIES)
def test_intervals_are_as_wide_as_samples_vary(family):
    def table(seed, **asked):
        frame = answers.survey(family, seed, rows=800)
        return rr.Analysis(frame, "y", family=family).importance(**asked).table

    spread = np.std([table(seed).theil_bits[:2] for seed in range(60)], axis=0)
    tables = [table(seed, intervals=True) for seed in range(8)]
    widths = np.mean([(own.theil_bits_high - own.theil_bits_low)[:2] for own in tables], axis=0)
    assert_allclose(widths / (2 * 1.96), spread, rtol=0.25)


@pytest.mark.parametrize("family", FAMILIES)
def test_a_report_with_every_feature_is_written(family):
    frame = answers.sampled(family)
    frame = frame.assign(x1=frame.x1.mask(frame.index % 9 == 0), half=frame.store % 2)
    options = {"weights": "w", "cluster": "store", "missing": "impute", "by": "half"}
    analysis = rr.Analysis(frame, "y", ["x*"], family=family, resamples=20, **options)
    assert analysis.segments().table.groupby("segment").theil_share.sum().tolist() == pytest.approx(
        [1, 1]
    )
    assert {"findings", "segments"} <= {own.name for own in analysis.report().document.sections}
