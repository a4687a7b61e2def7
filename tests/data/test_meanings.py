"""Roles, the good end and the values that options name, through the public interface."""

import numpy as np
import pandas as pd
import pyreadstat
import pytest

import regreport as rr
from regreport.data.dataset import Column
from regreport.data.sources import open_dataset
from tests.data.coding_helpers import Blocks, coded, design_of, questions_of, split

ITEMS = ["care", "cost", "range", "delivery"]
FINNISH = {1: "Erittäin huono", 5: "Erinomainen"}


def survey(rows=600, seed=3):
    rng = np.random.default_rng(seed)
    x = (3.5 + 0.5 * rng.normal(size=(rows, 1)) + 0.85 * rng.normal(size=(rows, 4))).round()
    frame = pd.DataFrame(x.clip(1, 5), columns=ITEMS)
    frame["care"] = (frame.care - 1).clip(1)
    liking = 6.5 + (frame - 3.3) @ [0.9, 0.45, 0.3, 0.1] + rng.normal(size=rows)
    return frame.assign(y=liking.round().clip(0, 10)), rng


def with_labels(frame, labels, columns=ITEMS):
    return Blocks([frame], *(Column(name, value_labels=labels) for name in columns))


def priority_headline(data, **options):
    analysis = rr.Analysis(data, "y", resamples=0, **options)
    return analysis.report(sections=["priorities"]).document.sections[0].headline


def test_the_map_is_neutral_until_the_good_end_is_known(tmp_path):
    path = str(tmp_path / "s.sav")
    pyreadstat.write_sav(survey()[0], path, variable_value_labels=dict.fromkeys(ITEMS, FINNISH))
    assert priority_headline(path).endswith("is rated lower")
    assert priority_headline(path, good_end={"*": "high"}).endswith("but is rated below average")
    assert priority_headline(path, good_end={"*": "low"}).endswith("is rated above average")


def test_a_box_asks_for_an_unknown_good_end():
    frame = survey()[0]
    data = with_labels(frame, FINNISH)
    (question,) = questions_of(data, recode={"cost": "top2"})
    high, low = (choice.options for choice in question.choices)
    assert (high, low) == ({"good_end": {"cost": "high"}}, {"good_end": {"cost": "low"}})
    for options, inside in ((high, frame.cost >= 4), (low, frame.cost <= 2)):
        for reverse in ([], ["cost"]):
            design = design_of(data, recode={"cost": "top2"}, reverse=reverse, **options)
            assert coded(design)["cost"].tolist() == inside.tolist()


def test_the_good_end_follows_its_answers_through_reverse():
    data = with_labels(survey()[0], {1: "Zeer tevreden", 5: "Zeer ontevreden"})
    table = rr.Analysis(data, "y", reverse=["cost"], good_end={"range": "high"}).audit().table
    assert table.good_end[ITEMS].tolist() == ["low", "high", "high", "low"]


def test_a_box_of_unknown_words_is_settled_in_one_rerun():
    frame = survey()[0]
    words = np.array(["Surkea", "Heikko", "Kelpo", "Hieno", "Loistava"])
    data = frame.assign(**{name: words[frame[name].astype(int) - 1] for name in ITEMS})
    with pytest.raises(rr.AmbiguousDataError) as stopped:
        design_of(data, recode={"cost": "top2"})
    spec = rr.Spec(response="y", recode={"cost": "top2"})
    for question in stopped.value.questions:
        spec = spec.merged(question.choices[0].options)
    rows = coded(design_of(data, **spec.options()))
    pd.testing.assert_frame_equal(rows, frame.assign(cost=1.0 * (frame.cost >= 4)))


def test_a_question_shows_both_outcomes_as_the_reruns_give_them():
    frame = survey()[0]
    frame.loc[:11, "care"] = 97
    (question,) = questions_of(frame)
    for place, choice in zip(["first", "second"], question.choices, strict=True):
        analysis = rr.Analysis(frame, "y", **choice.options)
        shares = analysis.importance().table.theil_share
        assert f"{place} choice, {shares.idxmax()!r} leads with {shares.max():.0%}" in question.text


def test_a_battery_is_named_by_a_wildcard():
    frame = survey()[0].rename(columns={name: f"q7_{name}" for name in ITEMS})
    frame.iloc[:30, :4] = -8
    (question,) = questions_of(frame)
    assert question.choices[0].options == {"missing_codes": {"q7_*": [-8]}}


def test_a_code_is_found_in_a_streamed_table_and_is_missing_in_every_segment():
    frame, rng = survey(30_000)
    frame["age"], frame["part"] = rng.integers(18, 90, len(frame)), np.arange(len(frame)) // 15_000
    frame.loc[[20_000, 20_001, 29_000], "age"] = 999
    analysis = rr.Analysis(split(frame, 4_000), "y", by="part")
    assert analysis.audit().table.coding["age"] == "Number; 999 is missing"
    assert analysis.segment(1).audit().rows_used == 14_997


def test_a_segment_asks_nothing_that_the_whole_has_settled():
    frame, _ = survey(3000)
    frame["part"] = np.where(frame.index < 40, "few", "many")
    frame.loc[:1, "delivery"] = 9
    assert rr.Analysis(frame, "y", by="part").segment("few").audit().rows_used == 38


@pytest.mark.parametrize("named", [None, ITEMS])
def test_unused_weights_are_asked_about_only_if_they_change_the_answer(named):
    frame, rng = survey()
    young = rng.random(len(frame)) < 0.25
    frame["poids"] = np.where(young, 2.8, 0.4) * rng.uniform(0.9, 1.1, len(frame))
    audit = rr.Analysis(frame, "y", named).audit()
    assert audit.left_out == {"poids": "looks like survey weights"}
    frame["y"] += 1.5 * young * (frame.delivery - 3.5)
    (question,) = questions_of(frame, predictors=named)
    assert [c.options for c in question.choices] == [{"weights": "poids"}, {"weights": False}]
    unweighted = rr.Analysis(frame, "y", named, weights=False)
    assert unweighted.fit().table.equals(rr.Analysis(frame[[*ITEMS, "y"]], "y").fit().table)


def test_a_weight_that_explains_the_response_is_a_predictor():
    frame, rng = survey()
    frame["Gewicht"] = rng.normal(78, 12, len(frame)).round(1)
    frame["y"] += (frame.Gewicht - 78) / 15
    assert "Gewicht" in rr.Analysis(frame, "y").fit().terms


def test_contact_details_and_serial_numbers_are_no_predictors():
    frame, rng = survey(240)
    frame["kontakt"] = [f"person{row // 4}@example.org" for row in frame.index]
    frame["mobile"] = 7_700_900_000 + rng.choice(1000, 60, replace=False).repeat(4)
    frame["lp"] = frame.index + 1
    assert rr.Analysis(frame, "y").audit().left_out == {
        "kontakt": "contact details",
        "mobile": "contact details",
        "lp": "identifier",
    }


def test_a_rating_may_be_named_like_a_category():
    frame = survey()[0].rename(columns={"cost": "store", "delivery": "brand"})
    assert set(rr.Analysis(frame, "y").audit().table.kind) == {"rating"}


def test_numbered_batches_are_categories_and_a_curve_is_not():
    rng = np.random.default_rng(8)
    frame = pd.DataFrame({"run": np.arange(400) // 10 + 1, "heat": rng.integers(0, 13, 400)})
    frame["y"] = rng.normal(size=41)[frame.run] + (frame.heat - 6) ** 2 / 9 + rng.normal(size=400)
    kinds = rr.Analysis(frame, "y").audit().table.kind
    assert (kinds["run"], kinds["heat"]) == ("categorical", "number")


def test_of_nested_categories_the_finer_stays_and_a_shared_level_costs_only_itself():
    rng = np.random.default_rng(2)
    town = rng.integers(6, size=300)
    frame = pd.DataFrame(
        {"county": np.array(list("NS"))[town // 3], "town": np.array(list("abcdef"))[town]}
    )
    frame["deal"], frame["y"] = rng.choice(["cash", "lease"], 300), town % 3 + rng.normal(size=300)
    frame.loc[:7, ["county", "town", "deal"]] = ["N", "g", "gift"]
    analysis = rr.Analysis(frame, "y")
    x = pd.get_dummies(frame.drop(columns="y")).to_numpy(float)
    error = frame.y - x @ np.linalg.lstsq(x, frame.y)[0]
    assert analysis.fit().terms == ("town", "deal")
    assert analysis.fit().criteria["sse"] == pytest.approx(error @ error)
    texts = [finding.text for finding in analysis.audit().findings]
    assert (
        "“deal” overlaps in part with “town”, so there is no separate estimate for “gift”." in texts
    )


@pytest.mark.parametrize("low", ["0-6", "0 to 6", "<=6", "<7", "6–0"])
def test_ranges_in_recode(low):
    frame = survey()[0]
    design = design_of(frame, recode={"y": {low: -100, "7-8": 0, "9+": 100}})
    assert coded(design)["y"].tolist() == (100 * (1 * (frame.y > 8) - (frame.y < 7))).tolist()


def test_ranges_band_an_amount_and_new_data_alike():
    frame, rng = survey()
    frame["age"] = rng.uniform(18, 80, len(frame))
    frame.loc[0, "age"] = 99
    bands = {"<40": "Young", "40-120": "Old"}
    analysis = rr.Analysis(
        frame, "y", ["age"], recode={"age": bands}, missing_codes={"age": ["98-99"]}
    )
    means = frame[1:].groupby(frame.age < 40).y.mean()
    new = pd.DataFrame({"age": [39.99, 40, 99]})
    np.testing.assert_allclose(analysis.fit().predict(new), [means[True], means[False], np.nan])
    assert (
        rr.Analysis(frame, "y", where={"age": "30-50"}).audit().rows_used
        == frame.age.between(30, 50).sum()
    )


def test_a_band_in_the_data_is_matched_as_it_is_typed():
    frame = survey(90)[0].assign(band=["1-2", "3-9", "10+"] * 30, code=[1, 2, 3] * 30)
    data = Blocks([frame], Column("code", value_labels={1: "2-3", 2: "4-5", 3: "6+"}))
    assert design_of(data, predictors=ITEMS, where={"band": "1-2"}).ledger.rows_used == 30
    assert design_of(data, predictors=ITEMS, where={"code": "2-3"}).ledger.rows_used == 30


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"recode": {"cost": {"1,2": 1}}}, "names '1,2' for 'cost'.*holds 1, 2, 3, 4 and 5"),
        ({"recode": {"cost": {7: 5}}}, "names '7' for 'cost'"),
        ({"recode": {"cost": {"20-30": 5}}}, "names '20-30'"),
        ({"missing_codes": {"c*": ["998 999"]}}, r"names '998 999' for 'c\*'"),
        ({"recode": {"plan": {"Basic": "A", "Premuim": "B"}}}, "Did you mean 'Premium'"),
        ({"missing_codes": {"plan": ["Trial"]}}, "holds 'Basic' and 'Premium'"),
    ],
)
def test_an_option_that_names_no_value_is_refused(options, words):
    frame = survey(100)[0].assign(plan=["Basic", "Premium"] * 50)
    with pytest.raises(rr.SpecError, match=words):
        rr.Analysis(frame, "y", **options).audit()


@pytest.mark.parametrize(
    "options",
    [
        {"missing_codes": {"cost": [99, "Don't know"]}},
        {"recode": {"cost": {5: 4, 6: 4}}},
        {"recode": {"y": {0: 1}}},
        {"recode": {"plan": {"Basic": 0, "Premium": 1, "Gold": 2}}},
        {
            "missing_codes": {"plan": ["Premium"]},
            "where": {"plan": "Basic"},
            "predictors": ["cost", "plan"],
        },
    ],
)
def test_a_value_that_nobody_gave_this_time_is_no_mistake(options):
    frame = survey(100)[0].assign(plan=["Basic", "Premium"] * 50)
    assert rr.Analysis(open_dataset(frame), "y", **options).audit().rows_used in (50, 100)


@pytest.mark.parametrize("as_codes", [False, True])
def test_brands_that_are_asked_twice_are_categories(as_codes):
    frame, rng = survey()
    brands = dict(enumerate(["Acme", "Borealis", "Cobalt", "Dynamo", "Everest"], 1))
    frame["now"] = rng.integers(1, 6, len(frame))
    frame["before"] = frame.now.where(rng.random(len(frame)) < 0.6, rng.integers(1, 6, len(frame)))
    frame["y"] += frame.now.map({1: 0.5, 2: -0.5, 3: 0.8, 4: 0, 5: -0.3})
    names = ["now", "before"]
    data = frame.assign(**{name: frame[name].map(brands) for name in names})
    design = design_of(with_labels(frame, brands, names) if as_codes else data)
    assert [len(term.columns) for term in design.terms[-2:]] == [4, 4]
