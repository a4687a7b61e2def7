"""Scores and their comparisons, against R's survey and brute force."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import stats
from statsmodels.stats.proportion import proportion_confint

import regreport as rr
from regreport.stats.analyses.change_parts import change_parts
from regreport.stats.analyses.scores import scores
from tests.stats.panel import BRANDS, panel

DRIVERS = ["service", "price", "range", "used"]
DESIGNS = {
    "plain": {"weights": False},
    "weights": {"weights": "weight"},
    "clusters": {"weights": "weight", "cluster": "person"},
    "strata": {"weights": "weight", "strata": "area"},
    "both": {"weights": "weight", "cluster": "person", "strata": "area"},
}
# The variable, segment, wave and column of each figure below.
PLACES = [
    ("liking", None, None, "score"),
    ("used", "Beech", None, "score"),
    ("service", "Ash", -1, "score"),
    ("price", "Beech", None, "gap"),
    ("liking", "Ash", -1, "gap"),
    ("liking", "Cherry", None, "focus_gap"),
    ("liking", None, -1, "change"),
    ("service", "Ash", -1, "drift"),
]
# Estimates and standard errors from R's survey 4.1.1, on panel(fall=1, lead=0.5). A score is
# svymean(~x, subset(design, ...)). A difference is the slope of svyglm(x ~ I(...)), as in svyttest.
SURVEY = {
    "plain": [
        (7.04087193, 0.0438665548),
        (0.384228188, 0.0199296537),
        (3.13705584, 0.0970457849),
        (0.490271436, 0.0681513124),
        (-0.777419268, 0.16685821),
        (0.217555462, 0.105372101),
        (-0.212252606, 0.109000471),
        (-0.907498618, 0.13800258),
    ],
    "weights": [
        (7.04314792, 0.0464775353),
        (0.392107289, 0.0214341316),
        (3.07284877, 0.105291948),
        (0.49403583, 0.0727815584),
        (-0.74644927, 0.176839823),
        (0.171210409, 0.111943285),
        (-0.253759096, 0.115301761),
        (-0.99729712, 0.151143552),
    ],
    "clusters": [
        (7.04314792, 0.0736976684),
        (0.392107289, 0.0208000707),
        (3.07284877, 0.105395412),
        (0.49403583, 0.0714698385),
        (-0.74644927, 0.162459296),
        (0.171210409, 0.0961816359),
        (-0.253759096, 0.0927411034),
        (-0.99729712, 0.138915791),
    ],
    "strata": [
        (7.04314792, 0.0464210244),
        (0.392107289, 0.0214353078),
        (3.07284877, 0.105306649),
        (0.49403583, 0.0727854475),
        (-0.74644927, 0.176927261),
        (0.171210409, 0.111961634),
        (-0.253759096, 0.115223966),
        (-0.99729712, 0.151258407),
    ],
    "both": [
        (7.04314792, 0.0737062232),
        (0.392107289, 0.0208013093),
        (3.07284877, 0.105463433),
        (0.49403583, 0.0714767739),
        (-0.74644927, 0.162789092),
        (0.171210409, 0.0961512466),
        (-0.253759096, 0.0920957835),
        (-0.99729712, 0.139396199),
    ],
}


def tracked(frame, **options):
    given = {"by": "brand", "wave": "wave", "weights": False, "report": {"focus": "ash"}} | options
    return rr.Analysis(frame, "liking", DRIVERS, **given)


@pytest.mark.parametrize("design", DESIGNS)
def test_scores_and_differences_match_survey(design):
    analysis = tracked(panel(fall=1, lead=0.5), **DESIGNS[design])
    result = analysis.scores()
    for (name, segment, wave, column), (value, error) in zip(PLACES, SURVEY[design], strict=True):
        row = result.at(segment, wave and result.waves[wave]).loc[name]
        assert row[column] == pytest.approx(value, rel=1e-7)
        prefix = "" if column == "score" else f"{column}_"
        assert row[f"{prefix}std_error"] == pytest.approx(error, rel=1e-7)
        assert 1.96 < (row[f"{prefix}high"] - value) / error < 1.98
        if prefix:
            largest, smallest = (2 * stats.t.sf(abs(value) / error, df) for df in (150, 4000))
            assert smallest < row[f"{prefix}p"] < largest


def test_the_table_has_totals_first_and_drivers_by_importance():
    table = tracked(panel()).scores().table
    assert list(table)[:7] == ["variable", "segment", "wave", "score", "low", "high", "base"]
    assert table["variable"][:3].tolist() == ["liking", "service", "price"]
    assert table[["segment", "wave"]][:5].isna().all(axis=None)
    assert len(table) == 5 * 4 * 4


def test_blocks_frequencies_and_repeated_rows_agree(tmp_path):
    frame = panel(people=120).assign(times=lambda f: 1 + f.index % 3)
    repeated = frame.loc[frame.index.repeat(frame["times"])]
    want = tracked(repeated).scores().table
    got = tracked(frame, weights="times", weight_kind="frequency").scores().table
    pd.testing.assert_frame_equal(got, want)
    dask = pytest.importorskip("dask.dataframe")
    options = DESIGNS["both"]
    split = tracked(dask.from_pandas(frame, npartitions=4), **options).scores().table
    pd.testing.assert_frame_equal(split, tracked(frame, **options).scores().table)


def test_categories_logs_and_yes_or_no_are_scored_in_their_own_units():
    frame = panel().assign(
        spend=lambda f: np.exp(f["range"] / 3 + f.index % 7 / 9),
        member=lambda f: np.where(f["used"], "Yes", "No"),
        place=lambda f: f["area"].map(dict(enumerate("NESW"))),
    )
    analysis = rr.Analysis(
        frame, "liking", ["spend", "member", "place"], transform={"spend": "log"}, weights=False
    )
    got = analysis.scores().at()["score"]
    assert got["spend"] == pytest.approx(frame["spend"].mean())
    assert got["member"] == pytest.approx(frame["used"].mean())
    for place, share in frame["place"].value_counts(normalize=True).items():
        assert got[f"place[{place}]"] == pytest.approx(share)


def test_a_rare_yes_has_wilsons_interval_and_no_false_mark():
    frame = panel().assign(part=lambda f: np.where(f.index < 25, "few", "many"))
    frame["used"] = 1 * ((frame.index % 10 == 0) & (frame.index >= 25))
    row = tracked(frame, by="part", report={}).scores().at("few").loc["used"]
    assert (row["low"], row["high"]) == pytest.approx(proportion_confint(0, 25, method="wilson"))
    assert row["gap_p"] > 0.05  # none in 25 happens 7% of the time at a rate of one in ten


def test_imputation_leaves_the_response_alone_and_widens_a_gappy_driver():
    frame = panel(fall=1)
    whole = tracked(frame).scores().at()
    gappy = frame.assign(service=frame["service"].mask(frame.index % 3 == 0))
    result = tracked(gappy, missing="impute").scores()
    pd.testing.assert_series_equal(result.at().loc["liking"], whole.loc["liking"])
    assert result.at().at["service", "std_error"] > whole.at["service", "std_error"]
    assert result.at("Ash", result.waves[-1]).at["service", "change"] == pytest.approx(-1, abs=0.3)


def test_tests_keep_their_level_where_nothing_differs():
    options = DESIGNS["clusters"]
    tables = [tracked(panel(people=150, seed=seed), **options).scores().table for seed in range(25)]
    rejected = pd.concat(tables)[["gap_p", "focus_gap_p", "change_p"]].apply(
        lambda p: (p.dropna() < 0.05).mean()
    )
    assert rejected.between(0.03, 0.08).all()


def test_a_small_cell_cannot_be_worked_out_from_its_neighbours():
    frame = panel()
    small = frame.index[(frame["brand"] == "Cherry") & (frame["wave"] == 1)][2:]
    result = scores(tracked(frame.drop(small))._problem, "theil", None, 5)
    cells = result.table.dropna(subset=["segment", "wave"]).query("variable == 'liking'")
    shown = pd.crosstab(cells["segment"], cells["wave"]).reindex(BRANDS, fill_value=0)
    assert shown.at["Cherry", result.waves[0]] == 0
    assert 2 not in (*shown.sum(axis=0), *shown.sum(axis=1))  # none has just one of three hidden


def test_a_change_is_split_into_slopes_times_movements():
    frame = panel(fall=1)
    analysis = tracked(frame, weights="weight")
    parts, rest = change_parts(analysis._problem, "Ash", *analysis.scores().waves[-2:])
    slopes = sm.WLS(frame["liking"], sm.add_constant(frame[DRIVERS]), frame["weight"]).fit().params
    before, after = (
        np.average(own[[*DRIVERS, "liking"]], 0, own["weight"])
        for own in (frame.query(f"brand == 'Ash' and wave == {wave}") for wave in (2, 3))
    )
    want = slopes[DRIVERS] * (after - before)[:-1]
    np.testing.assert_allclose(parts["part"], want, rtol=1e-6)
    assert rest["part"] == pytest.approx((after - before)[-1] - want.sum(), rel=1e-5)
    assert parts.at["service", "high"] < 0


def test_a_logistic_part_is_scaled_by_the_slope_of_the_chance():
    frame = panel(fall=1).assign(liking=lambda f: 1 * (f["liking"] > 7))
    analysis = tracked(frame)
    parts, _ = change_parts(analysis._problem, "Ash", *analysis.scores().waves[-2:])
    fitted = sm.Logit(frame["liking"], sm.add_constant(frame[DRIVERS])).fit(disp=False)
    frame["slope"] = fitted.predict() * (1 - fitted.predict())
    means = frame.query("brand == 'Ash' and wave > 1").groupby("wave")[[*DRIVERS, "slope"]].mean()
    want = means["slope"].mean() * fitted.params[DRIVERS] * means[DRIVERS].diff().iloc[-1]
    np.testing.assert_allclose(parts["part"], want, rtol=1e-3)


def test_an_ordinal_models_parts_add_up_and_are_near_the_linear_ones():
    analysis = tracked(panel(fall=1), family="ordinal")
    result = analysis.scores()
    (parts, rest), (straight, _) = (
        change_parts(own._problem, "Ash", *result.waves[-2:])
        for own in (analysis, analysis.replace(family="linear"))
    )
    change = result.at("Ash", result.waves[-1])["change"].iloc[0]
    assert parts["part"].sum() + rest["part"] == pytest.approx(change)
    assert parts.at["service", "part"] == pytest.approx(straight.at["service", "part"], rel=0.1)


def test_a_focus_that_is_no_segment_is_refused():
    with pytest.raises(rr.SpecError, match=r"'Ahs', which is not a value of 'brand'.*Ash"):
        tracked(panel(), report={"focus": "Ahs"}).scores()
    with pytest.raises(rr.SpecError, match="by is not set"):
        tracked(panel(), by=None).report()


def test_a_question_that_a_wave_did_not_ask_has_no_imputed_score_there():
    rng = np.random.default_rng(0)
    x, other, noise = rng.normal(size=(3, 300))
    wave = np.repeat([1, 2, 3], 100)
    frame = pd.DataFrame({"y": x + noise, "x": np.where(wave == 2, np.nan, x), "other": other})
    table = rr.Analysis(frame.assign(w=wave), "y", wave="w", missing="impute").scores().table
    own = table[table["variable"] == "x"]
    assert own["score"].isna().tolist() == [False, False, True, False]
    assert own[["change", "change_p"]].isna().all(axis=None)
    assert own["drift"].iloc[-1] == pytest.approx(x[200:].mean() - x[:100].mean())
    assert table.loc[table["variable"] != "x", "score"].notna().all()


def test_the_focus_may_be_named_as_the_predictors_name_it(shared):
    analysis = rr.Analysis(
        shared / "surveys" / "colas_wide.sav",
        "q4{brand}",
        ["Q5_*_{brand}"],
        by="brand",
        numeric="q4{brand}",
        report={"focus": "coke"},
    )
    assert analysis.scores().focus == "Coca-Cola"
