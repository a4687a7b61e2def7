import json
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import regreport as rr


def published(shared, name):
    return json.loads((shared / "reference" / name / "expected.json").read_text())["published"]


def assert_as_printed(ours, printed):
    for term, text in printed.items():
        assert ours[term] == pytest.approx(float(text), abs=0.5 * 10.0 ** -len(text.split(".")[1]))


@pytest.fixture(scope="module")
def survey():
    data = rr.datasets.survey(300)
    data["coverage"] += 2 * (data.region == "South")
    return data[["recommend", "coverage", "data_speed", "app_ease", "region", "wave"]]


def r2(data, terms):
    x = pd.get_dummies(data[list(terms)].assign(one=1), drop_first=True).to_numpy(float)
    y = data.recommend.to_numpy(float)
    return 1 - np.var(y - x @ np.linalg.lstsq(x, y)[0]) / np.var(y)


@pytest.mark.parametrize("measure", ["first", "last", "pratt"])
def test_relaimpo_on_swiss(shared, measure):
    analysis = rr.Analysis(shared / "reference/swiss_importance/data.csv", "Fertility")
    printed = published(shared, "swiss_importance")[measure]
    assert_as_printed(analysis.other_measures().table[measure], printed)


def test_johnson_on_mtcars(shared):
    printed = published(shared, "sas_mtcars")["johnson_relative_weights"]
    analysis = rr.Analysis(shared / "reference/sas_mtcars/data.csv", "mpg", printed["vars"])
    assert_as_printed(analysis.other_measures().table.johnson, printed["raw"])


def test_azen_and_budescu(shared):
    matrix = shared / "reference/azen_budescu/correlation.csv"
    dominance = rr.Analysis.from_correlation(matrix, "y", 100).dominance()
    printed = pd.DataFrame(published(shared, "azen_budescu")["conditional_dominance_by_size"])
    assert_allclose(dominance.table.T, printed.astype(float), atol=0.0005)
    assert dominance.dominates.sum(axis=1).tolist() == [3, 0, 0, 0]


@pytest.mark.parametrize("include", [(), ("data_speed", "wave")])
def test_against_refitting_with_wide_and_forced_terms(survey, include):
    analysis = rr.Analysis(survey, "recommend", ["*"], include=include)
    table, by_size = analysis.other_measures().table, analysis.dominance().table
    for term in table.index:
        others = table.index.drop(term)
        gains = [
            np.mean(
                [
                    r2(survey, [*include, *some, term]) - r2(survey, [*include, *some])
                    for some in combinations(others, size)
                ]
            )
            for size in range(len(table))
        ]
        assert_allclose(by_size.loc[term], gains, atol=1e-12)
        assert_allclose(table.loc[term, ["first", "last"]], [gains[0], gains[-1]], atol=1e-12)
    added = r2(survey, survey.columns[1:]) - r2(survey, include)
    assert_allclose(table[["johnson", "pratt"]].sum(), added)
    assert_allclose(table[["johnson_share", "pratt_share"]].sum(), 1)
    assert_allclose(by_size.mean(axis=1), analysis.importance().table.lmg)


def test_units_and_reference_levels_change_nothing(survey):
    changed = survey.assign(
        region=survey.region.replace({"East": "Z", "West": "A"}),
        coverage=survey.coverage * -1e-8,
        app_ease=survey.app_ease + 1e9,
    )
    ours, theirs = (
        rr.Analysis(data, "recommend", ["*"]).other_measures().table for data in (survey, changed)
    )
    assert_allclose(theirs, ours, atol=1e-8)


def test_one_predictor_has_the_whole_fit(survey):
    analysis = rr.Analysis(survey, "recommend", ["coverage"])
    whole = r2(survey, ["coverage"])
    assert_allclose(analysis.other_measures().table, [[whole] * 4 + [1, 1]])
    assert_allclose(analysis.dominance().table, whole)


def test_dominance_refuses_too_many_terms():
    data = pd.DataFrame(np.random.default_rng(1).normal(size=(99, 31))).add_prefix("x")
    analysis = rr.Analysis(data, "x0")
    with pytest.raises(rr.UndefinedError, match="stops at 28 terms"):
        analysis.dominance()
    assert len(analysis.other_measures().table) == 30
