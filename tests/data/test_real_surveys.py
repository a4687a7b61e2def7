"""The coding of real files, against R's results and counts made with pandas."""

import json

import numpy as np
import pandas as pd
import pytest

from regreport.data.sources import open_dataset
from regreport.data.terms import Scale
from regreport.errors import DataError
from tests.data.coding_helpers import (
    coded,
    design_of,
    findings_of,
    questions_of,
    record_of,
    variable_of,
)

OVERALL = "Overall satisfaction"
SOUND_QUARTERS = ["1Q15", "4Q16", "1Q17", "2Q17"]
SOUND = {"where": {"Quarter": SOUND_QUARTERS}, "missing_codes": {"*": [0]}}


@pytest.fixture(scope="module")
def phone(shared):
    return open_dataset(shared / "surveys/phone.sav")


@pytest.fixture(scope="module")
def austin(shared):
    return open_dataset(shared / "surveys/austin_airport.csv")


@pytest.fixture(scope="module")
def drivers(shared):
    """Austin's drivers, the most answered first."""
    frame = pd.read_csv(shared / "surveys/austin_airport.csv")
    rows = frame[frame.Quarter.isin(SOUND_QUARTERS) & (frame[OVERALL] > 0)]
    return (rows.iloc[:, 3:-1] > 0).sum().sort_values(ascending=False).index.tolist()


@pytest.mark.parametrize("file", ["bank.sav", "colas_stacked.sav", "credit_satisfaction.csv"])
def test_coded_rows_give_the_estimates_of_r(shared, file):
    expected = json.loads((shared / "surveys/expected.json").read_text())[file]
    names = expected.keys() & {"response", "predictors", "weights", "cluster"}
    options = {name: expected[name] for name in names}
    design = design_of(shared / "surveys" / file, numeric=expected["response"], **options)
    (rows,) = design.map("", lambda rows: rows)
    root = np.ones(len(rows.index)) if rows.weights is None else np.sqrt(rows.weights)
    x = np.vstack([root, rows.values[:-1] * root]).T
    estimates = np.linalg.lstsq(x, rows.values[-1] * root)[0]
    assert design.ledger.rows_used == expected["rows_used"]
    assert [term.name for term in design.terms] == expected["predictors"]
    assert estimates == pytest.approx(list(expected["estimate"].values()), rel=1e-9)
    if "cluster" in options:
        assert np.unique(rows.clusters, return_counts=True)[1].tolist() == [6] * 327


def test_a_clean_file_raises_nothing(shared):
    design = design_of(shared / "surveys/credit_satisfaction.csv", "sat1")
    assert design.ledger.findings == ()
    assert list(design.ledger.left_out.values()) == ["identifier"]
    assert variable_of(design, "imag1").scale == Scale(0, 10)


def test_phone_dont_know_and_labelled_categories(phone):
    design = design_of(phone, "q23b", predictors=["q23c", "q3", "q7"], missing="impute")
    assert record_of(design, "q23b").coding == (
        "1 = Strongly agree to 5 = Strongly disagree; 9 (DON'T KNOW) is missing"
    )
    assert design.ledger.dropped == {"the response is missing": 8 + 3}
    assert findings_of(design)["missing_code"].severity == "note"
    assert variable_of(design, "q3").levels[:2] == ("manager/administrator", "professional")
    assert "Optus" in variable_of(design, "q7").levels


def test_phone_stray_code(phone):
    design = design_of(phone, "q23b", predictors=["q23a", "q23c"])
    assert record_of(design, "q23a").coding.endswith("; 22 is missing")
    assert findings_of(design)["guess"].columns == ("q23a",)


def test_colas_codes_contradict_their_labels(shared):
    (question,) = questions_of(shared / "surveys/colas_stacked.sav", "q4", predictors="Q5*")
    assert [list(choice.options) for choice in question.choices] == [["recode"], ["numeric"]]


def test_text_rating_under_three_header_rows(shared):
    design = design_of(shared / "surveys/three_header_rows.csv", "Q1")
    assert coded(design)["Q2_3"].value_counts().sort_index().tolist() == [9, 7, 6, 10, 8]
    assert design.ledger.left_out == {"StartDate": "date", "ResponseId": "identifier"}


def test_austin_asks_once_about_zero(austin):
    (question,) = questions_of(austin, OVERALL, missing="impute")
    assert question.choices[0].options == {"missing_codes": {"*": [0]}}
    assert len(question.choices[1].options["numeric"]) == 34


def test_austin_listwise_loss(austin, drivers):
    design = design_of(austin, OVERALL, predictors=drivers[:23], **SOUND)
    finding = findings_of(design)["listwise_loss"]
    assert finding.text.startswith("Only 113 of 1,352 otherwise usable rows")
    assert finding.columns == tuple(drivers[22:19:-1])
    with pytest.raises(DataError, match=f'{drivers[-1]}.*missing="impute"'):
        design_of(austin, OVERALL, predictors=drivers, **SOUND)


def test_austin_imputation_keeps_the_rows_and_names_what_it_leaves(austin, drivers):
    design = design_of(austin, OVERALL, predictors=drivers, missing="impute", **SOUND)
    assert coded(design).shape == (1352, 32)
    assert set(findings_of(design)["hardly_answered"].columns) == set(drivers[-2:])


@pytest.mark.parametrize("codes", [[0], []])
def test_austin_broken_quarters(austin, drivers, codes):
    options = {"predictors": drivers[:5], "by": "Quarter", "missing_codes": {"*": codes}}
    design = design_of(austin, OVERALL, **options)
    finding = findings_of(design)["broken_segment"]
    assert finding.severity == "serious"
    assert "of 2Q15, 3Q15, 4Q15, 1Q16, 2Q16 and 3Q16, unlike" in finding.text
    assert design.segments[3:5] == ("4Q15", "1Q16")
    sound = design_of(austin, OVERALL, where={"Quarter": SOUND_QUARTERS}, **options)
    assert "broken_segment" not in findings_of(sound)


@pytest.mark.parametrize("wave", ["Quarter", "Date recorded"])
def test_austin_by_wave_has_only_its_sound_quarters(austin, wave):
    design = design_of(austin, OVERALL, wave=wave, missing_codes={"*": [0]}, missing="impute")
    sound = [name for name in design.waves if name not in design.broken_waves]
    assert sound == ["Q1 2015", "Q4 2016", "Q1 2017", "Q2 2017"]
    assert coded(design).shape == (1352, 32)
