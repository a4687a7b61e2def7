"""Columns that are no predictors, and what a response may be."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

import regreport as rr
from regreport.errors import DataError
from tests.data.coding_helpers import (
    ITEMS,
    coded,
    design_of,
    findings_of,
    frame_with,
    labelled,
    questions_of,
    survey,
)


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
    design = design_of(data, response="x", family="linear")
    assert_array_equal(coded(design)["x"], [1, 0] * 5)
    assert (design.response.scale.low_label, design.response.scale.high_label) == (low, high)
    assert f"linear in the probability of “{high}”" in findings_of(design)["binary_response"].text


def test_a_response_of_categories_is_refused_or_asked_about():
    with pytest.raises(DataError, match=r"holds text, such as .*recode"):
        design_of(frame_with(x=["a", "b", "c"] * 5), response="x")
    (question,) = questions_of(labelled([1, 2, 3] * 5, {1: "gut", 2: "mittel", 3: "mies"}), "x")
    assert question.choices[0].options == {"numeric": ["x"]}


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


def test_the_number_of_a_respondent_is_no_driver_of_stacked_data():
    rng = np.random.default_rng(0)
    names = [f"{question}_{brand}" for question in ("like", "fun", "safe") for brand in "ABC"]
    wide = pd.DataFrame(rng.integers(1, 6, (200, 9)), columns=names)
    wide = wide.assign(zzq=np.arange(1, 201), age=rng.integers(18, 80, 200))
    for brand in "ABC":
        wide[f"like_{brand}"] = (wide[f"fun_{brand}"] + rng.integers(-1, 2, 200)).clip(1, 5)
    terms = rr.Analysis(wide, "like_{brand}").terms.index
    assert "age" in terms
    assert "zzq" not in terms


def test_categories_that_another_column_hides_are_asked_about_with_it():
    rng = np.random.default_rng(0)
    first, second = rng.integers(4, size=(2, 400))
    y = np.array([0, 30, -30, 10])[first] + np.array([0, 3, -3, 1])[second] + rng.normal(size=400)
    frame = pd.DataFrame({"y": y, "first": first + 1, "second": second + 1})
    with pytest.raises(rr.AmbiguousDataError) as caught:
        rr.Analysis(frame, "y").audit()
    options = [question.choices[0].options for question in caught.value.questions]
    assert [name for own in options for name in own["categorical"]] == ["first", "second"]
