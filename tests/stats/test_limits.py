"""What happens at the limits on terms and rows."""

import pytest

import regreport as rr
from tests.stats.oracles import correlated


def test_many_terms_are_sampled_to_a_stated_error_and_none_is_dropped():
    result = rr.Analysis(correlated(10, rows=400, predictors=50), "y").importance()
    assert not result.exact
    assert len(result.table) == 50
    assert result.table["theil_share"].sum() == pytest.approx(1)
    assert 0 < result.table["theil_share_error"].max() <= 0.001


def test_the_full_listing_is_refused_with_the_alternative():
    with pytest.raises(rr.SpecError, match=r"subsets\(best=3\)"):
        rr.Analysis(correlated(11, predictors=30), "y").subsets()


def test_too_few_rows_and_a_constant_response():
    with pytest.raises(rr.DataError, match="rows"):
        rr.Analysis(correlated(12).head(2), "y").fit()
    with pytest.raises(rr.DataError, match="same value"):
        rr.Analysis(correlated(12).assign(y=0.1), "y").fit()


def test_too_many_terms_are_refused_for_searches_but_still_fitted():
    analysis = rr.Analysis(correlated(13, rows=700, predictors=601), "y")
    assert len(analysis.fit().table) == 602
    assert (analysis.select("backward").fit.term_tests["p"] <= 0.15).all()
    for search in (analysis.importance, analysis.stability, lambda: analysis.select("sbc")):
        with pytest.raises(rr.UndefinedError, match=r"up to 600 terms|longer than a default run"):
            search()
