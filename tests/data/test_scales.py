"""Which columns are scales and which categories, and each scale's good end."""

import numpy as np
import pandas as pd
import pyreadstat
import pytest

import regreport as rr
from regreport.data.dataset import Column
from regreport.data.terms import Scale
from regreport.data.vocabulary import known_scale, phrase
from tests.data.coding_helpers import (
    FIVE,
    ITEMS,
    SATISFIED,
    SEVEN,
    Blocks,
    coded,
    design_of,
    driving,
    frame_with,
    labelled,
    questions_of,
    record_of,
    scores,
    survey,
    variable_of,
)

FINNISH = {1: "Erittäin huono", 5: "Erinomainen"}


def with_labels(frame, labels, columns=ITEMS):
    return Blocks([frame], *(Column(name, value_labels=labels) for name in columns))


def priority_headline(data, **options):
    analysis = rr.Analysis(data, "y", resamples=0, **options)
    return analysis.report(sections=["priorities"]).document.sections[0].headline


def test_labelled_codes_are_categories_with_the_first_as_reference():
    labels = {1: "Clerk", 2: "Manager", 3: "Other", 4: "Other", 5: "Pilot", 8: "Refused"}
    design = design_of(labelled([1, 2, 2, 3, 4, -9] * 10 + [8], labels))
    assert variable_of(design).levels == ("Clerk", "Manager", "Other (3)", "Other (4)", "-9")
    assert coded(design)["x[Manager]"].tolist() == [0, 1, 1, 0, 0, 0] * 10


@pytest.mark.parametrize(
    "labels",
    [
        {1: "Chilly", 5: "Scorching"},
        {1: "Chilly", 3: "Mild", 5: "Scorching"},
        {1: "Chilly", 2: "2", 3: "3", 4: "4", 5: "Scorching"},
        dict(enumerate(["1. Poor", "2. Fair", "3. Good", "4. Very good", "5. Excellent"], 1)),
    ],
)
def test_labelled_ends_and_numeric_labels_are_a_scale(labels):
    known = labels[1] != "Chilly"
    ends = ("Poor", "Excellent", "high") if known else ("Chilly", "Scorching", None)
    assert variable_of(design_of(labelled(FIVE, labels))).scale == Scale(1, 5, *ends)


def test_numbered_labels_and_bands_are_not_a_scale():
    for words in (["1. Student", "2. Retired", "3. Employed"], ["16-19 yrs", "20-34 yrs", "35+"]):
        design = design_of(labelled([1, 2, 3] * 10, dict(enumerate(words, 1))))
        assert variable_of(design).levels == tuple(words)


def test_codes_that_contradict_their_labels_stop_the_run():
    labels = {1: "Hate", 2: "Dislike", 3: "Neutral", 4: "Love", 5: "Like"}
    data = Blocks([driving(FIVE, [2, 4, 6, 10, 8])], Column("x", value_labels=labels))
    (question,) = questions_of(data)
    follow, keep = (choice.options for choice in question.choices)
    assert (follow, keep) == ({"recode": {"x": {"5": 4, "4": 5}}}, {"numeric": ["x"]})
    assert scores(data, **follow)[:5] == [1, 2, 3, 5, 4]
    assert variable_of(design_of(data, **follow)).scale == Scale(1, 5, "Hate", "Love")
    assert scores(data, **keep) == FIVE
    (boxed,) = questions_of(data, recode={"x": "top1"})
    assert scores(data, **boxed.choices[0].options)[:5] == [0, 0, 0, 1, 0]
    assert scores(labelled(FIVE, labels))[:5] == [1, 2, 3, 5, 4]  # here it changes nothing


@pytest.mark.parametrize(
    "points",
    [
        SATISFIED,
        ["Strongly disagree", "Disagree", "Agree", "Strongly agree"],
        ["Disagree strongly", "Disagree a little", "Neutral", "Agree a little", "Agree strongly"],
        [
            *("Strongly disagree", "Disagree", "Somewhat disagree", "Neither agree nor disagree"),
            *("Somewhat agree", "Agree", "Strongly agree"),
        ],
        ["Very unhelpful", "Unhelpful", "Neutral", "Somewhat helpful", "Very helpful"],
        ["Not at all likely", "Not very likely", "Somewhat likely", "Very likely"],
        ["Not important", "Slightly important", "Important", "Very important"],
        ["Very difficult", "Difficult", "Neither", "Easy", "Very easy"],
        ["Poor", "Fair", "Good", "Very good", "Excellent"],
        ["Never", "Rarely", "Sometimes", "Often", "Always"],
        ["1 - Awful", "2", "3", "4", "5 - Superb"],
        ["Disagree (1)", "Neutral (2)", "Agree (3)"],
    ],
)
def test_text_ratings_are_scored_in_the_scales_order(points):
    expected = list(range(1, len(points) + 1)) * 4
    texts = [*points * 4, "Don't know", "N/A"]
    for column in (texts, pd.Categorical(texts)):
        design = design_of(frame_with(x=column))
        assert coded(design)["x"].tolist() == expected
        assert record_of(design).kind == "rating"


def test_a_point_that_nobody_chose_keeps_its_place():
    design = design_of(frame_with(x=SATISFIED[2:] * 5 + ["very dissatisfied "]))
    assert coded(design)["x"].tolist() == [3, 4, 5] * 5 + [1]
    assert scores(frame_with(x=["Poor", "Good", "Excellent", "Very good"] * 3))[:4] == [1, 3, 5, 4]


@pytest.mark.parametrize(
    "words",
    [["North", "South"], ["Good", "Ideal", "Premium"], ["Very good", "Very likely"], ["A", "B"]],
)
def test_other_words_are_no_scale(words):
    assert known_scale(words) is None


def test_not_sure_as_text_is_asked_about_only_where_it_could_be_the_middle():
    points = ["Strongly disagree", "Disagree", "Not sure", "Agree", "Strongly agree"]
    data = frame_with(x=points * 8)
    gap, middle = (choice.options for choice in questions_of(data)[0].choices)
    assert scores(data, **gap)[:4] == [1, 2, 3, 4]
    assert scores(data, **middle)[:5] == [1, 2, 3, 4, 5]
    (boxed,) = questions_of(data, recode={"x": "top2"})
    assert scores(data, **boxed.choices[1].options)[:5] == [0, 0, 0, 1, 1]
    assert scores(frame_with(x=[*SATISFIED, "Not sure"] * 2)) == [1, 2, 3, 4, 5] * 2
    assert phrase("3 - Don’t know.") == "dont know"


def test_worded_ends_among_numbers_get_their_scores():
    data = frame_with(x=["Not at all likely", *"123456789", "Extremely likely"] * 2)
    assert scores(data) == list(range(11)) * 2


def test_worded_ends_are_placed_by_the_response_when_1_is_the_best():
    points = ["Strongly agree", "2", "3", "4", "Strongly disagree"] * 20
    design = design_of(driving(points, [5, 4, 3, 2, 1]))
    assert coded(design)["x"].tolist() == FIVE[:5] * 20
    assert variable_of(design).scale.good_end == "low"


def test_one_level_spelled_in_several_ways():
    design = design_of(frame_with(x=["South", "North", "north ", "North", " NORTH", "NA"] * 10))
    assert variable_of(design).levels == ("North", "NA", "South")


def test_a_pandas_categorical_keeps_its_order_and_drops_unused_levels():
    column = pd.Categorical([8, 4, 6, 6] * 10, categories=[2, 8, 6, 4])
    assert variable_of(design_of(frame_with(x=column))).levels == ("8", "6", "4")
    sizes = pd.Categorical(["S", "L", "M"] * 5, categories=["S", "M", "L"])
    assert scores(frame_with(x=sizes), numeric="x")[:3] == [1, 3, 2]


def test_categorical_and_numeric_override():
    assert variable_of(design_of(frame_with(x=[*FIVE, 3]), categorical="x")).levels == tuple(
        "31245"
    )
    assert scores(labelled([1, 2, 3] * 5, {1: "A", 2: "B", 3: "C"}), numeric="x") == [1, 2, 3] * 5


def test_a_battery_shows_an_end_that_nobody_chose():
    design = design_of(frame_with(a=SEVEN, b=SEVEN[::-1], x=[3, 4, 5, 6] * 15), reverse="x")
    assert coded(design)["x"].tolist()[:4] == [5, 4, 3, 2]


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
