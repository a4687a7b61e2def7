"""Interactions against statsmodels, relaimpo and brute force."""

from itertools import combinations, permutations

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

import regreport as rr
from regreport.stats.hierarchy import random_orderings, within_hierarchy

PAIRS = [["a", "b"], ["a", "g"], ["g", "h"]]


def simulated(n=240, seed=3):
    random = np.random.default_rng(seed)
    common = random.normal(size=n)
    frame = pd.DataFrame({name: common + random.normal(size=n) for name in "abc"})
    frame["g"] = random.choice(["east", "north", "west"], n, p=[0.5, 0.3, 0.2])
    frame["h"] = random.choice(["own", "rent", "share"], n, p=[0.5, 0.3, 0.2])
    signal = 0.4 * frame.a * frame.b + 0.5 * frame.c + 0.7 * frame.a * (frame.g == "north")
    return frame.assign(y=signal + random.normal(size=n))


def ols(frame, terms):
    return smf.ols("y ~ " + " + ".join(["1", *terms]), frame).fit()


def hierarchical(terms):
    return all(parent in terms for term in terms for parent in term.split(":"))


def every_fit(frame, terms):
    subsets = (s for size in range(len(terms) + 1) for s in combinations(terms, size))
    return {frozenset(own): ols(frame, own) for own in subsets if hierarchical(own)}


@pytest.fixture(scope="module")
def frame():
    return simulated()


@pytest.fixture(scope="module")
def analysis(frame):
    return rr.Analysis(frame, "y", ["c"], interactions=PAIRS, resamples=60)


@pytest.fixture(scope="module")
def fits(frame, analysis):
    return every_fit(frame, list(analysis.terms.index))


def test_coefficients_and_predictions_match_statsmodels(frame, analysis):
    model, oracle = analysis.fit(), ols(frame, analysis.terms.index)
    assert model.terms == ("c", "a", "b", "g", "h", "a:b", "a:g", "g:h")
    expected = oracle.params.rename(lambda name: name.replace("T.", ""))
    assert model.table["estimate"].to_dict() == pytest.approx(expected.to_dict())
    new = simulated(30, seed=4)
    assert np.allclose(model.predict(new), oracle.predict(new))
    part = analysis.fit(["a:g"])
    assert part.terms == ("a", "g", "a:g")
    assert np.allclose(part.predict(new[["a", "g"]]), ols(frame, part.terms).predict(new))


def test_a_parent_is_tested_with_its_interactions(analysis, fits):
    tests = analysis.fit().term_tests
    for term in tests.index:
        rest = frozenset(own for own in tests.index if term not in (own, *own.split(":")))
        f, p, df = fits[frozenset(tests.index)].compare_f_test(fits[rest])
        assert tuple(tests.loc[term, ["f", "p", "df"]]) == pytest.approx((f, p, df))


@pytest.mark.parametrize("options", [{}, {"errors": "robust"}, {"cluster": "store"}])
def test_nothing_depends_on_a_zero_or_a_reference(frame, options):
    frame = frame.assign(store=np.arange(len(frame)) // 4)
    levels = pd.CategoricalDtype(["west", "north", "east"], ordered=True)
    moved = frame.assign(a=frame.a + 50, b=frame.b - 9, g=frame.g.astype(levels))
    first, second = (
        rr.Analysis(own, "y", ["c"], interactions=PAIRS, categorical=["g"], **options)
        for own in (frame, moved)
    )
    pd.testing.assert_frame_equal(first.importance().table, second.importance().table)
    pd.testing.assert_frame_equal(first.compare().kept, second.compare().kept)


def test_all_and_best_subsets_are_the_hierarchical_ones(analysis, fits):
    table = analysis.subsets().table
    listed = dict(zip(map(frozenset, table["terms"]), table["sse"], strict=True))
    assert listed == pytest.approx({terms: own.ssr for terms, own in fits.items() if terms})
    best = analysis.subsets(best=3)
    assert best.proven
    assert list(best.table["terms"]) == list(table.groupby("size").head(3)["terms"])
    for criterion in ("aic", "sbc", "cp", "bic", "rmse"):
        found = analysis.subsets(best=6, criterion=criterion)
        assert found.proven
        assert list(found.table["terms"]) == list(table.nsmallest(6, criterion)["terms"])


@pytest.mark.parametrize("seed", range(4))
def test_searches_of_resamples_match_a_listing(seed):
    options = {"interactions": PAIRS, "include": ["b"] * (seed % 2)}
    problem = rr.Analysis(simulated(90, seed), "y", **options)._problem
    counts = np.random.default_rng(seed).integers(1, 4, (3, 90))
    refit = problem.model.refitter()
    found = within_hierarchy(refit(counts, 0).space(1, True), problem.needs).search(
        1, None, by_terms=False, brief=True
    )
    assert found.proven
    for own, loss in zip(counts, found.loss, strict=True):
        space = within_hierarchy(refit(own[None], 0).space(1, True), problem.needs)
        losses = space.all_losses()
        members = np.arange(len(losses))[:, None] >> np.arange(len(space.widths)) & 1
        assert np.allclose(loss, pd.Series(losses).groupby(members @ space.widths).min())


def test_heuristics_and_stability_keep_hierarchy(analysis):
    for method in ("forward", "backward", "stepwise"):
        model = set(analysis.terms.index if method == "backward" else ())
        for term in analysis.select(method).table["term"]:
            model ^= {term}
            assert hierarchical(model)
    assert {"a", "b", "a:b"} <= set(analysis.select("backward").terms)
    shares = analysis.stability().table
    assert (shares.loc["a:b"] > 0.2).all()
    assert (shares.loc["b"] >= shares.loc["a:b"]).all()


def test_importance_matches_brute_force_over_orders(frame):
    analysis = rr.Analysis(frame, "y", ["c"], interactions=PAIRS[:2])
    table = analysis.importance().table
    fits, steps = every_fit(frame, list(table.index)), []
    for order in permutations(table.index):
        models = [fits.get(frozenset(order[:size])) for size in range(len(order) + 1)]
        if None not in models:
            steps += [
                (term, old.ssr, new.ssr, np.log2(old.mse_resid / new.mse_resid))
                for term, old, new in zip(order, models, models[1:], strict=False)
            ]
    steps = pd.DataFrame(steps, columns=["term", "old", "new", "adjusted"]).set_index("term")
    steps["lmg"] = (steps.old - steps.new) / fits[frozenset()].ssr
    steps["kruskal"], steps["theil_bits"] = (
        1 - steps.new / steps.old,
        np.log2(steps.old / steps.new),
    )
    means = steps.groupby("term").mean().loc[table.index]
    columns = ["lmg", "kruskal", "theil_bits"]
    assert np.allclose(table[columns], means[columns])
    adjusted = means["adjusted"].clip(lower=0)
    assert np.allclose(table["theil_adjusted_share"], adjusted / adjusted.sum())


def test_lmg_matches_relaimpo(frame, analysis):
    """relaimpo's calc.relimp(lm(y ~ a*b + c, frame))$lmg, and then of y ~ a*b + a*g + g*h + c."""
    table = rr.Analysis(frame, "y", ["a", "b", "c"], interactions=[["a", "b"]]).importance().table
    expected = [0.1126886527812, 0.0942896316079, 0.1682899770006, 0.1901476103750]
    assert list(table["lmg"]) == pytest.approx(expected, abs=1e-9)
    expected = {
        "a": 0.12772782081365,
        "b": 0.08779779397082,
        "c": 0.16296091276681,
        "g": 0.01073512907212,
        "h": 0.00704788810362,
        "a:b": 0.19972562776838,
        "a:g": 0.02839445588856,
        "g:h": 0.01222254042878,
    }
    assert analysis.importance().table["lmg"].to_dict() == pytest.approx(expected, abs=1e-9)


def test_sampled_shares_and_intervals_agree_with_exact_ones(analysis):
    exact, sampled = analysis.importance().table, analysis.importance(exact=False)
    assert not sampled.exact
    assert np.allclose(sampled.table["lmg_share"], exact["lmg_share"], atol=0.002)
    limits = analysis.importance(intervals=True).table
    assert exact["lmg"].between(limits["lmg_low"], limits["lmg_high"]).all()


def test_random_orders_are_even():
    needs = np.zeros((5, 5), bool)
    needs[3, [0, 1]] = needs[4, [0, 2]] = True
    orders, counts = np.unique(random_orderings(needs, 32_000, 1), axis=0, return_counts=True)
    places = orders.argsort(axis=1)
    assert all((places[:, child] > places[:, parent]).all() for child, parent in np.argwhere(needs))
    assert len(orders) == 16
    assert np.allclose(counts, 2000, atol=4 * 2000**0.5)


def test_direction_is_unclear_where_the_slope_is_reversed(frame):
    noise = frame.y - frame.y.mean()
    for north, direction in ((1, "positive"), (-2, "unclear")):
        own = frame.assign(y=frame.a * np.where(frame.g == "north", north, 3) + noise / 3)
        table = rr.Analysis(own, "y", ["a"], interactions=[["a", "g"]]).importance().table
        assert list(table["direction"]) == [direction, "unclear", "unclear"]


def test_parents_may_be_grouped_forced_or_curved(frame):
    options = {"groups": {"bc": ["b", "c"]}, "transform": {"a": "quadratic"}}
    analysis = rr.Analysis(frame, "y", ["a"], interactions=[["a", "b"], ["b", "c"]], **options)
    oracle = ols(frame, ["(a + I(a**2)) * b", "b * c"])
    assert np.allclose(analysis.fit().predict(frame), oracle.fittedvalues)
    assert analysis.fit(["b:c"]).terms == ("bc", "b:c")
    forced = analysis.replace(include=["b:c"]).terms["forced"]
    assert list(forced.index[forced]) == ["bc", "b:c"]


@pytest.mark.parametrize("cell", [("east", "own"), ("east", "rent"), ("west", "share")])
def test_an_empty_cell_costs_one_coefficient(frame, cell):
    frame = frame[(frame.g != cell[0]) | (frame.h != cell[1])]
    model = rr.Analysis(frame, "y", ["g"], interactions=[["g", "h"]]).fit()
    assert len(model.table) == 8
    assert np.allclose(model.predict(frame), frame.groupby(["g", "h"]).y.transform("mean"))


def test_an_interaction_goes_with_its_parent(frame):
    frame = frame.assign(copy=2 * frame.a, fixed=1)
    pairs = [["copy", "b"], ["fixed", "c"]]
    analysis = rr.Analysis(frame, "y", ["a"], interactions=pairs)
    assert analysis.fit().terms == ("a", "b", "c")
    said = " ".join(finding.text for finding in analysis.audit().findings)
    assert "“copy × b” is left out, because “copy” is." in said
    assert "“fixed × c” is left out, because “fixed” is." in said


def test_blocks_and_segments_give_the_same_results(frame):
    dd = pytest.importorskip("dask.dataframe")
    options = {"interactions": PAIRS[:2], "by": "h", "errors": "robust", "resamples": 0}
    whole = rr.Analysis(frame, "y", ["c"], **options)
    split = rr.Analysis(dd.from_pandas(frame, npartitions=5), "y", ["c"], **options)
    pd.testing.assert_frame_equal(whole.fit().table, split.fit().table)
    alone = rr.Analysis(frame[frame.h == "own"], "y", ["c"], interactions=PAIRS[:2])
    assert np.allclose(whole.segments().table.loc["own", "lmg"], alone.importance().table["lmg"])


def test_imputed_values_agree_with_their_products():
    frame, random = simulated(1500, seed=8), np.random.default_rng(9)
    chance = np.where(frame.y > frame.y.median(), 0.4, 0.1)
    gappy = frame.assign(**{x: frame[x].mask(random.random(len(frame)) < chance) for x in "ag"})
    analysis = rr.Analysis(gappy, "y", ["c"], interactions=PAIRS[:2], missing="impute")
    problem = analysis._problem
    rows = dict(zip(problem.columns, problem.sample().values[3], strict=False))
    assert set(rows["g[north]"]) == {0, 1}
    for column in ("a:b", "a:g[north]"):
        first, second = column.split(":")
        assert np.allclose(rows[column], rows[first] * rows[second])
    table = analysis.fit().table.loc[["a:b", "a:g[north]"]]
    assert (abs(table["estimate"] - [0.4, 0.7]) < 2.5 * table["std_error"]).all()


def test_a_reference_level_changes_no_imputed_fit(frame):
    gappy = frame.assign(g=frame.g.mask(frame.index % 7 == 0), a=frame.a.mask(frame.index % 9 == 0))
    first = rr.Analysis(gappy, "y", ["c"], interactions=PAIRS[:2], missing="impute")
    second = first.replace(reference={"g": "west"})
    assert np.allclose(first.fit().predict(frame), second.fit().predict(frame))


def test_blocks_test_an_interaction_after_its_parents(analysis, fits):
    table = analysis.blocks([["*"], ["a:*"]]).table
    assert table["terms"].iloc[1] == ("a:b", "a:g")
    small, large = (fits[frozenset([*"abcgh", *more])] for more in ((), ("a:b", "a:g")))
    assert table["f"].iloc[1] == pytest.approx(large.compare_f_test(small)[0])


def test_a_logistic_model_keeps_hierarchy(frame):
    frame = frame.assign(y=(frame.y > 0.5).astype(int))
    analysis = rr.Analysis(
        frame, "y", ["c"], interactions=PAIRS[:2], family="logistic", resamples=20
    )
    terms = list(analysis.terms.index)
    subsets = (s for size in range(len(terms) + 1) for s in combinations(terms, size))
    fits = {
        frozenset(own): smf.logit("y ~ " + " + ".join(["1", *own]), frame).fit(disp=0)
        for own in filter(hierarchical, subsets)
    }
    full = fits[frozenset(terms)]
    assert np.allclose(analysis.fit().predict(frame), full.predict(frame), atol=1e-6)
    assert list(analysis.fit().table["effect"].dropna().index) == ["c"]
    best = analysis.subsets(best=5, criterion="sbc")
    assert best.proven
    ranked = sorted(filter(None, fits), key=lambda own: fits[own].bic)
    assert list(map(frozenset, best.table["terms"])) == ranked[:5]
    orders = [o for o in permutations(terms) if all(frozenset(o[:n]) in fits for n in range(6))]
    table = analysis.importance(intervals=True).table
    for term in terms:
        befores = (frozenset(order[: order.index(term)]) for order in orders)
        gain = np.mean([fits[own | {term}].llf - fits[own].llf for own in befores])
        assert table.at[term, "theil_bits"] == pytest.approx(2 * gain / 240 / np.log(2), rel=1e-5)
    sampled = analysis.importance(exact=False).table
    assert np.allclose(sampled["theil_share"], table["theil_share"], atol=0.002)
    stability = analysis.stability()
    assert stability.proven
    assert (stability.table.loc["b"] >= stability.table.loc["a:b"]).all()


def test_refusals(frame, analysis):
    with pytest.raises(rr.SpecError, match="'a:b' before 'b'"):
        analysis.importance(order=["a", "a:b", "b", "c", "g", "h", "a:g", "g:h"])
    for pair, message in ((["a", "a"], "itself"), (["a", "y"], "response"), (["a", "z"], "no 'z'")):
        with pytest.raises(rr.SpecError, match=message):
            rr.Analysis(frame, "y", interactions=[pair])
    for undefined in (analysis.recovery, analysis.dominance, analysis.other_measures):
        with pytest.raises(rr.UndefinedError, match="interaction"):
            undefined()
