"""Codes and words that stand for no answer, and the questions about them."""

import numpy as np
import pandas as pd
import pytest

import regreport as rr
from regreport.data.coding.codebook import read_codebook
from regreport.data.dataset import Column
from regreport.data.sources import open_dataset
from regreport.data.terms import Scale
from regreport.errors import DataError
from regreport.spec import Spec
from tests.data.coding_helpers import (
    AGREE,
    FIVE,
    ITEMS,
    SEVEN,
    Blocks,
    coded,
    design_of,
    driving,
    findings_of,
    frame_with,
    labelled,
    questions_of,
    record_of,
    scores,
    split,
    survey,
    variable_of,
)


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


def test_an_amount_with_negative_codes_in_both_of_its_counted_tails():
    codes = [-9, -8, -7, -3, -2, -1, 999]
    frame = frame_with(x=[*range(18)] * 20 + codes * 5)
    entry = read_codebook(open_dataset(frame), Spec(response="y")).entries["x"]
    assert 999 in entry.answers.set_aside


def rated_survey(seed, rows=700):
    rng = np.random.default_rng(seed)
    items = (3.3 + 0.5 * rng.normal(size=(rows, 1)) + rng.normal(size=(rows, 4))).round().clip(1, 5)
    frame = pd.DataFrame(items, columns=list("abcd"))
    return frame.assign(y=frame @ [0.8, 0.5, 0.2, 0.2] + rng.normal(size=rows)), rng


def test_an_item_may_have_a_code_at_each_end():
    frame, _ = rated_survey(1)
    frame.loc[:59, "b"] = [0, 6] * 30
    (question,) = questions_of(frame)
    assert question.choices[0].options == {"missing_codes": {"b": [0, 6]}}


def test_a_count_is_never_negative():
    frame, rng = rated_survey(2)
    frame["children"] = [-1, -1, *rng.poisson(3, len(frame) - 2)]
    assert record_of(design_of(frame), "children").coding == "Number; -1 is missing"


@pytest.mark.parametrize("sizes", [[3, 4, 5, 8], [1, 2, 3, 4, 5, 10], [0, 1, 2, 3, 7]])
def test_a_size_beyond_a_gap_is_an_answer_if_it_follows_the_trend(sizes):
    frame, rng = rated_survey(3)
    frame["x"] = rng.choice(sizes, len(frame))
    frame["y"] += frame.x
    assert scores(frame) == frame.x.tolist()
