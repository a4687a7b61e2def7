import numpy as np
import pandas as pd
import pytest

import regreport as rr
from tests.stats.oracles import correlated


def test_the_planted_difference_is_found_and_no_other():
    analysis = rr.demo().replace(by="region")
    tests = analysis.segments().tests
    assert tests.index[tests["differs"]].tolist() == ["coverage"]
    assert tests.at["coverage", "highest"] == "North"
    north = rr.demo().replace(data=rr.datasets.survey().query("region == 'North'")).importance()
    pd.testing.assert_frame_equal(
        analysis.segments().table.loc["North"][north.table.columns], north.table
    )
    pd.testing.assert_frame_equal(analysis.segment("North").importance().table, north.table)


def test_alike_segments_seldom_differ():
    differs = []
    for seed in range(60):
        frame = correlated(seed, 450, effects=[0.6, 0.3, 0.1, 0]).assign(s=[1, 2, 2, 3, 3, 3] * 75)
        differs.append(
            rr.Analysis(frame, "y", by="s", resamples=100).segments().tests["differs"].any()
        )
    assert np.mean(differs) <= 0.1


@pytest.mark.parametrize("resamples", [0, 50])
def test_a_small_segment_or_a_constant_is_named_and_the_rest_go_on(resamples):
    frame = correlated(1, 310, levels=3, effects=[1, 0.5, 0.5, 0])
    frame["s"] = ["a"] * 150 + ["b"] * 150 + ["tiny"] * 10
    frame.loc[frame.s == "b", "x1"] = 2.0
    frame["g"] = pd.Categorical(frame.g.mask((frame.s == "a") & (frame.g == "level 0"), "level 1"))
    result = rr.Analysis(frame, "y", by="s", resamples=resamples).segments()
    assert "10 usable rows" in result.skipped["tiny"]
    assert result.bases["rows"].to_dict() == {"a": 150, "b": 150}
    assert ("x1",) in [finding.columns for finding in result.findings]
    assert list(result.table.loc["b"].index) == ["x0", "x2", "x3", "g"]
    assert np.isnan(result.tests.at["x1", "p"])
    alone = rr.Analysis(frame[frame.s == "a"], "y", ["x*", "g"]).importance().table
    np.testing.assert_allclose(result.table.loc["a"]["theil_share"], alone["theil_share"])


def test_segments_of_noise_are_not_compared():
    frame = correlated(0, 300, effects=[0] * 4).assign(s=["a", "b"] * 150)
    assert rr.Analysis(frame, "y", by="s").segments().tests["p"].isna().all()


def test_a_segment_asks_nothing_that_the_whole_data_settle():
    ratings = [1, 2, 3, 4, 5] * 19 + [9] * 5 + list(range(1, 11)) * 10
    frame = correlated(2, 200).assign(rating=ratings, s=["low"] * 100 + ["all"] * 100)
    analysis = rr.Analysis(frame, "y", by="s")
    with pytest.raises(rr.AmbiguousDataError):  # there, 9 looks like a code beside 1 to 5
        analysis.replace(by=None, where={"s": "low"}).audit()
    assert analysis.segment("low").audit().table.at["rating", "coding"] == "1 to 10"


@pytest.mark.parametrize("cells", [100, 4000, 8000])
def test_segments_are_the_same_however_many_are_held_at_once(monkeypatch, cells):
    options = {"by": "region", "weights": "weight", "resamples": 50}
    expected = rr.demo().replace(**options).segments().table
    monkeypatch.setattr("regreport.data.design.coded.HELD_CELLS", cells)
    pd.testing.assert_frame_equal(rr.demo().replace(**options).segments().table, expected)


@pytest.mark.parametrize("blank", [0, np.nan])
def test_a_broken_segment_is_left_out_of_the_whole(blank):
    random = np.random.default_rng(5)
    frame = pd.DataFrame(random.normal(size=(300, 2)), columns=["x", "z"])
    frame["y"] = 20 + frame.x + random.normal(size=300)
    frame["month"] = np.repeat(["April", "May", "June"], 100)
    frame["shop"] = np.where(frame.month == "May", "Kiosk", random.choice(["Mall", "Web"], 300))
    frame.loc[100:191, "y"] = blank
    analysis = rr.Analysis(frame, "y", by="month", missing_codes={"y": []}, resamples=20)
    sound = rr.Analysis(frame.query("month != 'May'"), "y", ["x", "z", "shop"])
    pd.testing.assert_frame_equal(analysis.fit().table, sound.fit().table)
    audit = analysis.audit()
    assert audit.dropped == {"the segment's data look broken": 100}
    assert "those 100 rows are left out of the overall analysis" in audit.findings[0].text
    assert analysis.segments().skipped == {"May": "It has data that look broken."}
