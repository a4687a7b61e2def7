"""The editable charts on slides."""

import math

import pytest
from pptx.enum.chart import XL_CHART_TYPE

from regreport.document import blocks as b
from regreport.document import charts as c
from regreport.document.theme import Theme
from regreport.render.layout.row_charts import bar_rows
from regreport.render.office.chart_painter import ChartPainter
from regreport.render.office.drawing import Box
from regreport.render.office.typeface import Typeface
from tests.render import specimen
from tests.render.decks import (
    NUMBERED,
    assert_nothing_overlaps,
    opened,
    shapes,
    words,
    workbook,
)


def charts(*drawn):
    deck = opened(specimen.document(*map(specimen.figure, drawn)))
    return [shape.chart for shape in shapes(deck) if shape.has_chart]


def numbers(element, path):
    return [float(value.text) for value in element.xpath(f"{path}//c:v")]


@pytest.fixture(scope="module")
def deck():
    return opened(specimen.everything(theme=Theme(logo=specimen.png())))


def test_a_chart_shows_what_its_workbook_holds(deck):
    found = [shape.chart for shape in shapes(deck) if shape.has_chart]
    assert len(found) == 12
    for chart in found:
        sheet = workbook(chart)
        for reference in chart.element.xpath(".//c:numRef"):
            cells = sheet[reference[0].text.removeprefix("Sheet1!").replace("$", "")]
            stored = {
                row: cell.value for row, (cell,) in enumerate(cells) if cell.value is not None
            }
            cached = {int(pt.get("idx")): float(pt[0].text) for pt in reference.iter("{*}pt")}
            assert cached == pytest.approx(stored, rel=1e-14)


def test_bars_have_their_values_intervals_and_tiers(deck):
    source, (chart,) = specimen.bars(), charts(specimen.bars())
    assert chart.chart_type == XL_CHART_TYPE.BAR_CLUSTERED
    assert tuple(chart.plots[0].categories) == specimen.DRIVERS
    for series, tone in zip(chart.series, ("main", "accent", "muted"), strict=True):
        own = [bar for bar in source.bars if bar.tone == tone]
        assert series.name == source.legend[tone]
        assert series.values == tuple(bar.value if bar in own else None for bar in source.bars)
        assert numbers(series._element, ".//c:plus") == [bar.high - bar.value for bar in own]
        assert numbers(series._element, ".//c:minus") == [bar.value - bar.low for bar in own]
    assert {"Tier 1", "Tier 2", "Tier 3"} <= set(words(deck).split("\n"))


def test_dots_sit_in_the_row_of_their_name():
    source, (chart,) = specimen.dots(), charts(specimen.dots())
    series = {each.name: each._element for each in chart.series}
    names = series["Names"].xpath(".//c:dLbl//a:t/text()")
    name_at = dict(zip(map(int, numbers(series["Names"], "c:yVal")), names, strict=True))
    for each in source.series:
        xs, ys = (numbers(series[each.name], f"c:{axis}Val") for axis in "xy")
        assert (xs, [name_at[int(y)] for y in ys]) == (list(each.values), list(source.labels))
        assert numbers(series[f"{each.name}: interval"], "c:xVal")[1::2] == list(each.high)


@pytest.mark.parametrize("labels", [specimen.DRIVERS, NUMBERED[:25]])
def test_every_point_of_a_map_is_named_or_keyed(labels):
    source = specimen.priority_map(labels)
    deck = opened(specimen.document(specimen.figure(source)))
    (chart,) = (shape.chart for shape in shapes(deck) if shape.has_chart)
    key = [shape.text_frame.text.split("\n") for shape in shapes(deck) if shape.name == "Key"]
    assert bool(key) == (len(labels) > 20)
    x_by_name = {}
    for series in chart.element.xpath(".//c:ser[c:dLbls]"):
        for label in series.xpath(".//c:dLbl"):
            text = " ".join(label.xpath(".//a:t/text()"))
            x = numbers(series, "c:xVal")[int(label.xpath("c:idx/@val")[0])]
            x_by_name[key[0][int(text) - 1] if text.isdigit() else text] = x
    assert all(x_by_name.pop(caption) for caption in source.corners)
    # Points that overlap share the number that is on the first of them.
    assert sorted("; ".join(x_by_name).split("; ")) == sorted(labels)
    assert all(source.x[labels.index(own.split("; ")[0])] == x for own, x in x_by_name.items())


@pytest.mark.parametrize("span", [1e-9, 0.03, 9, 4e11])
@pytest.mark.parametrize("start", [-2.6, 0.4, 1000])
def test_an_axis_holds_its_values_in_a_few_steps(start, span):
    line = c.Line(name="AIC", x=(1, 2), y=(start * span, (start + 1) * span))
    panel = c.Lines(lines=(line,), x_axis=c.Axis(), y_axis=c.Axis())
    axis = charts(c.Panels(titles=("a",) * 4, panels=(panel,) * 4))[0].value_axis
    slack = 1e-6 * span
    assert axis.minimum_scale - slack <= line.y[0] < line.y[1] <= axis.maximum_scale + slack
    assert 1 <= round((axis.maximum_scale - axis.minimum_scale) / axis.major_unit) <= 8


def test_empty_and_undefined_exhibits_are_drawn():
    axis = c.Axis()
    nothing = c.Line(name="", x=(1, 2), y=(None, None), marked=0)
    drawn = (
        c.Bars(bars=(), axis=axis),
        c.Bars(bars=(c.Bar(label="", value=0),), axis=axis),
        c.Bars(bars=(c.Bar(label="a", value=-3), c.Bar(label="b", value=math.inf)), axis=axis),
        c.Dots(labels=("a",), series=(c.Series(name="s", values=(None,)),), axis=axis),
        c.Lines(lines=(nothing,), x_axis=axis, y_axis=axis),
        c.Scatter(x=(), y=(), labels=(), x_axis=axis, y_axis=axis),
        c.Scatter(x=(1, 1, math.nan), y=(2, 2, 2), labels=("a", "", "c"), x_axis=axis, y_axis=axis),
        c.Heatmap(rows=("a",), columns=("b",), values=((None,),), scale="share"),
        c.Panels(titles=(), panels=()),
    )
    empty = (b.Table(title="", header=("a",), rows=()), b.KeyFigures(items=()), b.Text(content=()))
    deck = opened(specimen.document(*map(specimen.figure, drawn), *empty))
    assert_nothing_overlaps(deck)
    found = [shape.chart for shape in shapes(deck) if shape.has_chart]
    assert len(found) == 6
    assert all(math.isfinite(v) for chart in found for v in numbers(chart.element, ".//c:numRef"))


def test_a_maps_captions_keep_clear_of_its_lowest_points():
    chart = specimen.priority_map()
    chart = chart.model_copy(update={"x": (1.0, *chart.x[1:]), "y": (0.0, *chart.y[1:])})
    axis = charts(chart)[0].value_axis
    assert axis.minimum_scale < -0.08 * axis.maximum_scale
    assert axis.tick_labels.number_format == "0%;;0%"  # no negative share is printed


def test_values_with_intervals_stand_in_one_column_clear_of_the_bars():
    source = specimen.bars(("Long", "Short", "Down"), (0.54, 0.04, -0.2))
    rows, painter = bar_rows(source), ChartPainter(Typeface.named("Arial"))
    chart = painter.rows(rows, list(rows.labels), range(3), 14, Box(0, 0, 800, 300))
    scale, (up, short, down) = chart.x.scale, chart.series[0].labels.values()
    assert {up.side, short.side, down.side} == {"inBase"}
    widths = [painter.typeface.width(text, 14) for text in rows.texts]
    right = up.shift[0] + widths[0] + 4
    assert [short.shift[0] + widths[1] + 4, down.shift[0] - 4] == pytest.approx([right] * 2)
    assert right < (scale.at(-0.24) - scale.at(0)) * chart.area.width


def test_no_point_that_holds_a_caption_is_on_the_very_edge():
    (chart,) = charts(specimen.priority_map())
    captions = [each._element for each in chart.series if each.name == "Caption"]
    low, high = chart.category_axis.minimum_scale, chart.category_axis.maximum_scale
    assert [low < numbers(each, "c:xVal")[0] < high for each in captions] == [True] * 4


def test_no_tick_is_numbered_under_the_column_of_values():
    rows = bar_rows(specimen.bars(("Up", "Down"), (0.3, -0.2)))
    painter = ChartPainter(Typeface.named("Arial"))
    axis = painter.rows(rows, list(rows.labels), range(2), 14, Box(0, 0, 800, 300)).x
    assert (axis.scale.low, axis.scale.step) == (-0.3, 0.1)
    # The minus is written out: LibreOffice drops it from a last section that takes in negatives.
    assert axis.format == '[<-0.250]"";[<-0.050]-0%;0%'


def test_points_named_by_numbers_keep_them_where_they_overlap():
    places = (*(n / 1000 for n in range(9)), 1)
    chart = c.Scatter(
        x=places, y=places, labels=tuple("0123456789"), x_axis=c.Axis(), y_axis=c.Axis()
    )
    drawn, key = ChartPainter(Typeface.named("Arial")).plot(chart, Box(0, 0, 300, 200))
    labels = [own.para.text for series in drawn.series for own in series.labels.values()]
    assert len(labels) < 10
    assert (sorted(", ".join(labels).split(", ")), key) == (list("0123456789"), [])
