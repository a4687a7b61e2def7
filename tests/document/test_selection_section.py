"""What a report says of the selection methods."""

import pytest

from regreport.document.blocks import Figure, Table
from regreport.document.sections.recovery_view import describe
from regreport.stats.linear.space import LinearSpace
from tests.document.cases import (
    analysis,
    blocks,
    document,
    linear,
    only,
    section,
    table,
    words,
)


def test_bic_and_sbc_always_carry_their_authors_names():
    for part in document("demo").sections[:-1]:  # the methods explain R's use of "BIC"
        text = part.model_dump_json()
        assert text.count("BIC") == text.count("Sawa’s BIC")
        assert text.count("SBC") == text.count("Schwarz’s SBC")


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


def test_the_criteria_are_plotted_around_their_best_sizes():
    frame = linear([2] * 6 + [0] * 4)
    figure = blocks(only("selection", frame, resamples=0), Figure)[1]
    chosen = analysis(frame).compare().table["size"]
    sbc = figure.chart.panels[figure.chart.titles.index("Schwarz’s SBC")].lines[0]
    assert sbc.x == tuple(range(4, 11))
    assert sbc.x[sbc.marked] == chosen["sbc"] == 6
    assert "Models with fewer than four terms fit worse" in figure.note


def test_the_strongest_of_the_kept_terms_are_the_ones_named():
    said = words(only("selection", linear([0.4, 0.4, 0.4, 1, 2, 3]), resamples=0))
    assert "Every method keeps “x6”, “x5”, “x4” and three others" in said


@pytest.mark.parametrize(
    ("effects", "finding"),
    [
        ([2, 2, 2], "Every method is reliable"),
        ([2, 2, 0, 0, 0, 0], "Trust Schwarz’s SBC"),
        ([2, 0.2, 0.2] + [0] * 9, "Only Schwarz’s SBC may be reliable"),
        ([0.2, 0.2, 0.2], "These data cannot settle"),
        ([2] + [0] * 49, "Every method is unreliable"),
    ],
)
def test_the_finding_on_recovery_follows_the_ranges(effects, finding):
    result = analysis(linear(effects), resamples=300).recovery()
    _, listing, figure = describe(result)
    assert listing.finding.startswith(finding)
    ranges = figure.chart.series[0]
    assert sorted(ranges.low) == sorted(result.table.found_low)
    for row, *drawn in zip(listing.rows, ranges.low, ranges.high, strict=True):
        low, high, verdict = (cell.value for cell in row[2:5])
        assert [low, high] == drawn
        assert (verdict == "Reliable", verdict == "Unreliable") == (low >= 2 / 3, high < 2 / 3)


def test_the_demo_does_not_disown_the_method_that_chose_its_model():
    trust = table(section(document("demo"), "selection"), "How often")
    assert trust.at["Schwarz’s SBC", "Verdict"] == "Uncertain"


def test_a_report_of_very_many_terms_finds_the_same_model_with_less_proof(monkeypatch):
    monkeypatch.setattr("regreport.stats.analyses.limits.MOST_PROVEN_IN_REPORT", 20)
    monkeypatch.setattr("regreport.stats.linear.space.HURRIED_BUDGET", 200_000)
    wide = analysis(linear([0.3] * 10 + [0.1] * 30, n=200), resamples=0)
    said = words(wide.report(sections="regression").document.sections[0])
    choice = wide.select("sbc")
    assert choice.proven
    assert "not proven" in said
    assert f"keeps {len(choice.terms)} of the 40 terms" in said
