"""What-if against brute force: move the answers in pandas, and predict with statsmodels."""

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy import stats
from statsmodels.miscmodels.ordinal_model import OrderedModel

import regreport as rr
from regreport.errors import SpecError, UndefinedError
from regreport.stats.analyses import mean_changes

RATINGS = ["q1", "q2", "q3"]
what_if = rr.Analysis.what_if


def simulated(n=400, seed=3):
    random = np.random.default_rng(seed)
    person = np.arange(n) // 4
    mood = random.normal(size=n // 4)[person]
    data = pd.DataFrame(
        {q: (3.7 + 0.6 * mood + random.normal(size=n)).round().clip(1, 5) for q in RATINGS}
    )
    data["app"] = 1.0 * (random.random(n) < 0.4)
    data["club"] = 1.0 * (random.random(n) < 0.6)
    data["price"] = random.lognormal(2, 0.3, n)
    data["region"] = random.choice(["East", "North", "West"], n)
    liking = 0.6 * data.q1 + 0.3 * data.q2 - 0.3 * data.q3 + 0.7 * data.app - 0.1 * data.price
    liking += 0.5 * random.normal(size=n // 4)[person] + random.normal(size=n)
    data["y"] = liking + 5
    data["yes"] = 1 * (liking > 1.6)
    data["stars"] = np.digitize(liking, [0.5, 1.5, 2.5]) + 1
    data["spend"] = np.exp(0.2 * liking)
    return data.assign(person=person, stratum=person % 3, weight=random.uniform(0.5, 2, n))


DATA = simulated()


def raised(data, **moves):
    return data.assign(**{name: (data[name] + by).clip(1, 5) for name, by in moves.items()})


def test_a_linear_gain_is_the_slope_times_the_part_who_can_move():
    table = what_if(rr.Analysis(DATA, "y", [*RATINGS, "app", "price", "region"])).table
    fit = smf.ols("y ~ q1 + q2 + q3 + app + price + region", DATA).fit()
    room = {q: (DATA[q] < 5).mean() for q in RATINGS}
    room |= {"app": 0.25 * (DATA.app == 0).mean(), "price": 1}
    assert list(table.index) == list(room)
    assert table["change"].to_dict() == pytest.approx({q: fit.params[q] * room[q] for q in room})
    assert table["move"].tolist() == [1, 1, 1, 0.25, 1]
    limits = table.loc["price", ["change_low", "change_high"]]
    assert limits.tolist() == pytest.approx(fit.conf_int().loc["price"].tolist())
    sampled = fit.params["q1"] * (DATA.q1 < 5).sem()
    margin = stats.t.ppf(0.975, fit.df_resid) * np.hypot(room["q1"] * fit.bse["q1"], sampled)
    assert table.change_high["q1"] - table.change["q1"] == pytest.approx(margin)


@pytest.mark.parametrize(
    "design",
    [{}, {"cluster": "person"}, {"strata": "stratum"}, {"cluster": "person", "strata": "stratum"}],
)
def test_a_scenario_by_segment_allows_for_the_design(design, monkeypatch):
    monkeypatch.setattr(mean_changes, "CHANGES_AT_ONCE", 280)  # so that clusters span pieces
    analysis = rr.Analysis(DATA, "y", RATINGS, weights="weight", by="region", **design)
    table = what_if(analysis, {"q1": 1, "q2": -0.5}).table
    assert list(table.index) == ["Total", "East", "North", "West"]
    fit = smf.wls("y ~ q1 + q2 + q3", DATA, weights=DATA.weight).fit()
    unit = DATA.person if "cluster" in design else DATA.index.to_series()
    stratum = DATA.stratum if "strata" in design else 0 * DATA.stratum

    def variance(influence):
        totals = influence.groupby([stratum, unit]).sum().groupby(level=0)
        return (totals.var() * totals.size()).sum()

    steps = raised(DATA, q1=1, q2=-0.5)[RATINGS]
    steps = sm.add_constant(steps - DATA[RATINGS], has_constant="add").assign(const=0)
    scores = fit.model.exog * (fit.resid * DATA.weight).to_numpy()[:, None]
    df = unit.nunique() - stratum.nunique() + 1 - 4
    for name, row in table.iterrows():
        weights = DATA.weight * ((DATA.region == name) | (name == "Total"))
        weights, changes = weights / weights.sum(), steps @ fit.params.to_numpy()
        assert row.change == pytest.approx(weights @ changes)
        assert row.before == pytest.approx(weights @ DATA.y)
        of_slopes = pd.Series(scores @ fit.normalized_cov_params.to_numpy() @ (weights @ steps))
        error = np.sqrt(variance(of_slopes) + variance(weights * (changes - row.change)))
        assert row.change_high - row.change == pytest.approx(stats.t.ppf(0.975, df) * error)


def delta_margin(changes, fit):
    """From a function of the parameters that gives each row's change."""
    params = np.asarray(fit.params)
    nudges = 1e-6 * np.eye(len(params))
    gradient = np.array([(changes(params + h) - changes(params - h)).mean() / 2e-6 for h in nudges])
    variance = gradient @ np.asarray(fit.cov_params()) @ gradient
    return stats.norm.ppf(0.975) * np.sqrt(variance + stats.sem(changes(params)) ** 2)


def test_a_logistic_scenario_is_in_percentage_points_and_moves_a_part_of_the_noes():
    columns = [*RATINGS, "app", "club"]
    fit = sm.Logit(DATA.yes, sm.add_constant(DATA[columns])).fit(disp=0)

    def changes(params):
        def chance(data):
            return stats.logistic.cdf(params[0] + data[columns].to_numpy() @ params[1:])

        moved = raised(DATA, q1=1)
        after = 0.2 * chance(moved.assign(app=1, club=0)) + 0.3 * chance(moved.assign(app=1))
        return 100 * (after + 0.5 * chance(moved) - chance(DATA))

    scenario = {"q1": 1, "app": 0.5, "club": -0.2}
    row = what_if(rr.Analysis(DATA, "yes", columns), scenario).table.loc["Total"]
    assert row.change == pytest.approx(changes(fit.params.to_numpy()).mean())
    assert row.change_high - row.change == pytest.approx(delta_margin(changes, fit), rel=1e-5)
    assert row.before == pytest.approx(100 * DATA.yes.mean())


def test_an_ordinal_gain_is_in_points_of_the_mean_answer():
    model = OrderedModel(DATA.stars, DATA[RATINGS], distr="logit")
    fit = model.fit(method="newton", disp=0)

    def changes(params):
        after, before = (own[RATINGS].to_numpy() for own in (raised(DATA, q1=1), DATA))
        return (model.predict(params, after) - model.predict(params, before)) @ [1, 2, 3, 4]

    row = what_if(rr.Analysis(DATA, "stars", RATINGS, family="ordinal")).table.loc["q1"]
    assert row.change == pytest.approx(changes(fit.params.to_numpy()).mean(), rel=1e-5)
    assert row.change_high - row.change == pytest.approx(delta_margin(changes, fit), rel=1e-3)


def test_curves_logs_interactions_and_categories_are_recomputed_from_the_moved_answers():
    analysis = rr.Analysis(
        DATA,
        "spend",
        [*RATINGS, "price", "region"],
        transform={"q2": "quadratic", "price": "log", "spend": "log"},
        interactions=[["q1", "q2"], ["price", "region"]],
    )
    formula = "np.log(spend) ~ q1 * (q2 + I(q2**2)) + q3 + np.log(price) * region"
    fit = smf.ols(formula, DATA).fit()

    def change(data):
        return (np.exp(fit.predict(data)) - np.exp(fit.fittedvalues)).mean()

    each = what_if(analysis)
    assert each.table.change["q2"] == pytest.approx(change(raised(DATA, q2=1)))
    assert each.table.change["price"] == pytest.approx(change(DATA.assign(price=DATA.price + 1)))
    assert set(each.left_out) == {"region", "q1:q2", "price:region"}
    together = what_if(analysis, {"q*": 1, "q3": -2, "price": -1, "region": "north"}).table
    moved = raised(DATA, q1=1, q2=1, q3=-2).assign(price=DATA.price - 1, region="North")
    assert together.change["Total"] == pytest.approx(change(moved))
    with pytest.raises(SpecError, match="zero or below"):
        what_if(analysis, {"price": -10})


def test_a_low_good_end_and_a_group_move_the_same_answers():
    plain = rr.Analysis(DATA, "y", RATINGS)
    turned = rr.Analysis(DATA.assign(q1=6 - DATA.q1), "y", RATINGS, good_end={"q1": "low"})
    pd.testing.assert_frame_equal(what_if(turned).table, what_if(plain).table)
    grouped = plain.replace(groups={"service": ["q1", "q2"]})
    both = what_if(plain, {"q1": 1, "q2": 1}).table.iloc[0, :3].tolist()
    assert what_if(grouped).table.loc["service"].tolist()[:3] == pytest.approx(both)
    assert what_if(grouped, {"service": 1}).table.iloc[0, :3].tolist() == pytest.approx(both)


def test_frequency_weights_equal_repeated_rows_and_no_intercept_is_kept():
    counted = DATA.assign(count=1 + DATA.index % 3)
    repeated = counted.loc[counted.index.repeat(counted["count"])].reset_index(drop=True)
    weighted = rr.Analysis(counted, "yes", RATINGS, weights="count", weight_kind="frequency")
    expected = what_if(rr.Analysis(repeated, "yes", RATINGS), {"q1": 1}).table
    pd.testing.assert_frame_equal(what_if(weighted, {"q1": 1}).table, expected)
    slope = sm.OLS(DATA.y, DATA[RATINGS]).fit().params["q1"]
    through_zero = what_if(rr.Analysis(DATA, "y", RATINGS, intercept=False)).table
    assert through_zero.change["q1"] == pytest.approx(slope * (DATA.q1 < 5).mean())


def test_one_segment_has_everyones_slopes_and_its_own_room_to_move():
    analysis = rr.Analysis(DATA, "y", RATINGS, by="region")
    slope = analysis.fit().table["estimate"]["q1"]
    room = (DATA.q1[DATA.region == "West"] < 5).mean()
    assert what_if(analysis, segment="West").table.change["q1"] == pytest.approx(slope * room)


def test_imputation_widens_the_interval_of_the_driver_with_gaps():
    gappy = DATA.assign(q1=DATA.q1.mask(DATA.index % 3 == 0))
    whole = what_if(rr.Analysis(DATA, "y", RATINGS)).table.loc["q1"]
    imputed = what_if(rr.Analysis(gappy, "y", RATINGS, missing="impute")).table.loc["q1"]
    assert imputed.change_low < whole.change < imputed.change_high
    assert imputed.change_high - imputed.change_low > whole.change_high - whole.change_low


def test_intervals_cover_the_true_gain_where_the_room_to_move_is_the_main_doubt():
    random, covered = np.random.default_rng(1), []
    for _ in range(60):
        data = pd.DataFrame({"q1": random.choice([1, 2, 3, 4, 5], 100, p=[0.1] * 4 + [0.6])})
        data["y"] = data.q1 + 0.2 * random.normal(size=100)
        row = what_if(rr.Analysis(data, "y")).table.loc["q1"]
        covered.append(row.change_low < 0.4 < row.change_high)
    assert 52 <= sum(covered) < 60


@pytest.mark.parametrize(
    ("scenario", "words"),
    [
        ({}, "each driver with its move"),
        (["q1"], "each driver with its move"),
        ({"qq1": 1}, "Did you mean 'q1'"),
        ({"q1": "a lot"}, "must be a number"),
        ({"q1": float("nan")}, "must be a number"),
        ({"app": 10}, "from -1 to 1"),
        ({"region": 1}, "Name the category"),
        ({"region": "Nort"}, "Did you mean 'North'"),
        ({"reg*": 1}, "no rating or number"),
    ],
)
def test_a_bad_scenario_says_what_to_give(scenario, words):
    with pytest.raises(SpecError, match=words):
        what_if(rr.Analysis(DATA, "y", ["q1", "app", "region"]), scenario)


def test_it_needs_rows_and_something_to_move():
    with pytest.raises(UndefinedError, match="no rows"):
        what_if(rr.Analysis.from_correlation(DATA[["y", *RATINGS]].corr(), "y", 400))
    with pytest.raises(UndefinedError, match="none can move"):
        what_if(rr.Analysis(DATA, "y", ["region"]))
    with pytest.raises(SpecError, match="Set by first"):
        what_if(rr.Analysis(DATA, "y", RATINGS), segment="West")


def test_partitions_give_the_same_result():
    options = {"weights": "weight", "cluster": "person", "by": "region", "family": "ordinal"}
    whole, parts = (
        rr.Analysis(data, "stars", RATINGS, **options).what_if({"q1": 1}).table
        for data in (DATA, dd.from_pandas(DATA, npartitions=3))
    )
    pd.testing.assert_frame_equal(parts, whole)
