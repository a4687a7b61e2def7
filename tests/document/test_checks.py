"""The checks behind the front page, on simulated data."""

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

import regreport as rr
from benchmarks import claims
from regreport.data.design.keys import possible_identifiers
from regreport.document.language.claims import claims_for, surviving
from regreport.stats.analyses.checks.verdict import verdict
from regreport.stats.analyses.claim_tests import widest_clear_gap
from tests.data.coding_helpers import survey
from tests.document.cases import analysis, linear


def front(own):
    return own.report(sections=["findings"]).document.sections[0]


def finding(own, kind):
    return next(found for found in own.audit().findings if found.kind == kind)


def remedied(own, kind):
    return rr.Analysis.from_spec(own.spec.merged(finding(own, kind).options), own.dataset)


def kinds(own):
    return {found.kind for found in own.audit().findings}


@pytest.mark.parametrize("draw", [claims.series, claims.nested, claims.uneven, claims.outliers])
def test_data_in_which_nothing_drives_seldom_name_a_driver(draw):
    assert claims.rate(draw, claims.NAMES, 20) <= 0.15


def test_a_series_that_is_driven_keeps_its_headline():
    own = analysis(claims.series(np.random.default_rng(5), slope=1.0))
    assert "“x1”" in front(own).headline
    assert remedied(own, "time_order").spec.errors == "newey_west"


def test_a_hump_leads_as_a_curve():
    frame = linear([0, 0.5], n=500, seed=7)
    own = analysis(frame.assign(y=frame.y - frame.x1**2))
    assert front(own).headline == "“x1” leads the drivers of “y”, through a link that is curved"
    assert "curve" not in kinds(remedied(own, "curve"))


def test_a_slipped_decimal_point_is_named_by_its_column_and_not_shown():
    frame = linear([2, 1, 0], n=400, seed=8)
    frame.loc[9, "x1"] = 7654.3
    page = front(analysis(frame))
    assert page.headline.endswith("once one far-off value of “x1” is left out")
    assert "7654" not in page.model_dump_json().replace(",", "")


def test_both_leaders_are_named_where_segments_differ():
    frame = linear([0, 0.7], n=600, seed=9).assign(make=np.tile(["p", "q", "r"], 200))
    level = frame.make.map({"p": -2, "q": 0, "r": 2})
    own = analysis(frame.assign(x1=frame.x1 + level, y=frame.y + level), by="make")
    assert "“x1” leads the drivers of “y” overall, but “x2” leads within" in front(own).headline
    assert "“x2” is the strongest" in front(remedied(own, "segments_differ")).headline


def test_a_direction_within_segments_is_not_hidden_by_the_differences_between_them():
    frame = linear([0, 0.7], n=600, seed=9).assign(make=np.tile(["p", "q", "r"], 200))
    level = frame.make.map({"p": -2, "q": 0, "r": 2})
    frame = frame.assign(x1=frame.x1 + level, x2=frame.x2 - level / 3, y=frame.y + level)
    assert frame.x2.corr(frame.y) < 0
    assert all(own.x2.corr(own.y) > 0 for _, own in frame.groupby("make"))
    leader = surviving(
        claims_for(analysis(frame, by="make").importance().problem, "theil")
    ).drivers[0]
    assert (leader.name, leader.clear, leader.direction) == ("x2", True, 1)
    remedy = analysis(frame, predictors=["x1", "x2", "make"], include="make")
    assert remedy.importance().table.loc["x2", "direction"] == "positive"


@pytest.mark.parametrize("how", ["plain", "weights", "impute", "include", "groups", "dask", "file"])
def test_nesting_is_found_under_any_name(how, tmp_path):
    frame = claims.nested(np.random.default_rng(6), slope=0.5).rename(
        columns={"unit_id": "filiale"}
    )
    frame["w"] = np.linspace(0.5, 2, len(frame))
    frame.loc[::9, "x1"] = np.nan
    frame.to_csv(tmp_path / "rows.csv", index=False)
    data = {"dask": dd.from_pandas(frame, 3), "file": tmp_path / "rows.csv"}.get(how, frame)
    options = {
        "weights": {"weights": "w"},
        "impute": {"missing": "impute"},
        "include": {"include": "x3"},
        "groups": {"groups": {"site": ["x2", "x3"]}},
    }.get(how, {})
    own = analysis(data, predictors=claims.NAMES, **{"weights": False} | options)
    assert finding(own, "nested_rows").options == {"cluster": "filiale"}
    assert front(own).headline.startswith(("“x1”", "No single"))


@pytest.mark.parametrize("options", [{}, {"cluster": "RespondentID"}])
def test_respondents_and_rows_are_counted_apart(options):
    frame = claims.nested(np.random.default_rng(2), 100, 4, 0.5)
    own = analysis(frame.rename(columns={"unit_id": "RespondentID"}), **options)
    assert "400 rows from 100 respondents" in front(own).model_dump_json()


def test_a_link_that_fails_hc3_is_not_clear():
    frames = (claims.uneven(np.random.default_rng(seed)) for seed in range(20))
    checked = [(frame, verdict(analysis(frame).fit().problem)) for frame in frames]
    frame, found = next(pair for pair in checked if "uneven_spread" in pair[1].retested)
    robust = sm.OLS(frame.y, sm.add_constant(frame[claims.NAMES])).fit(cov_type="HC3", use_t=True)
    assert found.retested["uneven_spread"]["x1"] == pytest.approx(robust.pvalues["x1"])
    assert "x1" not in found.clear


def test_no_gap_is_quoted_between_categories_that_do_not_differ():
    depot = pd.Series(np.repeat(["east", "west", "hub"], [195, 195, 10]))
    frame = linear([0], n=400, seed=3).assign(depot=depot)
    problem = analysis(frame.assign(y=frame.y + 5 * (depot == "hub"))).fit().problem
    assert widest_clear_gap(problem, problem.variables[1], 5) is None
    problem = analysis(frame.assign(y=frame.y + (depot == "west"))).fit().problem
    assert widest_clear_gap(problem, problem.variables[1], 5)[:2] == ("east", "west")


def test_missing_codes_and_unused_ratings_are_no_groups():
    rng = np.random.default_rng(0)
    frame = claims.nested(rng, slope=0.5)
    frame["unit_id"] = np.where(rng.random(len(frame)) < 0.1, -99, frame.unit_id)
    own = analysis(frame, predictors=claims.NAMES, missing_codes={"unit_id": [-99]})
    alone = np.count_nonzero(frame.unit_id == -99)
    assert f"{frame.unit_id.nunique() - 1 + alone} groups" in finding(own, "nested_rows").text

    ratings = survey()[0]
    ratings["lounge"] = (ratings.y // 2).clip(1, 5).where(ratings.index < 50, 0)
    design = analysis(ratings, missing_codes={"*e": [0]})._prepared.design()
    assert "lounge" in design.ledger.left_out
    assert possible_identifiers(design) == []


def test_a_linear_model_of_a_yes_no_response_is_not_said_to_curve():
    rng = np.random.default_rng(0)
    x, other = rng.normal(size=(2, 2000))
    frame = pd.DataFrame({"y": 1 * (3 * x + rng.logistic(size=2000) > 4), "x": x, "other": other})
    kinds = {own.kind for own in rr.Analysis(frame, "y", family="linear").audit().findings}
    assert "binary_response" in kinds
    assert "curve" not in kinds
