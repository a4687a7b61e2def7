"""Lines over named waves, bands around guides, and signed numbers, in every painter."""

import re
from itertools import pairwise

import numpy as np
import pytest

from regreport.document import charts as c
from regreport.document.formats import show
from regreport.document.theme import Theme
from regreport.render.layout import fonts
from regreport.render.layout.axis_scales import AxisScale
from regreport.render.layout.palette import palette
from regreport.render.layout.plot_layout import lay_out_plot
from regreport.render.layout.plots import LEADING, Annotation, Curve, Medium, Ribbon
from regreport.render.layout.row_charts import dot_rows
from regreport.render.layout.trends import spread
from regreport.render.matplotlib_axes import draw
from regreport.render.office.chart_data import figure_table
from regreport.render.office.chart_painter import ChartPainter
from regreport.render.office.drawing import Box
from regreport.render.office.native_charts import NativeAxis
from regreport.render.office.typeface import Typeface
from regreport.render.svg import draw_svg
from tests.render import specimen
from tests.render.decks import opened, shapes
from tests.render.trends import BRANDS, trend

MEDIUM = Medium(fonts.face(None))


def marks(plot, kind):
    return [mark for mark in plot.marks if isinstance(mark, kind)]


@pytest.mark.parametrize("width", [140, 330, 650])
@pytest.mark.parametrize("waves", [1, 2, 7, 53])
def test_the_names_of_waves_never_collide_and_the_last_is_shown(waves, width):
    chart = trend(BRANDS[:1], waves)
    scale = lay_out_plot(chart, width, 200, MEDIUM).x
    assert " ".join(scale.ticks[-1].lines) == chart.x_axis.ticks[-1][1]
    for left, right in pairwise(scale.ticks):
        room = (scale.at(right.value) - scale.at(left.value)) * width
        assert room > (MEDIUM.size(left.lines)[0] + MEDIUM.size(right.lines)[0]) / 2
    assert len(scale.ticks) >= min(waves, width // 110)


@pytest.mark.parametrize("names", [BRANDS[:2], BRANDS, specimen.long_labels(10)])
def test_each_line_is_named_at_its_end_clear_of_the_others(names):
    chart = trend(names)
    plot = lay_out_plot(chart, 600, 200, MEDIUM, names_inside=True)
    ends = [note for note in marks(plot, Annotation) if note.align == "left"]
    said = [" ".join(note.lines) for note in ends]
    for number, name in plot.key:
        said = [text.replace(f"({number})", name) for text in said]
    values = ("" if line.y[-1] is None else show(line.y[-1], "signed") for line in chart.lines)
    assert sorted(said) == sorted(f"{v} {n}".strip() for v, n in zip(values, names, strict=True))
    middles = [plot.pixel(note.point)[1] for note in ends]
    assert LEADING / 2 <= middles[0] < middles[-1] <= 200 - LEADING / 2
    assert np.diff(middles).min() >= LEADING
    assert plot.width + max(MEDIUM.size(note.lines)[0] for note in ends) < 600


def test_the_focus_is_drawn_last_with_the_only_interval_which_breaks_at_a_gap():
    plot, names = lay_out_plot(trend(), 600, 200, MEDIUM), [line.name for line in trend().lines]
    *rivals, ours = (curve for curve in marks(plot, Curve) if curve.name in names)
    assert (ours.name, ours.color, {r.color for r in rivals}) == ("Ours", "series0", {"muted"})
    assert [len(run) for run in ours.runs] == [10, 1]
    (band,) = marks(plot, Ribbon)
    (whisker,) = (curve for curve in marks(plot, Curve) if curve.name.endswith("interval"))
    last = ours.points[-1][1]
    assert (len(band.low), whisker.runs) == (10, [[(11, last - 5), (11, last + 5)]])


def test_labels_move_no_further_than_they_must():
    assert spread([20, 50, 52, 99], [10] * 4, 100) == [20, 46, 56, 95]


def test_every_painter_prints_the_waves_and_the_signed_last_value():
    chart = trend(BRANDS[:2], 4)
    wanted = {"Q1 2020", "Q4 2020", *(f"{ln.y[-1]:+.0f} {ln.name}" for ln in chart.lines)}
    wanted = {text.replace("-", "−") for text in wanted}
    svg = draw_svg(chart, 690, 250, MEDIUM.face, palette(Theme())).svg
    assert {*wanted, "+10"} <= set(re.findall(">([^<]+)</text>", svg))
    axes = draw(chart, Theme())
    assert wanted <= {text.get_text() for text in (*axes.texts, *axes.get_xticklabels())}
    deck = opened(specimen.document(specimen.figure(chart)))
    (native,) = (shape.chart.element for shape in shapes(deck) if shape.has_chart)
    assert wanted <= set(native.xpath(".//c:dLbl//a:t/text()"))
    assert native.xpath(".//c:tickLblPos/@val") == ["none", "nextTo"]
    assert figure_table(specimen.figure(chart)).rows[3][1].text == "Q4 2020"


def test_a_guides_band_is_as_wide_as_its_margin_and_inside_the_axis():
    guides = (c.Guide(axis="x", at=0.5, margin=0.4),)
    chart = specimen.priority_map().model_copy(update={"guides": guides})
    (band,) = marks(plot := lay_out_plot(chart, 600, 300, MEDIUM), Ribbon)
    assert (band.low[0][0], band.high[0][0]) == pytest.approx((0.1, 0.9))
    assert plot.x.low < 0.1
    native, _ = ChartPainter(Typeface(MEDIUM.face), 14).plot(chart, Box(0, 0, 800, 400))
    (shape,), scale, area = native.shapes, native.x.scale, native.area
    edges = [area.left + scale.at(end) * area.width for end in (0.1, 0.9)]
    assert [shape.box.left, shape.box.right] == pytest.approx(edges)
    rows = dot_rows(specimen.dots().model_copy(update={"guides": guides}))
    assert rows.bands == [pytest.approx((rows.scale.at(0.1), rows.scale.at(0.9)))]
    assert rows.bands[0][1] < 1


def test_a_signed_axis_in_office_writes_both_signs_and_none_at_zero():
    scale = AxisScale(c.Axis(format="signed2"), (-0.9, 0.1), -1.2, 0.2, 0.2)
    assert NativeAxis(scale).format == "[>0.10]+#,##0.0;[<-0.10]-#,##0.0;#,##0.0"
