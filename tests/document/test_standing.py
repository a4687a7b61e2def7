"""What a report says of the response's level, its trend and the competitors."""

import re
from functools import cache

import numpy as np
import pytest

import regreport as rr
from regreport.document.blocks import Figure, KeyFigures, Table
from tests.document.cases import (
    EDGES,
    SLIPS,
    blocks,
    document,
    linear,
    ratings,
    section,
    table,
    words,
)
from tests.stats.panel import panel

DRIVERS = ["service", "price", "range"]
FRONT = ["findings", "scores", "trend", "competitors", "priorities", "what_if"]
JARGON = re.compile(r"Theil|Holm|LMG|cluster|R²|\bp\W[<=]|p-value|“Selected”")


def tracked(frame, focus="Ash", **options):
    given = {"by": "brand", "wave": "wave", "weights": "weight", "cluster": "person"} | options
    analysis = rr.Analysis(frame, "liking", DRIVERS, resamples=50, **given)
    return analysis.report(focus=focus, sections=FRONT).document


@cache
def story():
    return tracked(panel(people=900, fall=1, lead=1), recode={"liking": "nps"})


def nps(rows):
    scored = 100 * (1 * (rows["liking"] >= 9) - (rows["liking"] <= 6))
    return np.average(scored, weights=rows["weight"])


def test_the_first_key_figures_are_the_focus_now_its_change_and_its_gap():
    frame = panel(people=900, fall=1, lead=1)
    now, before, others = (
        nps(frame.query(rows))
        for rows in (
            "brand == 'Ash' and wave == 3",
            "brand == 'Ash' and wave == 2",
            "brand != 'Ash' and wave == 3",
        )
    )
    figures = blocks(story().sections[0], KeyFigures)[0].items
    assert [own.cell.value for own in figures[:3]] == pytest.approx(
        [now, now - before, now - others]
    )
    assert (figures[0].label, figures[0].detail) == ("NPS", "Ash, Wave 3")
    said = f"NPS for Ash fell from {before:+.0f} to {now:+.0f} in Wave 3".replace("-", "−")
    assert story().sections[0].headline.startswith(said)


def test_the_planted_story_is_told():
    assert section(story(), "scores").headline == "Over three waves, Ash scores below Beech on NPS"
    assert "goes with a drop in “service”" in words(section(story(), "trend"))
    assert "trails its competitors on “service” and “price”" in words(
        section(story(), "competitors")
    )
    assert "What to do first Start with “service”" in words(story().sections[0])
    assert not SLIPS.search(words(*story().sections))


def test_the_split_and_the_parts_add_up():
    split = blocks(section(story(), "scores"), Figure)[1].chart.bars
    own = table(section(story(), "scores"), "Scorecard").at["NPS", "Ash"]
    assert 100 * (split[0].value - split[2].value) == pytest.approx(own)
    whole, *parts = blocks(section(story(), "trend"), Figure)[1].chart.bars
    assert sum(part.value for part in parts) == pytest.approx(whole.value)


def test_the_priority_map_is_of_the_gap_to_competitors():
    frame = panel(people=900, fall=1, lead=1)
    own, others = (
        np.average(rows[DRIVERS], 0, rows["weight"])
        for rows in (frame.query("brand == 'Ash'"), frame.query("brand != 'Ash'"))
    )
    chart = blocks(section(story(), "priorities"), Figure)[0].chart
    assert dict(zip(chart.labels, chart.x, strict=True)) == pytest.approx(
        dict(zip(DRIVERS, own - others, strict=True))
    )


def test_nothing_is_marked_or_said_to_move_where_nothing_differs():
    report = tracked(panel(seed=2))
    assert "with no clear change from Wave 2" in section(report, "trend").headline
    assert "no clear gap to any competitor" in section(report, "scores").headline
    scorecard = blocks(section(report, "scores"), Table)[0]
    assert not any(cell.mark for row in scorecard.rows for cell in row)


def test_a_response_whose_low_end_is_good_worsens_when_it_rises():
    frame = panel(people=900, fall=1).assign(liking=lambda f: 10 - f["liking"])
    report = tracked(frame, good_end={"liking": "low"})
    assert "for Ash worsened from" in section(report, "trend").headline
    assert "Ash scores worse than" in section(report, "scores").headline


def test_a_broken_wave_is_named_and_leaves_a_gap_in_the_line():
    frame = panel(people=900)
    frame.loc[frame["wave"] == 2, "liking"] = np.nan
    figure = blocks(section(tracked(frame, focus=None), "trend"), Figure)[0]
    assert figure.chart.lines[0].y[1] is None
    assert "Wave 2 is left out" in figure.note
    assert "from Wave 1" in figure.finding
    times = [at for at, _ in figure.chart.x_axis.ticks]
    (band,) = figure.chart.guides
    assert times[0] < band.ends[0] < times[1] < band.ends[1] < times[2]


def test_the_focus_is_in_no_band_and_its_split_has_its_own_base():
    brands, split = blocks(section(story(), "scores"), Figure)
    assert [bar.label for bar in brands.chart.bars if bar.group is None] == ["Ash"]
    own = (panel(people=900, fall=1, lead=1)["brand"] == "Ash").sum()
    assert f"Of those, {own:,} are for Ash." in split.base


def test_gaps_over_all_the_waves_say_so():
    assert section(story(), "competitors").headline.startswith("Over three waves, Ash trails")


def test_the_first_page_says_why_the_focus_has_no_trend_or_no_score():
    frame = panel(people=900)
    late = tracked(frame.query("brand != 'Ash' or wave < 3")).sections[0]
    assert "Wave 3 has too few usable answers for Ash" in words(late)
    never = tracked(frame.assign(service=frame["service"].mask(frame["brand"] == "Ash")))
    assert "too few usable cases to be scored" in words(never.sections[0])


def test_the_summary_names_a_larger_gain_than_that_of_its_first_step():
    frame = ratings([0.6, 0.4, 0, 0, 0, 0], n=1500, means=np.array([3.3, 2.5, 3, 3, 3, 3]))
    report = rr.Analysis(frame, "y", resamples=0).report(sections=FRONT).document
    assert "Start with “x2”" in words(report.sections[0])
    assert "“x1” has more to give" in words(report.sections[0])
    assert "in “x1” goes with" in section(report, "what_if").headline


def test_scores_leave_the_numbers_of_the_model_s_tables_alone():
    tables = (own for each in story().sections for own in blocks(each, Table))
    assert {own.numbered_as for own in tables} == {"Figure"}


def test_measurements_have_no_scorecard():
    report = rr.Analysis(linear([1, 0.5]), "y", resamples=0).report(sections=FRONT).document
    assert "scores" not in [own.name for own in report.sections]


@pytest.mark.parametrize("name", EDGES)
def test_the_front_pages_use_no_technical_term(name):
    front = [own for own in document(name).sections if not own.appendix]
    assert not JARGON.findall(words(*front))


def test_a_ticked_box_is_spoken_of_by_its_question():
    ticks = (ratings([0.6, 0.4, 0.3], n=900) > 3).replace({True: "Selected", False: "Not selected"})
    said = words(*rr.Analysis(ticks, "y", resamples=0).report(sections=FRONT).document.sections)
    assert "“x1” goes with a rise of" in said
    assert "Selected" not in said
