"""Whatever the data, the report is whole and its sentences are sound."""

import json

import numpy as np
import pytest

import regreport as rr
from regreport.document.blocks import Document, Figure, Table
from tests.document.cases import (
    EDGES,
    SLIPS,
    analysis,
    blocks,
    document,
    linear,
    section,
    table,
    words,
)


def check_whole(report):
    prose = words(*report.sections)
    assert [slip[0] for slip in SLIPS.finditer(prose)] == []
    for part in report.sections:
        assert part.blocks
        assert not part.headline or not part.headline.endswith(".")
        for figure in blocks(part, Figure):
            assert figure.base.startswith("Base: ")
            assert figure.alt
        for shown in blocks(part, Table):
            assert shown.rows
            assert {len(row) for row in shown.rows} == {len(shown.header)}
    text = report.model_dump_json()
    json.loads(text, parse_constant=pytest.fail)
    assert Document.model_validate_json(text) == report


@pytest.mark.parametrize("name", EDGES)
def test_an_edge_gives_a_whole_report(name):
    check_whole(document(name))


@pytest.mark.parametrize("seed", range(12))
def test_small_random_problems_give_whole_reports(seed):
    random = np.random.default_rng(seed)
    terms, n = random.integers(1, 6), random.choice([4, 7, 12, 40])
    frame = linear(random.choice([0, 0.3, -3], terms), n=n, seed=seed)
    options = {
        "intercept": [True, False, "both"][seed % 3],
        "include": ["x1"] * (seed % 4 == 0),
        "resamples": 20,
    }
    if seed % 2:
        frame, options["weights"] = frame.assign(w=random.lognormal(0, 1, n)), "w"
    check_whole(analysis(frame, **options).report(min_base=4).document)


def test_one_predictor_is_not_ranked_against_itself():
    findings = section(document("one predictor"), "findings")
    r2 = linear([1]).corr().iloc[0, 1] ** 2
    assert findings.headline == f"“x1” accounts for {r2:.0%} of the variation in “y”"
    assert not blocks(findings, Figure)
    assert "others" not in words(findings)


def test_an_exact_fit_is_named_as_the_cause_and_earns_no_bits():
    report = document("exact fit")
    assert "“y” is an exact function of “x1” and “x2”, so" in words(section(report, "findings"))
    assert not blocks(section(report, "importance"), Table)
    assert blocks(section(report, "regression"), Table)


def test_with_more_predictors_than_rows_forward_selection_keeps_its_path():
    report = document("wider than long")
    selection = section(report, "selection")
    assert "Steps of forward selection" in [table.title for table in blocks(selection, Table)]
    assert "no overall test shows" in words(selection)
    for name in ("findings", "importance", "selection", "regression"):
        assert "needs at least 17 rows, and there are 10" in words(section(report, name))


def test_an_empty_model_is_a_whole_sentence():
    assert "Schwarz’s SBC keeps none of the six terms. It predicts the same value" in words(
        section(document("noise"), "regression")
    )
    assert "lowest with no terms" in words(section(document("noise"), "selection"))


def test_a_binary_response_is_said_to_be_linear_in_the_probability():
    findings = words(section(document("binary"), "findings"))
    assert "linear in the probability" in findings
    assert "percentage points in the chance of" in findings


def test_a_matrix_says_what_it_leaves_out():
    report = document("matrix")
    assert {"stability", "residuals"}.isdisjoint(part.name for part in report.sections)
    prose = words(*report.sections)
    for absent in ("no intercept", "no uncentred index", "no residuals", "no rows to resample"):
        assert absent in prose


def test_warnings_and_the_base_are_on_the_first_page():
    findings = words(section(document("listwise"), "findings"))
    assert "Only 200 of 300 rows" in findings
    assert "“x2” (missing in 100)" in findings
    assert "Base: 200 cases." in findings
    assert "“x4” does not vary" in words(section(document("duplicate"), "findings"))
    assert "Before you rely" not in words(section(document("demo"), "findings"))


def test_the_base_names_weights_filters_and_imputation():
    weighted = blocks(section(document("weighted"), "findings"), Figure)[0].base
    weights = rr.datasets.survey()["weight"][:500]
    kish = weights.sum() ** 2 / (weights**2).sum()
    assert weighted == (
        f"Base: 500 cases, weighted (effective base {kish:.0f}); Wave: 2025 Q1 or 2025 Q2."
    )
    assert "imputed" in blocks(section(document("imputed"), "findings"), Figure)[0].base


def test_the_demo_says_that_it_is_simulated():
    assert "simulated" in document("demo").title
    assert "simulated" in words(section(document("demo"), "findings"))


def test_one_predictor_gets_no_exhibit_that_compares_terms():
    report = document("one predictor")
    assert {"selection", "stability"}.isdisjoint(part.name for part in report.sections)
    assert [part.name for part in report.sections if blocks(part, Figure)] == ["residuals"]


def test_no_remark_trails_after_the_tables_to_get_a_slide_of_its_own():
    report = document("two predictors")
    for name, remark in (("selection", "removes no term"), ("regression", "also the chosen one")):
        assert remark in words(section(report, name))
        assert isinstance(section(report, name).blocks[-1], Table)


def test_the_audit_has_no_column_or_table_with_nothing_in_it():
    assert not blocks(section(document("matrix"), "data"), Table)
    assert "Rows lost" not in table(section(document("imputed"), "data"), "How each")
    assert table(section(document("listwise"), "data"), "How each").at["x2", "Rows lost"] == 100
