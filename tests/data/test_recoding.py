"""The options that reverse, box and recode a column, and the values that they name."""

import numpy as np
import pandas as pd
import pytest

import regreport as rr
from regreport.data.dataset import Column
from regreport.data.sources import open_dataset
from regreport.data.terms import Scale
from regreport.errors import SpecError
from tests.data.coding_helpers import (
    AGREE,
    FIVE,
    ITEMS,
    SATISFIED,
    Blocks,
    coded,
    design_of,
    frame_with,
    labelled,
    scores,
    survey,
    variable_of,
)


def test_reverse_uses_the_scales_ends_and_swaps_its_labels():
    design = design_of(labelled([1, 2, 3, 9] * 5, AGREE | {9: "Don't know"}), reverse="x")
    assert coded(design)["x"].tolist() == [5, 4, 3] * 5
    assert variable_of(design).scale == Scale(1, 5, "Strongly disagree", "Strongly agree")
    amounts = frame_with(x=[*range(10, 61), 999])
    assert scores(amounts, reverse="x", missing_codes={"x": 999}) == list(range(60, 9, -1))
    with pytest.raises(SpecError, match="no scale to reverse"):
        design_of(frame_with(x=["a", "b"] * 5), reverse="x")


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
        ({"recode": {"cost": {"1+2": 1}}}, "names '1.2' for 'cost'.*holds 1, 2, 3, 4 and 5"),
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
