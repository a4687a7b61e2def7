"""How single columns are read."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from regreport.data.coding.codebook import read_codebook
from regreport.data.dataset import Column
from regreport.data.sources import open_dataset
from regreport.data.terms import Scale
from regreport.data.vocabulary import known_scale, phrase
from regreport.errors import DataError, SpecError
from regreport.spec import Spec
from tests.data.coding_helpers import (
    AGREE,
    Blocks,
    coded,
    design_of,
    findings_of,
    frame_with,
    labelled,
    questions_of,
    record_of,
    variable_of,
)

FIVE = [1, 2, 3, 4, 5] * 6
SEVEN = [1, 2, 3, 4, 4, 5, 5, 5, 6, 6, 7, 7] * 5
SATISFIED = [
    "Very dissatisfied",
    "Somewhat dissatisfied",
    "Neither satisfied nor dissatisfied",
    "Somewhat satisfied",
    "Very satisfied",
]


def scores(data, **options):
    return coded(design_of(data, **options))["x"].tolist()


def battery(seed=0, zeros=0.3, rows=300):
    random = np.random.default_rng(seed)
    ratings = random.choice([1, 2, 3, 4, 5], (3, rows), p=[0.03, 0.07, 0.2, 0.35, 0.35])
    ratings[:2] *= random.random((2, rows)) > zeros
    ratings[2, :2] = 0
    return frame_with(**dict(zip("abc", ratings, strict=True)))


def test_declared_missing_codes_are_missing_and_no_finding():
    data = labelled([*FIVE, 8, 97, 98.5], {}, missing_ranges=((8, 8), (97, 99)))
    design = design_of(data)
    assert coded(design)["x"].tolist() == FIVE
    assert record_of(design).coding == "1 to 5; 8 and 97 to 99 are missing"
    assert design.ledger.findings == ()


@pytest.mark.parametrize(
    "words", ["Don't know", "DON’T KNOW", "Refused", "n/a", "Not sure", "Don't know/refused"]
)
@pytest.mark.parametrize("code", [0, 6, 99])
def test_a_code_labelled_as_no_answer_is_missing_and_listed(code, words):
    design = design_of(labelled([*FIVE, code], AGREE | {code: words}))
    assert coded(design)["x"].tolist() == FIVE
    assert record_of(design).coding == (
        f"1 = Strongly agree to 5 = Strongly disagree; {code} ({words}) is missing"
    )
    assert findings_of(design)["missing_code"].columns == ("x",)


def test_a_labelled_code_among_amounts_is_missing():
    ages = [*range(18, 103), 99, 999]
    labels = {99: "Don't know", 999: "Refused"}
    assert scores(labelled(ages, labels)) == [age for age in ages if age not in labels]


def test_not_sure_in_the_middle_of_a_scale_is_an_answer():
    design = design_of(labelled(FIVE, AGREE | {3: "Not sure"}))
    assert coded(design)["x"].tolist() == FIVE
    assert design.ledger.findings == ()


def test_an_empty_list_makes_every_code_an_answer_and_a_full_one_adds():
    data = labelled([*FIVE, 8, 9], AGREE | {9: "Don't know"}, missing_ranges=((8, 8),))
    assert scores(data, missing_codes={"x": []}) == [*FIVE, 8, 9]
    assert scores(data, missing_codes={"x": ["neither"]}) == [x for x in FIVE if x != 3]


def driving(values, clean):
    """A column `x` beside a response that follows its `clean` values."""
    frame = frame_with(x=values)
    return frame.assign(y=frame.y + np.resize(clean, len(frame)))


@pytest.mark.parametrize("code", [99, 9, -1, -99, 22, 999])
def test_a_code_far_outside_a_rating_stops_the_run_if_it_matters(code):
    data = driving([*SEVEN, *[code] * 4], SEVEN)
    (question,) = questions_of(data)
    assert question.text.startswith(
        f"'x' has {code} in 4 rows, apart from the other answers, which run from 1 to 7. With"
    )
    gap, answer = (choice.options for choice in question.choices)
    assert (gap, answer) == ({"missing_codes": {"x": [code]}}, {"numeric": ["x"]})
    assert scores(data, **gap) == SEVEN
    assert scores(data, **answer) == scores(data, missing_codes={"x": []}) == data.x.tolist()


def test_a_stray_code_that_changes_nothing_is_missing_and_recorded():
    design = design_of(frame_with(x=[*SEVEN * 5, 99]))
    assert coded(design)["x"].tolist() == SEVEN * 5
    assert (record_of(design).coding, record_of(design).evidence) == (
        "1 to 7; 99 is missing",
        "guess",
    )
    assert findings_of(design)["guess"].advice == "99 is an answer: numeric=['x']."


def test_keeping_a_stray_code_leaves_dont_know_missing():
    data = labelled([*FIVE, 9, 22, 22, 22], AGREE | {9: "Don't know"})
    (question,) = questions_of(data)
    assert scores(data, **question.choices[1].options) == [*FIVE, 22, 22, 22]


@pytest.mark.parametrize("seed", range(10))
def test_counts_and_amounts_with_a_large_value_are_ordinary(seed):
    random = np.random.default_rng(seed)
    columns = {
        "a": random.poisson(1.2, 400),
        "b": random.poisson(2.5, 400),
        "c": random.geometric(0.4, 400),
        "d": random.poisson(1.5, 400) * (random.random(400) < 0.5),
        "e": random.integers(18, 80, 400),
        "f": random.lognormal(size=400).round(2),
        "visits": random.integers(0, 8, 400),
    }
    for name, values in columns.items():
        values[0] = 40 if name == "c" else 99
    codebook = read_codebook(open_dataset(frame_with(**columns)), Spec(response="y"))
    for entry in codebook.entries.values():
        assert (entry.scoring.scale, entry.answers.answered) == (None, 400)


def test_zero_across_a_battery_is_one_question():
    data = battery()
    (question,) = questions_of(data)
    assert question.choices[0].options == {"missing_codes": {"a": [0], "b": [0], "c": [0]}}
    design = design_of(data, missing_codes={"*": [0]})
    assert design.ledger.rows_used == (data[["a", "b", "c"]] > 0).all(axis=1).sum()
    assert variable_of(design, "a").scale == Scale(1, 5)


def test_zero_on_a_scale_that_starts_there_is_not_suspect():
    random = np.random.default_rng(1)
    eleven = random.integers(0, 11, (2, 400)) * (random.random((2, 400)) > 0.2)
    six = random.integers(0, 6, (2, 400))
    design = design_of(frame_with(**dict(zip("abcd", [*eleven, *six], strict=True))))
    assert [term.variables[0].scale for term in design.terms] == [Scale(0, 10)] * 2 + [
        Scale(0, 5)
    ] * 2


def test_all_questions_come_at_once_and_their_choices_combine():
    frame = battery().astype({"b": str})
    frame.loc[5, "a"], frame.loc[6, "b"], frame.loc[7, "b"] = 99, "four", "99"
    frame["x"] = np.resize([1, 2, 3, 4, 5, 77], len(frame))
    swapped = Column("x", value_labels=AGREE | {1: "Agree", 2: "Strongly agree"})
    questions = questions_of(Blocks([frame], swapped), missing_codes={"?": [-1]})
    assert [question.text[:3] for question in questions] == ["'a'", "'b'", "In "]
    assert questions[1].choices[0].options == {"missing_codes": {"b": [-1, "four", 0, 99]}}


def test_only_columns_and_rows_in_use_raise_questions():
    data = frame_with(x=[*SEVEN, 99], z=np.arange(61.0), wave=[1] * 60 + [2])
    assert design_of(data, predictors="z").ledger.rows_used == 61
    assert scores(data, where={"wave": 1}) == SEVEN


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


def test_reverse_uses_the_scales_ends_and_swaps_its_labels():
    design = design_of(labelled([1, 2, 3, 9] * 5, AGREE | {9: "Don't know"}), reverse="x")
    assert coded(design)["x"].tolist() == [5, 4, 3] * 5
    assert variable_of(design).scale == Scale(1, 5, "Strongly disagree", "Strongly agree")
    amounts = frame_with(x=[*range(10, 61), 999])
    assert scores(amounts, reverse="x", missing_codes={"x": 999}) == list(range(60, 9, -1))
    with pytest.raises(SpecError, match="no scale to reverse"):
        design_of(frame_with(x=["a", "b"] * 5), reverse="x")


def test_a_battery_shows_an_end_that_nobody_chose():
    design = design_of(frame_with(a=SEVEN, b=SEVEN[::-1], x=[3, 4, 5, 6] * 15), reverse="x")
    assert coded(design)["x"].tolist()[:4] == [5, 4, 3, 2]


@pytest.mark.parametrize(
    ("data", "options", "expected", "label"),
    [
        (frame_with(x=FIVE), {"recode": {"x": "top2"}}, [0, 0, 0, 1, 1], "4 or 5"),
        (frame_with(x=FIVE), {"recode": {"x": "bottom1"}}, [1, 0, 0, 0, 0], "1"),
        (frame_with(x=FIVE), {"recode": {"x": "top2"}, "reverse": "x"}, [1, 1, 0, 0, 0], "1 or 2"),
        (frame_with(x=SATISFIED * 3), {"recode": {"x": "top1"}}, [0, 0, 0, 0, 1], "Very satisfied"),
        (
            labelled(FIVE, AGREE),
            {"recode": {"x": "top2"}},
            [1, 1, 0, 0, 0],
            "Strongly agree or Agree",
        ),
        (
            labelled(FIVE, AGREE),
            {"recode": {"x": "top2"}, "reverse": "x"},
            [1, 1, 0, 0, 0],
            "Strongly agree or Agree",
        ),
    ],
)
def test_boxes(data, options, expected, label):
    design = design_of(data, **options)
    assert coded(design)["x"].tolist()[:5] == expected
    assert variable_of(design).scale == Scale(0, 1, "Other answers", label)


def test_recode_gives_numbers_or_merges_categories():
    jobs = labelled([1, 2, 3] * 10, {1: "Clerk", 2: "Manager", 3: "Pilot"})
    assert scores(jobs, recode={"x": {"clerk": 10, 2: 30, 3: 20}})[:3] == [10, 30, 20]
    assert variable_of(design_of(jobs, recode={"x": {3: 2}})).levels == ("Clerk", "Manager")
    groups = {1: "Low", 2: "Low", 3: "Mid", 4: "High", 5: "High"}
    design = design_of(frame_with(x=[*FIVE, 1]), recode={"x": groups})
    assert variable_of(design).levels == ("Low", "High", "Mid")
    assert scores(frame_with(x=[*map(str, range(40)), "40+"]), recode={"x": {"40+": 45}})[-2:] == [
        39,
        45,
    ]


@pytest.mark.parametrize(
    ("data", "low", "high"),
    [
        (frame_with(x=["Yes", "no", "Don't know"] * 5), "no", "Yes"),
        (frame_with(x=["Stayed", "Left"] * 5), "Left", "Stayed"),
        (frame_with(x=["Excellent", "Good"] * 5), "Good", "Excellent"),
        (frame_with(x=["Refused", "Approved"] * 5), "Approved", "Refused"),
        (frame_with(x=[True, False] * 5), "False", "True"),
        (labelled([1, 2] * 5, {1: "Yes", 2: "No"}), "No", "Yes"),
    ],
)
def test_a_two_level_response_becomes_zero_and_one(data, low, high):
    design = design_of(data, response="x")
    assert_array_equal(coded(design)["x"], [1, 0] * 5)
    assert (design.response.scale.low_label, design.response.scale.high_label) == (low, high)
    assert f"linear in the probability of “{high}”" in findings_of(design)["binary_response"].text


def test_a_response_of_categories_is_refused_or_asked_about():
    with pytest.raises(DataError, match=r"holds text, such as .*recode"):
        design_of(frame_with(x=["a", "b", "c"] * 5), response="x")
    (question,) = questions_of(labelled([1, 2, 3] * 5, {1: "gut", 2: "mittel", 3: "mies"}), "x")
    assert question.choices[0].options == {"numeric": ["x"]}


@pytest.mark.parametrize("text", ["abc", "5 million", "3 or 4"])
def test_text_in_a_numeric_column_is_named_with_its_fix(text):
    data = frame_with(x=[*map(str, range(1, 40)), text])
    (question,) = questions_of(data)
    assert f'"{text}" in 1 row' in question.text
    assert question.choices[0].options == {"missing_codes": {"x": [text]}}
    assert scores(data, **question.choices[0].options) == list(range(1, 40))


@pytest.mark.parametrize("column", ["y", "x", "w"])
def test_infinities_are_refused_unless_declared_missing(column):
    data = frame_with(x=np.arange(40.0), w=np.linspace(1, 2, 40))
    data.loc[3, column] = np.inf
    with pytest.raises(DataError, match=f"'{column}' holds infinite values"):
        design_of(data, weights="w")
    design = design_of(data, weights="w", missing_codes={column: ["inf", "-inf"]})
    assert len(coded(design)) == 39
