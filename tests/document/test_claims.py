"""A report claims what the tests support, and no more."""

import pandas as pd
import pyreadstat
import pytest
import statsmodels.formula.api as smf

import regreport as rr
from regreport.data.coding.entry import labelled_scale
from regreport.document.blocks import Figure, Table
from regreport.document.language.direction import leaning
from regreport.render.layout.exhibits import lay_out
from regreport.stats.analyses.claim_tests import overall_test
from tests.document.cases import (
    AGREE,
    analysis,
    bars,
    blocks,
    document,
    edge,
    front,
    linear,
    only,
    priority_map,
    ratings,
    section,
    table,
    words,
)


def test_the_overall_test_is_the_f_test_of_the_terms_that_are_not_forced():
    frame = linear([1, 0.15, 0.1, 0])
    full, forced = (smf.ols(model, frame).fit() for model in ("y ~ x1 + x2 + x3 + x4", "y ~ x1"))
    test = overall_test(analysis(frame, include="x1").fit().problem)
    assert test.p == pytest.approx(full.compare_f_test(forced)[1])
    assert test.added_r2 == pytest.approx(full.rsquared - forced.rsquared)


def test_noise_is_ranked_only_when_the_f_test_is_fooled():
    curves = 0
    for seed in range(30):
        frame = ratings([0] * 5, n=80, seed=seed)
        fooled = smf.ols("y ~ x1 + x2 + x3 + x4 + x5", frame).fit().f_pvalue < 0.05
        report = front(frame, resamples=0)
        if report.sections[0].headline.endswith("curved"):  # a test of its own, which can be fooled
            curves += 1
            continue
        assert report.sections[0].headline.startswith("No driver of") != fooled
        assert any(blocks(part, Figure) for part in report.sections) == fooled
    assert curves <= 1


def test_noise_has_no_ranks_in_the_appendix_either():
    importance = section(document("noise"), "importance")
    assert not blocks(importance, Figure)
    assert not any("Rank" in table.header for table in blocks(importance, Table))


def test_a_strong_forced_term_does_not_vouch_for_noise():
    assert document("forced and noise").sections[0].headline.startswith("No further driver")


def test_a_lead_is_claimed_only_where_the_data_support_it():
    assert document("two predictors").sections[0].headline == "“x1” is the strongest driver of “y”"
    for name in ("level predictors", "collinear"):
        prose = words(document(name).sections[0])
        assert "within the margin of error" in prose or "about equal shares of that" in prose
        assert "strongest" not in prose
        assert "reliably ahead" not in prose
    untested = words(front(linear([1, 0.1]), resamples=0).sections[0])
    assert "strongest" not in untested
    assert "has not been tested" in untested


def test_two_clear_leaders_share_the_headline():
    headline = front(linear([1, 1, 0.1, 0])).sections[0].headline
    assert headline.endswith("are the strongest drivers of “y”")
    assert {"“x1”", "“x2”"} <= set(headline.split())


def test_an_interval_above_zero_is_no_claim():
    frame = linear([1, 0, 0.5])
    frame["x2"] = 0.8 * frame["x1"] + 0.6 * frame["x2"]
    report = front(frame)
    assert bars(report)["x2"].low > 0.05
    assert bars(report)["x2"].tone == "muted"
    assert "“x2” shows no clear link" in words(report.sections[0])


def test_single_drivers_must_pass_holm_and_not_just_their_own_test():
    frame = linear([1, 0, 0, 0, 0, 0])
    formula = "y ~ x1 + x2 + x3 + x4 + x5 + x6"
    fitted = smf.ols(formula, frame).fit()
    frame["y"] += (2.2 * fitted.bse["x2"] - fitted.params["x2"]) * frame["x2"]
    assert 0.01 < smf.ols(formula, frame).fit().pvalues["x2"] < 0.05
    assert bars(front(frame))["x2"].tone == "muted"


def test_a_wide_factor_of_noise_does_not_lead():
    report, shares = document("wide factor"), edge("wide factor").importance().table
    assert shares["theil_share"].idxmax() == "shop"
    assert next(iter(bars(report))) == "x1"
    assert "Shares are adjusted" in words(report.sections[0])
    assert {"Theil share", "Adjusted Theil share"} <= set(
        table(section(report, "importance"), "Measures")
    )


def test_the_widest_gap_between_categories_is_the_fitted_one():
    estimates = edge("categories").fit().table["estimate"]
    gap = estimates["kind[b]"] - estimates["kind[c]"]
    assert f"“b” rather than “c” on “kind” goes with a rise of {gap:.1f} in “y”" in words(
        document("categories").sections[0]
    )


def test_a_suppressor_is_given_no_direction():
    frame = linear([0, 0], n=1000)
    frame["x2"] = 0.8 * frame["x1"] + 0.6 * frame["x2"]
    frame["y"] += 2 * frame["x1"] - 0.7 * frame["x2"]
    assert frame["y"].corr(frame["x2"]) > 0
    report = front(frame)
    assert bars(report)["x2"].tone == "muted"
    assert "“x2” has a clear link, but with a sign that depends" in words(report.sections[0])


@pytest.mark.parametrize(("unit", "step"), [(20_000, "10,000"), (0.02, "0.01")])
def test_an_effect_is_given_for_a_step_of_a_sensible_size(unit, step):
    frame = linear([1, 0.2])
    frame["x1"] *= unit
    rise = smf.ols("y ~ x1 + x2", frame).fit().params["x1"] * unit / 2
    assert f"each extra {step} of “x1” goes with a rise of {rise:.2f} in" in words(
        *front(frame).sections
    )


def labelled(tmp_path, frame, value_labels):
    pyreadstat.write_sav(frame, tmp_path / "survey.sav", variable_value_labels=value_labels)
    return front(tmp_path / "survey.sav")


def test_direction_follows_the_labels_and_not_the_codes(tmp_path):
    frame = ratings([0.6, 0.3, 0.2], means=[2.5, 3.5, 3])
    plain = front(frame)
    drivers = ["x1", "x2", "x3"]
    report = labelled(tmp_path, frame.assign(**(6 - frame[drivers])), dict.fromkeys(drivers, AGREE))
    assert {bar.tone for bar in bars(report).values()} == {"main"}
    assert "each point towards “Strongly agree” on “x1” goes with a rise" in words(*report.sections)
    assert priority_map(report).x == pytest.approx(priority_map(plain).x)
    assert section(report, "priorities").headline == section(plain, "priorities").headline


def test_a_reversed_response_turns_the_direction_too(tmp_path):
    frame = ratings([0.6, -0.4, 0.2])
    report = labelled(tmp_path, frame.assign(y=6 - frame["y"]), {"y": AGREE})
    assert [bars(report)[name].tone for name in ("x1", "x2")] == ["main", "accent"]
    prose = words(report.sections[0])
    assert "points towards “Strongly agree” on “y”" in prose
    assert "“x2” goes with answers nearer “Strongly disagree”" in prose


def test_labels_in_another_language_are_quoted_but_not_judged(tmp_path):
    ends = {1: "Hyvin tyytyväinen", 5: "Ei lainkaan"}
    report = labelled(tmp_path, ratings([0.6, 0.3, 0.2]), dict.fromkeys(["x1", "x2", "x3"], ends))
    assert "towards “Ei lainkaan” on “x1” goes with a rise" in words(report.sections[0])
    assert "Improve first" not in priority_map(report).corners


@pytest.mark.parametrize(
    ("top", "foot"),
    [
        ("Strongly agree", "Strongly disagree"),
        ("Extremely satisfied", "Extremely dissatisfied"),
        ("Very likely", "Not at all likely"),
        ("Definitely would", "Definitely wouldn’t"),
        ("Excellent", "Poor"),
        ("Love", "Hate"),
        ("Yes", "No"),
        ("Always", None),
        (None, "Never"),
    ],
)
def test_a_scale_leans_to_its_top_end(top, foot):
    assert leaning(labelled_scale(1, 5, {1: foot, 5: top})) == 1
    assert leaning(labelled_scale(1, 5, {1: top, 5: foot})) == -1


def test_austins_broken_quarters_are_on_the_first_page(shared):
    report = rr.Analysis(
        shared / "surveys/austin_airport.csv",
        "Overall satisfaction",
        ["Ambience of airport", "Cleanliness*", "Restaurants"],
        missing_codes={"*": [0]},
        by="Quarter",
        resamples=50,
    ).report(sections=["findings", "segments"])
    for part in report.document.sections:
        assert "2Q15, 3Q15, 4Q15, 1Q16, 2Q16 and 3Q16" in words(part)


def test_the_importance_headline_says_whether_the_measures_agree():
    assert only("importance", linear([0.3, 1, 0])).headline == "Every measure puts “x2” first"
    wide = section(document("wide factor"), "importance")
    assert wide.headline == "The measures disagree on first place: “x1” or “shop”"


def test_two_level_drivers_are_called_level_and_drawn_so():
    frame = linear([1, 0.3])
    frame = pd.concat([frame, frame.rename(columns={"x1": "x2", "x2": "x1"})[1:]])
    said = words(only("findings", frame))
    assert "have about equal shares of that, 50% each" in said
    assert "The drivers hold about equal shares" in said
    assert "With the other held equal" in said
    assert lay_out(blocks(only("importance", frame), Figure)[0].chart).scale.low <= 0


def test_a_good_end_of_bare_numbers_is_named_by_its_number():
    frame = ratings([0.6, -0.3, 0.2])
    frame["y"] = frame.y.rank(pct=True).mul(4.99).astype(int) + 1
    said = words(front(frame, good_end={"x1": "low", "y": "low"}).sections[0])
    assert "each point towards 1 on “x1” goes with a move of" in said
    assert "points towards 1 on “y”" in said
