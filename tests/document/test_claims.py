"""A report claims what the tests support, and no more."""

import numpy as np
import pandas as pd
import pyreadstat
import pytest
import statsmodels.formula.api as smf

import regreport as rr
from regreport.data.terms import Scale
from regreport.document.blocks import Figure, Table
from regreport.document.language.direction import leaning
from regreport.stats.analyses.claim_tests import overall_test
from regreport.stats.linear.space import LinearSpace
from tests.document.cases import (
    AGREE,
    analysis,
    blocks,
    document,
    edge,
    linear,
    ratings,
    section,
    table,
    words,
)

FRONT = ["findings", "priorities"]


def front(frame, **options):
    return analysis(frame, **options).report(sections=FRONT).document


def bars(report):
    return {bar.label: bar for bar in blocks(report.sections[0], Figure)[0].chart.bars}


def priority_map(report):
    return blocks(section(report, "priorities"), Figure)[0].chart


def test_the_overall_test_is_the_f_test_of_the_terms_that_are_not_forced():
    frame = linear([1, 0.15, 0.1, 0])
    full, forced = (smf.ols(model, frame).fit() for model in ("y ~ x1 + x2 + x3 + x4", "y ~ x1"))
    test = overall_test(analysis(frame, include="x1").fit().problem)
    assert test.p == pytest.approx(full.compare_f_test(forced)[1])
    assert test.added_r2 == pytest.approx(full.rsquared - forced.rsquared)


def test_noise_is_ranked_only_when_the_f_test_is_fooled():
    for seed in range(30):
        frame = ratings([0] * 5, n=80, seed=seed)
        fooled = smf.ols("y ~ x1 + x2 + x3 + x4 + x5", frame).fit().f_pvalue < 0.05
        report = front(frame, resamples=0)
        assert report.sections[0].headline.startswith("No driver of") != fooled
        assert any(blocks(part, Figure) for part in report.sections) == fooled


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


def test_harm_is_judged_by_the_centred_index():
    assert edge("demo").fit().collinearity().condition_index > 30
    assert "little harm" in section(document("demo"), "collinearity").headline
    assert "unreliable" in section(document("collinear"), "collinearity").headline


def test_a_rare_reference_category_is_not_mistaken_for_collinearity():
    frame = pd.concat([linear([1])] * 4).assign(code=[1] * 12 + [2, 3, 4] * 396)
    frame["code"] = pd.Categorical(frame["code"].map("level {}".format))
    assert "code[level 1]" in analysis(frame[10:]).fit().table.index  # too tiny to be the reference
    rare = analysis(frame).report(sections="collinearity").document.sections[0]
    assert analysis(frame).fit().table["vif"].max() > 10
    assert rare.headline == "The overlap is among the categories of “code”, whose reference is rare"


def test_a_suppressor_is_given_no_direction():
    frame = linear([0, 0], n=1000)
    frame["x2"] = 0.8 * frame["x1"] + 0.6 * frame["x2"]
    frame["y"] += 2 * frame["x1"] - 0.7 * frame["x2"]
    assert frame["y"].corr(frame["x2"]) > 0
    report = front(frame)
    assert bars(report)["x2"].tone == "muted"
    assert "“x2” has a clear link, but with a sign that depends" in words(report.sections[0])


def test_bic_and_sbc_always_carry_their_authors_names():
    for part in document("demo").sections[:-1]:  # the methods explain R's use of "BIC"
        text = part.model_dump_json()
        assert text.count("BIC") == text.count("Sawa’s BIC")
        assert text.count("SBC") == text.count("Schwarz’s SBC")


def test_the_map_points_to_what_matters_and_is_rated_low():
    frame = ratings([0.5, 0.5, 0.1, -0.5, 0], means=[2.4, 3.8, 3, 3.9, 3.5])
    report = front(frame)
    chart, headline = priority_map(report), section(report, "priorities").headline
    scores = dict(zip(chart.labels, chart.x, strict=True))
    assert scores["x1"] == pytest.approx(frame["x1"].mean())
    assert scores["x4 (reversed)"] == pytest.approx(6 - frame["x4"].mean())
    assert "“x1”" in headline
    assert "“x4 (reversed)”" in headline
    assert "“x2”" not in headline


def test_a_rating_within_chance_of_the_average_is_not_called_low():
    frame = ratings([0.8, 0.1, 0.1])
    random = np.random.default_rng(0)
    for name in ("x2", "x3"):
        frame[name] = random.permutation(frame["x1"])
        frame.loc[:9, name] = 5
    assert frame["x1"].mean() < frame[["x2", "x3"]].mean(axis=None)
    assert section(front(frame), "priorities").headline.endswith("is rated about average")


def test_equally_rated_drivers_seldom_yield_a_priority():
    frames = (ratings([0.3] * 8 + [0] * 8, seed=seed) for seed in range(40))
    reports = (analysis(frame, resamples=0).report(sections="priorities") for frame in frames)
    assert sum("rated below" in report.document.sections[0].headline for report in reports) <= 2


def test_a_sure_but_trivial_gap_in_ratings_makes_no_priority():
    frame = ratings([0.8, 0.1, 0.1], n=40_000, means=[2.94, 3, 3])
    assert section(front(frame, resamples=0), "priorities").headline.endswith("rated about average")


def test_priorities_that_the_headline_only_counts_are_named_below_it():
    labels = {f"x{i}": f"How well the staff handled matter {i}" for i in (1, 2, 3)}
    frame = ratings([0.5, 0.5, 0.5, 0, 0], means=[2.5, 2.5, 2.5, 4, 4])
    priorities = section(front(frame, labels=labels), "priorities")
    assert "and two others" in priorities.headline
    assert all(label in words(priorities) for label in labels.values())


@pytest.mark.parametrize(("unit", "step"), [(20_000, "10,000"), (0.02, "0.01")])
def test_an_effect_is_given_for_a_step_of_a_sensible_size(unit, step):
    frame = linear([1, 0.2])
    frame["x1"] *= unit
    rise = smf.ols("y ~ x1 + x2", frame).fit().params["x1"] * unit / 2
    assert f"each extra {step} of “x1” goes with a rise of {rise:.2f} in" in words(
        *front(frame).sections
    )


def test_the_map_gives_no_advice_where_good_and_bad_are_unknown():
    assert "Improve first" in priority_map(document("demo")).corners
    assert "Improve first" not in priority_map(document("all negative")).corners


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
    ends = {1: "Sehr zufrieden", 5: "Gar nicht zufrieden"}
    report = labelled(tmp_path, ratings([0.6, 0.3, 0.2]), dict.fromkeys(["x1", "x2", "x3"], ends))
    assert "towards “Gar nicht zufrieden” on “x1” goes with a rise" in words(report.sections[0])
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
    assert leaning(Scale(1, 5, foot, top)) == 1
    assert leaning(Scale(1, 5, top, foot)) == -1


def test_segments_name_only_the_real_difference():
    segments = section(document("segments"), "segments")
    assert segments.headline == "The importance of “Coverage where you live” differs by “Region”"
    assert "in “North”, against" in words(segments)
    assert "untested" in section(document("no resampling"), "segments").headline


def test_thin_and_noisy_segments_are_named_and_get_no_shares():
    segments = section(document("thin segments"), "segments")
    assert "“tiny” is left out. It has 10 usable rows" in words(segments)
    assert "In “noise” the drivers explain no more than chance" in words(segments)
    assert list(table(segments, "Theil share in")) == ["big"]


def test_a_search_cut_short_is_marked_wherever_its_model_appears(monkeypatch):
    assert "not proven" not in words(*document("demo").sections)
    search = LinearSpace.search
    monkeypatch.setattr(
        LinearSpace,
        "search",
        lambda *args, **options: search(*args, **options)._replace(proven=False),
    )
    cut = analysis(linear([1, 0.5, 0, 0]), resamples=0)
    report = cut.report().document
    selection, regression = section(report, "selection"), section(report, "regression")
    assert "not proven" in selection.headline
    assert all("not proven" in figure.finding for figure in blocks(selection, Figure))
    marked = table(selection, "The model that").index.str.contains("not proven")
    assert marked.tolist() == [True] * 6 + [False] * 3
    chosen = [own.title for own in blocks(regression, Table) if "chosen" in own.title]
    assert len(chosen) == 3
    assert all("not proven" in title for title in chosen)
    for result in (cut.select("sbc"), cut.subsets(best=2), cut.compare()):
        assert "not proven" in repr(result)


@pytest.mark.parametrize(
    ("change", "pattern"),
    [
        (lambda f: f["y"] + 0.5 * f["x1"] ** 2, "a curve"),
        (lambda f: f["x1"] + (f["y"] - f["x1"]) * np.exp(0.5 * f["x1"]), "uneven spread"),
        (lambda f: f["x1"] + np.exp(f["y"] - f["x1"]), "skew"),
    ],
)
def test_the_residuals_headline_names_a_planted_fault(change, pattern):
    frame = linear([1, 0]).assign(y=change)
    headline = analysis(frame).report(sections="residuals").document.sections[0].headline
    assert pattern in headline
    assert "no marked" not in headline
    assert "no marked" in section(document("two predictors"), "residuals").headline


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
