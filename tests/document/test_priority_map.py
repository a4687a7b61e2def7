"""The priority map: what it points to, and when it gives no advice."""

import numpy as np
import pytest

from regreport.document.blocks import Figure
from regreport.render.layout.plots import scale_of
from tests.document.cases import (
    analysis,
    blocks,
    document,
    front,
    only,
    priority_map,
    ratings,
    section,
    words,
)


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


def test_the_map_gives_no_advice_where_good_and_bad_are_unknown():
    assert "Improve first" in priority_map(document("demo")).corners
    assert "Improve first" not in priority_map(document("all negative")).corners


def test_ratings_that_differ_by_chance_stay_near_the_middle_of_the_map():
    frame = ratings([0.6, 0.3, 0.2], n=60)
    frame["x2"], frame["x3"] = (frame["x1"].sample(frac=1, random_state=s).array for s in (1, 2))
    frame.loc[frame["x2"].idxmin(), "x2"] += 1
    chart = blocks(only("priorities", frame), Figure)[0].chart
    across = scale_of(chart, "x", 600)
    assert len(set(chart.x)) == 2
    assert all(0.45 < across.at(x) < 0.55 for x in chart.x)


@pytest.mark.parametrize(
    "slopes", [(-0.8, 0.5, 0.2, 0.2), (-0.5, -0.5, 0.3, 0.3), (-0.5, -0.4, -0.3, 0.3)]
)
def test_the_negative_drivers_are_reversed_however_strong_or_many(slopes):
    chart = priority_map(front(ratings(slopes), resamples=0))
    labels = {f"x{i}" + " (reversed)" * (slope < 0) for i, slope in enumerate(slopes, 1)}
    assert set(chart.labels) == labels


def test_a_stated_good_end_of_the_response_gives_the_aim():
    frame = ratings([-0.6, -0.4, -0.3], means=[2.5, 3.5, 3])
    lowered, raised = (front(frame, good_end={"y": end}) for end in ("low", "high"))
    assert priority_map(lowered).labels == ("x1", "x2", "x3")
    assert section(lowered, "priorities").headline.startswith("“x1” matters more than average but")
    assert all("reversed" in label for label in priority_map(raised).labels)
    assert "Improve first" in priority_map(raised).corners


def test_a_small_gap_lies_inside_the_drawn_band():
    frame = ratings([0.8, 0.1, 0.1], n=20_000, means=[2.9, 3, 3])
    chart = priority_map(front(frame, resamples=0))
    band = chart.guides[0]
    left, right = band.at - band.margin, band.at + band.margin
    assert left < chart.x[0] < np.mean(chart.x) < right
