import numpy as np
import pandas as pd
import pytest

import regreport as rr
from regreport.batch.changes import compare
from regreport.batch.outline import Outline
from regreport.data.dataset import Column
from regreport.data.terms import Rows
from regreport.errors import DataError, SpecError, StrictError
from tests.data.coding_helpers import Blocks, design_of, findings_of, frame_with, split, survey

QUARTERS = ("Q1 2024", "Q2 2024", "Q3 2024", "Q4 2024")


def tracker(when, **columns):
    return frame_with(when=when, x=np.random.default_rng(1).normal(size=len(when)), **columns)


def daily(start, end, each):
    return pd.date_range(start, end).repeat(each)


def waves_of(when, **options):
    return design_of(tracker(when), wave="when", **options)


def rows_of(design):
    return Rows.joined(list(design.map("", lambda rows: rows)))


@pytest.mark.parametrize(
    ("labels", "names", "times", "period"),
    [
        (["4Q16", "1Q17", "3Q17"], ["Q4 2016", "Q1 2017", "Q3 2017"], [0, 1, 3], "quarter"),
        (["2016 Q4", "Q1 2017"], ["Q4 2016", "Q1 2017"], [0, 1], "quarter"),
        (["T4 2024", "1er trimestre 2025"], ["Q4 2024", "Q1 2025"], [0, 1], "quarter"),
        (["Q4 FY24", "Q1 FY25"], None, [0, 1], "quarter"),
        (["Dez. 2024", "März 2025"], ["Dec 2024", "Mar 2025"], [0, 3], "month"),
        (["diciembre de 2024", "ene-25"], ["Dec 2024", "Jan 2025"], [0, 1], "month"),
        ([202412, 202501], ["Dec 2024", "Jan 2025"], [0, 1], "month"),
        (["2024-W52", "2025-W02"], None, [0, 2], "week"),
        ([2019, 2021, 2022], ["2019", "2021", "2022"], [0, 2, 3], "year"),
        (["H2 2024", "H1 2025"], None, [0, 1], "wave"),
        (["Nov", "Dec", "Feb"], None, [0, 1, 3], "month"),
        (["Welle 9", "Welle 10", "Welle 12"], None, [0, 1, 3], "wave"),
        (["Autumn 2024", "Spring 2025"], None, [0, 1], "wave"),
        (["Jul-Dec 2024", "Jan-Jun 2025"], None, [0, 1], "wave"),
        (["Pre", "Post", "Follow-up"], None, [0, 1, 2], "wave"),
        (["2023/24", "2024/25"], None, [0, 1], "wave"),
        ([202404, 202501], ["Wave 202404", "Wave 202501"], [0, 1], "wave"),
        ([2024.4, 2025.1], ["Wave 2024.4", "Wave 2025.1"], [0, 1], "wave"),
        (["IV trimestre 2024", "I trimestre 2025"], ["Q4 2024", "Q1 2025"], [0, 1], "quarter"),
        (["Fourth quarter 2024", "First quarter 2025"], ["Q4 2024", "Q1 2025"], [0, 1], "quarter"),
        (["IV/2024", "I/2025", "II/2025"], None, [0, 1, 2], "wave"),
        (["Wave IV", "Wave V", "Wave IX"], None, [0, 1, 5], "wave"),
        (["Erste Welle", "Zweite Welle", "Dritte Welle"], None, [0, 1, 2], "wave"),
        (["First", "Second", "Third"], None, [0, 1, 2], "wave"),
        (["Sommer 2024", "Winter 2024/25", "Sommer 2025"], None, [0, 1, 2], "wave"),
        (["2024年12月", "2025年2月"], ["Dec 2024", "Feb 2025"], [0, 2], "month"),
        (["4. kvartal 2024", "1. kvartal 2025"], None, [0, 1], "wave"),
        (["Квартал 4 2024", "Квартал 1 2025"], None, [0, 1], "wave"),
        ([1, 2, 4], ["Wave 1", "Wave 2", "Wave 4"], [0, 1, 3], "wave"),
    ],
)
def test_a_column_of_waves_is_named_and_put_in_order(labels, names, times, period):
    design = waves_of(labels[::-1] * 10)
    assert list(design.waves) == (names or labels)
    assert (list(design.wave_times), design.period) == (times, period)
    assert rows_of(design).waves.tolist() == list(range(len(labels)))[::-1] * 10
    assert [term.name for term in design.terms] == ["x"]
    assert not design.ledger.findings


def test_labelled_codes_follow_their_dates_or_else_their_codes():
    def names(labels):
        data = Blocks([tracker([1.0, 2.0, 9.0] * 20)], Column("when", value_labels=labels))
        return design_of(data, wave="when").waves

    assert names({1: "Feb 2025", 2: "Jan 2025", 9: "Don't know"}) == ("Jan 2025", "Feb 2025")
    assert names({1: "Launch", 2: "Easter", 9: "Close"}) == ("Launch", "Easter", "Close")


def test_names_in_no_known_order_follow_the_file_with_a_warning():
    design = waves_of(["Launch"] * 20 + ["Easter"] * 20)
    assert design.waves == ("Launch", "Easter")
    assert findings_of(design)["wave_order"].severity == "warning"


@pytest.mark.parametrize(
    "form",
    [None, "%Y-%m-%d %H:%M:%S", "%m/%d/%Y %I:%M %p", "%d/%m/%y", "%d.%m.%Y", "%d-%b-%y",
     "%B %d, %Y", "%Y-%m-%dT%H:%M:%SZ", "%Y%m%d", "%d.%m.%Y %H.%M", "%d/%m/%Y %Hh%M",
     "%Y-%m-%d %H:%M Europe/Berlin", "%a %b %d %H:%M:%S UTC %Y", "%m/%d/%Y %H:%M GMT+1",
     "%Y%m%d%H%M%S", "%Y年%m月%d日"],
)  # fmt: skip
def test_dates_in_any_form_and_any_blocks_give_the_quarters_of_pandas(form):
    rng = np.random.default_rng(0)
    dates = pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.uniform(0, 366, 500), "D")
    frame = tracker(dates.strftime(form) if form else dates.tz_localize("Asia/Tokyo"))
    design = design_of(split(frame, 170), wave="when")
    assert (design.waves, design.period) == (QUARTERS, "quarter")
    assert rows_of(design).waves.tolist() == (dates.quarter - 1).tolist()


@pytest.mark.parametrize(("a_day", "epoch"), [(86_400, 0), (86_400_000, 0), (1, 25_569)])
def test_timestamps_are_dates_however_many_there_are(a_day, epoch):
    days = np.random.default_rng(0).uniform(19_723, 19_723 + 366, 45_000)
    design = waves_of((days + epoch) * a_day, period="quarter")
    assert design.waves == QUARTERS
    assert (rows_of(design).waves == pd.to_datetime(days, unit="D").quarter - 1).all()


@pytest.mark.parametrize("odd", [np.inf, 1e18])
def test_a_huge_number_among_the_waves_is_in_none(odd):
    design = waves_of([1.0, 2.0, 3.0] * 200 + [odd])
    assert design.waves == ("Wave 1", "Wave 2", "Wave 3")


@pytest.mark.parametrize(("gap", "severity"), [("x", "serious"), ("y", "warning"), ("", "warning")])
def test_a_segment_that_is_lost_from_the_latest_wave_is_named(gap, severity):
    frame = tracker(np.repeat(QUARTERS, 90), brand=list("abc") * 120)
    whole, lost = frame.copy(), (frame.when == QUARTERS[-1]) & (frame.brand == "b")
    frame = frame.assign(**{gap: frame[gap].mask(lost)}) if gap else frame[~lost]
    found = findings_of(design_of(frame, wave="when", by="brand"))["segment_lost"]
    assert found.severity == severity
    assert found.text.startswith("b has almost no answers to")
    assert found.text.endswith("in Q4 2024, though it had in Q3 2024.")
    assert "segment_lost" not in findings_of(design_of(whole, wave="when", by="brand"))


def test_a_scheduled_run_warns_of_a_segment_that_is_gained_or_lost():
    then, now = (
        Outline.of(rr.Analysis(tracker([1] * 300, brand=list(own) * 100), "y", ["x"], by="brand"))
        for own in ("abc", "abd")
    )
    gained, lost = compare(then, now, strict=False)
    assert ("gained segments" in gained, "lost segments" in lost) == (True, True)
    assert (gained[-2:], lost[-2:]) == ("d.", "c.")


def test_numbers_in_no_known_order_follow_the_file_with_a_warning():
    design = waves_of(["11/24"] * 20 + ["03/25"] * 20)
    assert design.waves == ("11/24", "03/25")
    assert "wave_order" in findings_of(design)


def test_dates_with_a_time_of_day_can_be_the_segments_too():
    design = waves_of(["2024-01-31 10:30", "2024-02-29 09:00"] * 40, by="when")
    assert rows_of(design).segments.tolist() == [0, 1] * 40


@pytest.mark.parametrize("option", ["wave", "by"])
def test_a_code_that_only_broken_rows_hold_raises_no_question(option):
    rng = np.random.default_rng(0)
    x, when = rng.integers(1, 6, 600), np.repeat([1, 2, 3], 200)
    y = np.where(when == 2, 0, (x + rng.integers(-1, 2, 600)).clip(1, 5))
    frame = pd.DataFrame({"y": y, "x": x, "when": when})
    assert rr.Analysis(frame, "y", ["x"], **{option: "when"}).audit().rows_used == 400
    with pytest.raises(rr.AmbiguousDataError):
        rr.Analysis(frame, "y", ["x"]).audit()


@pytest.mark.parametrize(
    ("end", "each", "period", "count"),
    [
        ("2024-03-24", 20, "week", 12),
        ("2024-12-31", 20, "month", 12),  # weeks would be too many
        ("2024-12-31", 5, "quarter", 4),  # months of 150 would show mostly noise
        ("2024-06-30", 5, "month", 6),  # but two quarters would be too few
        ("2024-12-31", 2, "quarter", 4),
        ("2026-12-31", 5, "quarter", 12),
        ("2024-03-31", 1, "month", 3),  # nothing is usable, and a quarter would give no trend
    ],
)
def test_the_period_is_the_shortest_with_usable_bases(end, each, period, count):
    design = waves_of(daily("2024-01-01", end, each))
    assert (design.period, len(design.waves)) == (period, count)


def test_bases_are_of_respondents_and_of_each_segment():
    dates = daily("2024-01-01", "2024-12-31", 8)
    rows = np.arange(len(dates))
    frame = tracker(dates, group=np.array(list("abcd"))[rows % 4], person=rows // 2)
    options = {"wave": "when", "predictors": ["x"]}
    assert design_of(frame, **options).period == "month"
    assert design_of(frame, by="group", **options).period == "quarter"
    assert design_of(frame, cluster="person", **options).period == "quarter"


def test_a_round_of_fieldwork_is_not_split():
    starts = pd.to_datetime(["2024-03-18", "2024-06-17", "2024-12-16"])
    dates = np.concatenate([daily(day, day + pd.Timedelta(days=20), 30) for day in starts])
    design = waves_of(dates)
    assert (design.waves, design.wave_times) == (("Q1 2024", "Q2 2024", "Q4 2024"), (0, 1, 3))
    assert np.bincount(rows_of(design).waves).tolist() == [630] * 3
    assert waves_of(dates, period="year").waves == ("2024", "2025")


def test_stray_dates_and_a_thin_last_period_are_in_the_totals_only():
    dates = daily("2024-01-01", "2025-01-02", 8).strftime("%Y-%m-%d").tolist()
    design = waves_of([*dates, "2042-05-01", "2024-02-31", "soon", None, *["1970-01-01"] * 60])
    assert (design.waves[0], design.waves[-1], len(design.waves)) == ("Jan 2024", "Dec 2024", 12)
    assert np.count_nonzero(rows_of(design).waves == -1) == 80
    assert findings_of(design)["outside_waves"].text.startswith("80 rows are in the totals")
    assert design.ledger.dropped == {}


def test_day_and_month_either_way_round():
    firsts = waves_of(["01/03/2025", "01/01/2025", "01/02/2025"] * 100)
    assert firsts.waves == ("Jan 2025", "Feb 2025", "Mar 2025")
    days = [f"{day:02}/{month:02}/2025" for month in (2, 3) for day in range(1, 11)]
    in_order, mixed = waves_of(np.repeat(days, 12)), waves_of(days * 12)
    assert in_order.waves == mixed.waves == ("Feb 2025", "Mar 2025")
    assert not in_order.ledger.findings
    assert "01/02/2025 was read as 1 Feb 2025" in findings_of(mixed)["wave_order"].text


def test_a_longer_period_merges_waves_and_what_cannot_be_done_is_refused():
    months = ["Feb 2024", "Mar 2024", "Apr 2024"] * 10
    assert waves_of(months, period="quarter").waves == QUARTERS[:2]
    with pytest.raises(SpecError, match="gives only the month"):
        waves_of(months, period="week")
    with pytest.raises(SpecError, match="waves with no date"):
        waves_of([1, 2] * 10, period="month")
    with pytest.raises(DataError, match="not known as dates"):
        waves_of(np.linspace(0, 1, 200))


def test_broken_waves_and_segments_are_found_together_and_left_out():
    frame = tracker(np.repeat(QUARTERS, 90), brand=list("abc") * 120)
    frame.loc[frame.when.isin(QUARTERS[:2]), "y"] = 0
    frame.loc[frame.brand == "c", "y"] = np.nan
    design = design_of(frame, wave="when", by="brand")
    assert (design.broken_waves, design.broken_segments) == (list(QUARTERS[:2]), ["c"])
    assert design.ledger.rows_used == len(rows_of(design).index) == 120
    assert "of Q1 2024 and Q2 2024, unlike" in findings_of(design)["broken_wave"].text
    for _, part in list(design.split())[:2]:
        assert np.bincount(rows_of(part).waves).tolist() == [0, 0, 30, 30]


@pytest.mark.parametrize(
    ("name", "values", "is_period"),
    [
        ("fieldwork", ["1Q17", "2Q17", "4Q16"], True),
        ("v7", ["Welle 1", "Welle 2"], True),
        ("Survey month", [1, 2, 3, 4], True),
        ("year", [2023, 2024], True),
        ("year", [1, 2, 3], False),  # of study
        ("week2", [1, 2, 3, 4, 5], False),
        ("income", ["Q1", "Q2", "Q3", "Q4"], False),
    ],
)
def test_the_period_of_a_survey_is_a_predictor_only_if_named(name, values, is_period):
    frame = survey()[0]
    frame[name] = np.resize(values, len(frame))
    assert (name in design_of(frame).ledger.left_out) == is_period
    assert design_of(frame, predictors=["care", "cost", name]).terms[-1].name == name


def test_a_newly_broken_wave_stops_a_scheduled_run_and_an_old_one_does_not():
    frame = tracker(np.repeat(QUARTERS, 100))

    def outline(rows, *broken):
        data = frame.assign(y=frame.y.mask(frame.when.isin(broken))).head(rows)
        return Outline.of(rr.Analysis(data, "y", wave="when"))

    last = outline(300, QUARTERS[0])
    assert compare(last, outline(400, QUARTERS[0]), strict=False) == ()
    with pytest.raises(StrictError, match="Q1 2024 and Q4 2024"):
        compare(last, outline(400, QUARTERS[0], QUARTERS[3]), strict=False)


def test_a_segment_has_the_waves_of_the_whole():
    dates = daily("2024-01-01", "2024-12-31", 8)
    frame = tracker(dates, group=np.resize(["a"] * 7 + ["b"], len(dates)))
    whole = rr.Analysis(frame, "y", wave="when", by="group")
    assert whole.segment("b")._prepared.design().waves == whole._prepared.design().waves
    assert whole._prepared.design().period == "month"
