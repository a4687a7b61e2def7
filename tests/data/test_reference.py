"""The option `reference`."""

import numpy as np
import pandas as pd
import pyreadstat
import pytest
import statsmodels.formula.api as smf

import regreport as rr
from tests.stats.stratified import stratified

TERMS = ["a", "b", "kind"]


def analyse(frame=None, **options):
    frame = stratified() if frame is None else frame
    return rr.Analysis(frame, "y", **{"predictors": TERMS, "weights": False} | options)


def levels(analysis):
    return [name for name in analysis.fit().table.index if "[" in name]


@pytest.mark.parametrize(
    "reference", [{"kind": "room"}, {"KIND": " Room"}, {"*": "ro*"}, {"kind": "room", "k*": "flat"}]
)
def test_coefficients_compare_with_the_level(reference):
    theirs = smf.ols("y ~ a + b + C(kind, Treatment('room'))", stratified()).fit()
    analysis = analyse(reference=reference)
    table = analysis.fit().table.loc[["Intercept", "kind[flat]", "kind[house]", "a", "b"]]
    np.testing.assert_allclose(table[["estimate", "std_error"]].T, [theirs.params, theirs.bse])
    assert "room (reference)" in analysis.audit().table.coding["kind"]


@pytest.mark.parametrize("typed", [30, "30", 30.0, "Room"])
def test_a_labelled_level_is_named_by_code_or_label(tmp_path, typed):
    frame, names = stratified(), {10: "Flat", 20: "House", 30: "Room"}
    frame["kind"] = frame.kind.map({name.lower(): code for code, name in names.items()})
    pyreadstat.write_sav(frame, tmp_path / "homes.sav", variable_value_labels={"kind": names})
    analysis = analyse(tmp_path / "homes.sav", categorical="kind", reference={"kind": typed})
    assert levels(analysis) == ["kind[Flat]", "kind[House]"]


def test_a_recoded_level_is_named_by_its_new_or_old_name():
    for typed in ("Shared", "room"):
        analysis = analyse(recode={"kind": {"room": "Shared"}}, reference={"kind": typed})
        assert levels(analysis) == ["kind[flat]", "kind[house]"]


@pytest.mark.parametrize(
    "options", [{}, {"missing": "impute"}, {"weights": "w", "cluster": "site", "strata": "area"}]
)
def test_it_changes_no_fit_share_or_choice(options):
    frame = stratified()
    frame.loc[::9, "kind"], frame.loc[::7, "b"] = None, np.nan
    usual = analyse(frame, resamples=30, **options)

    def tables(analysis):
        yield from (analysis.fit().anova, analysis.fit().term_tests, analysis.subsets().table)
        yield from (analysis.select("stepwise").table, analysis.stability().table)
        yield analysis.importance(intervals=True).table

    other = usual.replace(reference={"kind": "room"})
    for ours, theirs in zip(tables(other), tables(usual), strict=True):
        pd.testing.assert_frame_equal(ours, theirs, rtol=1e-6)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"reference": {"kind": "tent"}}, "no category.*'flat', 'house' and 'room'"),
        ({"reference": {"kind": "*o*"}}, "several categories. Choose from 'house' and 'room'"),
        ({"reference": {"kind": "room"}, "where": {"kind": ["flat", "house"]}}, "rows used"),
        ({"reference": {"a": 1}}, "'a', which is not categorical"),
        ({"reference": {"area": "Area 1"}}, "not a categorical predictor. Choose from 'kind'"),
        ({"reference": {"knd": "room"}}, "no 'knd'"),
    ],
)
def test_a_wrong_reference_is_refused(options, message):
    with pytest.raises(rr.SpecError, match=message):
        analyse(**options).fit()


def test_a_segment_that_lacks_the_level_keeps_its_own():
    frame = stratified().query("not (site == 0 and kind == 'room')")
    analysis = analyse(frame, by="site", reference={"kind": "room"}, resamples=20)
    assert levels(analysis.segment(0)) == ["kind[house]"]
    assert levels(analysis.segment(1)) == ["kind[flat]", "kind[house]"]
    assert len(analysis.segments().bases) == 4


@pytest.mark.parametrize("typed", ["lighthouse", "lighth*"])
def test_a_report_does_not_reveal_a_rare_reference(typed):
    frame = stratified()
    frame.loc[:2, "kind"] = "lighthouse"
    usual = analyse(frame, resamples=0)
    rare = usual.replace(reference={"kind": typed})
    assert "kind[flat]" in levels(rare)
    assert "lighth" not in rare.report().document.model_dump_json()
    assert rare.report().document.sections == usual.report().document.sections
    common = usual.replace(reference={"kind": "room"}).report().document
    assert 'kind = "room"' in common.provenance.spec
