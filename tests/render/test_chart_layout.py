"""The marks and labels that every painter is given."""

import math
from itertools import combinations

import numpy as np
import pytest

from regreport.document import charts as c
from regreport.render.layout import fonts
from regreport.render.layout.plot_layout import lay_out_plot
from regreport.render.layout.plots import LEADING, MEASURED_SIZE, Annotation, Curve, Medium
from regreport.render.layout.point_labels import knots
from regreport.render.layout.row_charts import bar_rows
from tests.render import specimen

FACE = fonts.face(None)


def annotations(plot):
    return [mark for mark in plot.marks if isinstance(mark, Annotation)]


def test_bars_start_at_zero_on_either_side_and_show_their_whole_interval():
    layout = bar_rows(specimen.bars(("Up", "Down"), (0.4, -0.2)))
    up, down = layout.rows
    assert (up.marks[0].start, up.marks[0].end, up.text) == (0, 0.4, "40%")
    assert (down.marks[0].start, down.marks[0].end, down.text) == (-0.2, 0, "−20%")
    assert (down.marks[1].start, down.marks[-1].end) == pytest.approx((-0.24, -0.15))
    assert layout.scale.low < -0.24 < 0.5 < layout.scale.high
    assert (up.group, down.group) == ("Tier 1", None)


def test_a_line_is_broken_where_it_is_undefined():
    line = c.Line(name="AIC", x=range(6), y=(-5, -6, None, -7, -8, float("-inf")), marked=2)
    plot = lay_out_plot(
        c.Lines(lines=(line,), x_axis=c.Axis(), y_axis=c.Axis()), 300, 200, Medium(FACE)
    )
    assert [curve.runs for curve in plot.marks] == [[[(0, -5), (1, -6)], [(3, -7), (4, -8)]]]


@pytest.mark.parametrize("width", [310, 650])
@pytest.mark.parametrize(
    "chart",
    [
        *(specimen.priority_map(seed=seed) for seed in range(4)),
        specimen.priority_map(specimen.long_labels(20, 18)),
        specimen.priority_map(specimen.long_labels(50)),
        specimen.priority_map(specimen.long_labels(30)).model_copy(
            update={"x": (7.0,) * 30, "y": (0.1,) * 30}
        ),
    ],
)
def test_every_point_is_labelled_and_no_label_covers_anything(chart, width):
    plot = lay_out_plot(chart, width, 420, Medium(FACE))
    key = {number: " ".join(name.split()) for number, name in plot.key}
    points = zip(chart.labels, zip(chart.x, chart.y, strict=True), strict=True)
    unnamed = {" ".join(label.split()): point for label, point in points}
    for note in annotations(plot)[4:]:
        first, *hidden = key.get(note.lines[0], " ".join(note.lines)).split("; ")
        assert unnamed.pop(first) == note.point
        for name in hidden:
            assert math.dist(plot.pixel(unnamed.pop(name)), plot.pixel(note.point)) < 9
    assert not unnamed
    boxes = []
    for note in annotations(plot):
        x, y = np.add(plot.pixel(note.point), note.offset)
        wide = max(FACE.width(line, MEASURED_SIZE) for line in note.lines)
        left = x - wide * {"left": 0, "center": 0.5, "right": 1}[note.align]
        half = LEADING * len(note.lines) / 2
        boxes.append((left, y - half, left + wide, y + half))
    assert all(a >= 0 and b >= 0 and c <= width and d <= 420 for a, b, c, d in boxes)
    for one, other in combinations(boxes, 2):
        assert one[2] <= other[0] or other[2] <= one[0] or one[3] <= other[1] or other[3] <= one[1]
    for x, y in map(plot.pixel, zip(chart.x, chart.y, strict=True)):
        assert not any(a - 4 < x < c + 4 and b - 4 < y < d + 4 for a, b, c, d in boxes)


def test_in_a_crowd_the_points_that_matter_keep_their_names():
    labels = specimen.long_labels(40, 20)
    chart = specimen.priority_map(labels).model_copy(update={"tones": ("main", *["muted"] * 39)})
    plot = lay_out_plot(chart, 650, 420, Medium(FACE))
    assert " ".join(annotations(plot)[4].lines) == labels[0]
    named = {0, *np.argsort(chart.y)[-3:]}
    numbered = [label for index, label in enumerate(labels) if index not in named]
    assert [number for number, _ in plot.key] == [str(at + 1) for at in range(len(plot.key))]
    assert sorted(keyed(plot)) == numbered


def test_overlapping_points_share_a_number_unless_a_guide_parts_them():
    points, across = [(50, 48), (52, 46), (50, 52), (90, 48)], (50, 50, 50, 0)
    assert knots(points, range(4), []) == [[0, 1, 2], [3]]
    assert knots(points, range(4), [across]) == [[0, 1], [2], [3]]


def keyed(plot):
    return [name for _, names in plot.key for name in names.split("; ")]


def test_a_few_short_names_need_no_key():
    assert not lay_out_plot(specimen.priority_map(), 650, 340, Medium(FACE)).key


@pytest.mark.parametrize("seed", range(8))
def test_on_a_map_of_21_no_name_is_struck_by_a_line_or_beside_another_point(seed):
    chart = specimen.priority_map(specimen.long_labels(21, 14 + 3 * seed), seed)
    plot = lay_out_plot(chart, 650, 420, Medium(FACE))
    lines = [mark.points for mark in plot.marks if isinstance(mark, Curve)]
    ink = np.vstack([np.linspace(*map(plot.pixel, ends), 400) for ends in lines])
    dots = np.array([plot.pixel(point) for point in zip(chart.x, chart.y, strict=True)])
    names = [note for note in annotations(plot)[4:] if not note.lines[0].isdigit()]
    assert len(names) >= 3
    assert len(names) + len(keyed(plot)) == 21
    for note in names:
        half = np.array(Medium(FACE).size(note.lines)) / 2
        side = {"left": 1, "center": 0, "right": -1}[note.align]
        centre = np.add(plot.pixel(note.point), note.offset) + np.array([side * half[0], 0])
        assert not (np.abs(ink - centre) < half - 0.01).all(axis=1).any()
        gaps = np.hypot(*np.maximum(np.abs(dots - centre) - half, 0).T)
        assert np.delete(gaps, chart.x.index(note.point[0])).min() > 12
