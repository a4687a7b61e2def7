import pandas as pd
import pytest

from regreport.data.names import match_names, resolve
from regreport.data.ordering import natural_order
from regreport.errors import SpecError
from regreport.spec import Spec
from tests.data.coding_helpers import Blocks

NAMES = ["q1", "q2", "q10", "Q3[a]", "Q3[b]", "a*b", "axb", "Net  Score", "wgt", "wave"]


def resolved(**options):
    dataset = Blocks([pd.DataFrame(columns=NAMES)])
    spec = resolve(dataset, Spec.of({"response": "q1"} | options))
    assert dataset.passes == 0
    assert resolve(dataset, spec) == spec
    return spec


@pytest.mark.parametrize(
    ("patterns", "names"),
    [
        (["q1", "q2"], ("q1", "q2")),
        ([" net score"], ("Net  Score",)),
        (["Q1*"], ("q1", "q10")),
        (["q?", "q2"], ("q1", "q2")),
        (["q[12]"], ("q1", "q2")),
        (["q3[A]"], ("Q3[a]",)),
        (["Q3[*]"], ("Q3[a]", "Q3[b]")),
        (["a*b"], ("a*b",)),
    ],
)
def test_names_match_exactly_then_loosely_then_as_wildcards(patterns, names):
    assert match_names(patterns, NAMES, "terms") == names


def test_names_that_differ_only_in_case_must_be_typed_exactly():
    assert match_names(["Age"], ["age", "Age"], "terms") == ("Age",)
    with pytest.raises(SpecError, match="'age' or 'Age'"):
        match_names(["AGE"], ["age", "Age"], "terms")


def test_a_wildcard_passes_over_columns_with_a_role():
    spec = resolved(predictors=["q?", "q1*", "w*", "a?b"], weights="WGT")
    assert spec.predictors == ("q2", "q10", "wave", "a*b", "axb")
    assert spec.weights == "wgt"
    assert resolved().predictors is None


def test_included_and_grouped_columns_are_predictors():
    spec = resolved(
        predictors="axb", include=["Q2", "pair"], groups={"Pair": "q3*"}, labels={"pair": "Both"}
    )
    assert spec.predictors == ("axb", "q2", "Q3[a]", "Q3[b]")
    assert spec.include == ("q2", "Pair")
    assert spec.labels == {"Pair": "Both"}
    assert resolved(include="Q3[a]", groups={"Pair": "q3*"}).include == ("Pair",)


def test_a_columns_own_entry_beats_a_wildcards():
    spec = resolved(missing_codes={"q2": [], "q?": [9]})
    assert spec.missing_codes == {"q1": (9,), "q2": ()}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"response": "net scor"}, "Did you mean 'Net  Score'"),
        ({"predictors": ["z*"]}, "Nothing matches 'z\\*' in 'predictors'"),
        ({"predictors": ["q1"]}, "is the response"),
        ({"predictors": []}, "is empty"),
        ({"response": "q*"}, "takes one column"),
        ({"weights": "q1"}, "both 'response' and 'weights'"),
        ({"numeric": "q2", "categorical": "Q2"}, "both 'categorical' and 'numeric'"),
        ({"groups": {"a": "q2", "b": "q?"}}, "two groups"),
        ({"groups": {"wave": "q2"}}, "name of another column"),
        ({"where": {"wav": 1}}, "Did you mean 'wave'"),
        ({"labels": {"wtg": "Weight"}}, "'labels'"),
    ],
)
def test_unknown_and_conflicting_names_are_refused(options, message):
    with pytest.raises(SpecError, match=message):
        resolved(**options)


@pytest.mark.parametrize(
    "labels",
    [
        ["3Q15", "4Q15", "1Q16", "2Q17"],
        ["Q4 2015", "Q1 2016", "Q2 2016"],
        ["Q4'99", "Q1'00"],
        ["Q42015", "Q12016"],
        ["2015 Q4", "2016 Q1"],
        ["Nov 2024", "December 2024", "Jan 2025", "Apr 2025"],
        ["Dec-24", "Jan-25", "Feb-25"],
        ["Jan", "Feb", "Sept", "Oct"],
        ["12/2024", "01/2025"],
        ["Spring 2024", "Autumn 2024", "Spring 2025"],
        ["31/12/2024", "02/01/2025", "01/02/2025"],
        ["Wave 2", "wave 10", "Wave 11"],
        ["East", "north", "South"],
    ],
)
def test_periods_sort_in_time_and_other_labels_naturally(labels):
    assert natural_order({label: label for label in reversed(labels)}) == labels


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        ("region", "Région"),
        ("Re\u0301gion", "Région"),
        ("reg*", "Région"),
        ("Date d’entretien", "Date d'entretien"),
        ("ANO", "ano"),
        ("AÑO", "año"),
    ],
)
def test_accents_and_apostrophes_count_only_where_they_tell_names_apart(typed, name):
    assert match_names([typed], ["Région", "Date d'entretien", "año", "ano"], "terms") == (name,)


@pytest.mark.parametrize(
    ("options", "advice"),
    [
        ({"response": "q1 ~ q2 + q10"}, "no formulas"),
        ({"response": "q1*"}, r"'q1\{brand\}' stacks"),
        ({"predictors": ["log(q2)"]}, "name 'q2' and give it the transform 'log'"),
        ({"predictors": ["I(q2^2)"]}, "name 'q2' and give it the transform 'quadratic'"),
        ({"predictors": ["C(wave)"]}, "'categorical'"),
        ({"predictors": ["q2:q10"]}, "'q2' and 'q10' in 'interactions'"),
        ({"predictors": ["q2*wave"]}, "'q2' and 'wave' in 'interactions'"),
        ({"predictors": ["q2, q10"]}, "by itself: 'q2', 'q10'"),
    ],
)
def test_a_formula_is_answered_with_the_option_that_does_its_job(options, advice):
    with pytest.raises(SpecError, match=advice):
        resolved(**options)
