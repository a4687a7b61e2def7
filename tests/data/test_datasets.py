import numpy as np
import pandas as pd
import pytest

from regreport import datasets
from regreport.data.terms import Scale
from regreport.errors import SpecError
from tests.data.coding_helpers import design_of


def slopes(frame, response, predictors):
    x = frame[predictors].assign(Intercept=1.0)
    return pd.Series(np.linalg.lstsq(x, frame[response])[0], x.columns)


@pytest.mark.parametrize("make", [datasets.survey, datasets.beal, datasets.collinearity])
def test_the_seed_decides_the_data(make):
    pd.testing.assert_frame_equal(make(n=50, seed=3), make(n=50, seed=3))
    assert not make(n=50, seed=3).equals(make(n=50, seed=4))
    with pytest.raises(SpecError, match="n must be"):
        make(n=0)


@pytest.mark.parametrize("seed", range(1, 11))
def test_the_survey_is_clean_and_on_one_scale(seed):
    options = datasets.SURVEY_OPTIONS | {"weights": "weight", "by": "region"}
    design = design_of(datasets.survey(seed=seed), **options)
    assert (design.ledger.rows_used, design.ledger.findings) == (1000, ())
    assert {term.variables[0].scale for term in design.terms} == {Scale(1, 10)}


def test_the_survey_holds_the_effects_that_it_says():
    frame, drivers = datasets.survey(40_000), datasets.SURVEY_OPTIONS["predictors"]
    north = frame.region == "North"
    elsewhere = slopes(frame[~north], "recommend", drivers)[drivers]
    assert elsewhere.idxmax() == "network_reliability"
    assert elsewhere["sales_pressure"] < -0.1
    assert elsewhere[["plan_choice", "website_design"]].abs().max() < 0.02
    assert slopes(frame[north], "recommend", drivers)["coverage"] > elsewhere["coverage"] + 0.3


def test_beal_plants_the_terms_asked_for():
    frame = datasets.beal(20_000, terms=["x1", "x10"], intercept=False)
    planted = frame.attrs["coefficients"]
    assert list(planted) == ["x1", "x10"]
    noise = frame.y - frame[list(planted)] @ pd.Series(planted)
    assert (noise.mean(), noise.std()) == pytest.approx((0, 2), abs=0.05)
    assert (frame.x4.mean(), frame.x4.std()) == pytest.approx((50, 10), rel=0.02)


def test_collinearity_has_the_papers_correlations():
    correlations = datasets.collinearity(n=50_000).corr()
    assert correlations.loc["x3", "x4"] == pytest.approx(0.7, abs=0.01)
    # Table 2 of the paper, from a sample of 1,000.
    assert correlations["y"].iloc[:4].tolist() == pytest.approx([0.67, 0.04, 0.68, 0.51], abs=0.06)


def test_the_tracker_tells_its_story():
    frame = datasets.tracker()
    quarter = frame["interview_date"].dt.to_period("Q")
    by_quarter = frame.filter(like="_Alder").groupby(quarter).mean()
    change = by_quarter.diff().iloc[-1]
    assert len(by_quarter) == 6
    assert change["recommend_Alder"] < -0.4
    assert change.index[change < -0.4].tolist() == ["recommend_Alder", "customer_service_Alder"]
    assert frame.filter(like="value_for_money").mean().idxmin() == "value_for_money_Alder"
    assert frame.filter(like="reliability").mean().idxmax() == "network_reliability_Alder"
    assert frame["recommend_Ember"].count() < 1200 < frame["recommend_Brio"].count()


def test_the_tracker_has_the_size_asked_for():
    assert datasets.tracker(50, brands=10, drivers=21, waves=12).shape == (50, 4 + 10 * 22)
    with pytest.raises(SpecError, match="brands must be from 2 to 10"):
        datasets.tracker(brands=11)
