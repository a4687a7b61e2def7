"""Bar and dot charts: a row for each label, with its marks along one shared axis."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import inf
from typing import Literal, NamedTuple

from regreport.document.charts import Bars, Dots, Guide, Numbers
from regreport.document.formats import show
from regreport.render.layout.axis_scales import (
    DIGIT_WIDTH,
    AxisScale,
    fit_scale,
    is_finite,
    named_scale,
)
from regreport.render.layout.palette import (
    TONES,
    LegendEntry,
    MarkerShape,
    guide_legend,
    series_style,
)

NARROWEST_AXIS = 280
"""In pixels. Ticks are chosen to fit this, so one scale serves every width."""


class RowMark(NamedTuple):
    """A bar, the interval of a bar (whisker) or of a marker (range), or a marker."""

    shape: Literal["bar", "whisker", "range"] | MarkerShape
    color: str
    start: float
    end: float
    lane: float


class RowSeries(NamedTuple):
    """A value and an interval for each row, or None. Bars have a series for each colour."""

    name: str
    shape: Literal["bar"] | MarkerShape
    color: str
    values: Numbers
    low: Numbers
    high: Numbers
    lane: float = 0.5
    """Where it sits in a row, from 0 at the top to 1 at the bottom."""

    def marks(self, row: int) -> Iterator[RowMark]:
        value, low, high = self.values[row], self.low[row], self.high[row]
        if self.shape != "bar":
            if is_finite(low) and is_finite(high):
                yield RowMark("range", self.color, low, high, self.lane)
            if is_finite(value):
                yield RowMark(self.shape, self.color, value, value, self.lane)
            return
        start, end = sorted((0, value if is_finite(value) else 0))
        if start < end:
            yield RowMark("bar", self.color, start, end, self.lane)
        if is_finite(low) and is_finite(high):
            # The part of an interval that lies over a dark bar is drawn light.
            inside = "paper" if self.color == TONES["main"] else "ink"
            pieces = (("ink", -inf, start), (inside, start, end), ("ink", end, inf))
            for color, first, last in pieces:
                if max(first, low) < min(last, high):
                    yield RowMark("whisker", color, max(first, low), min(last, high), self.lane)


class ChartRow(NamedTuple):
    label: str
    text: str
    marks: tuple[RowMark, ...]
    group: str | None
    """The name of the group that starts here; empty if the row only ends the group before."""
    summary: str
    """Several series' values in words, for screen readers."""


@dataclass(frozen=True)
class RowChart:
    labels: Sequence[str]
    texts: Sequence[str]
    """The value that is printed in each row; empty if a row has several."""
    groups: Sequence[str | None]
    series: Sequence[RowSeries]
    source: Bars | Dots
    names: Sequence[LegendEntry]
    """The legend's entries for the series."""
    height: float
    """Of a row, in pixels."""
    kind: Literal["rows"] = "rows"

    @property
    def ruled(self) -> bool:
        """Dots have lines between the rows and at the ticks, as no bar leads the eye to them."""
        return isinstance(self.source, Dots)

    @cached_property
    def has_intervals(self) -> bool:
        return any(is_finite(low) for series in self.series for low in series.low)

    @property
    def guides(self) -> list[Guide]:
        return [guide for guide in self.source.guides if is_finite(guide.at)]

    @property
    def legend(self) -> list[LegendEntry]:
        return [*self.names, *guide_legend(self.guides)]

    @cached_property
    def scale(self) -> AxisScale:
        values = [v for s in self.series for v in (*s.values, *s.low, *s.high) if is_finite(v)]
        values += [end for guide in self.guides for end in guide.ends]
        if self.ruled and self.source.axis.ticks:
            return named_scale(
                self.source.axis, values, NARROWEST_AXIS, lambda name: DIGIT_WIDTH * len(name)
            )
        if self.ruled:
            return fit_scale(self.source.axis, values, NARROWEST_AXIS)
        margins = (0.02 * any(value < 0 for value in values), 0.02)  # bars start right at zero
        return fit_scale(self.source.axis, [0, *values], NARROWEST_AXIS, margins=margins)

    @property
    def bands(self) -> list[tuple[float, float]]:
        """The edges of each shaded band, from 0 at the axis's low end to 1 at its high end."""
        ends = (guide.ends for guide in self.guides if guide.has_band)
        return [(self.scale.at(low), self.scale.at(high)) for low, high in ends]

    @property
    def rules(self) -> list[tuple[float, str]]:
        """The vertical lines: each one's value, and whether it is a grid, base or guide line."""
        grid = [(tick.value, "grid") for tick in self.scale.ticks] if self.ruled else [(0, "base")]
        return [*grid, *((guide.at, "guide") for guide in self.guides)]

    @cached_property
    def rows(self) -> tuple[ChartRow, ...]:
        """The series read across, for painters that draw a row at a time."""
        rows = []
        for row, (label, text) in enumerate(zip(self.labels, self.texts, strict=True)):
            marks = tuple(mark for series in self.series for mark in series.marks(row))
            previous = self.groups[row - 1] if row else None
            group = None if self.groups[row] == previous else self.groups[row] or ""
            said = (f"{s.name}: {show(s.values[row], self.scale.axis.format)}" for s in self.series)
            rows.append(ChartRow(label, text, marks, group, "" if text else "; ".join(said)))
        return tuple(rows)


def bar_rows(chart: Bars) -> RowChart:
    bars, series = chart.bars, []
    tones = {bar.tone for bar in bars}
    for tone in filter(tones.__contains__, TONES):
        own = ((b.value, b.low, b.high) if b.tone == tone else (None,) * 3 for b in bars)
        values, low, high = zip(*own, strict=True)
        series.append(RowSeries(chart.legend.get(tone, ""), "bar", TONES[tone], values, low, high))
    names = [LegendEntry("bar", TONES[t], text) for t, text in chart.legend.items() if t in tones]
    labels, groups = [bar.label for bar in bars], [bar.group for bar in bars]
    texts = [show(bar.value, chart.axis.format) for bar in bars]
    return RowChart(labels, texts, groups, series, chart, names, 25 if len(bars) <= 10 else 22)


def dot_rows(chart: Dots) -> RowChart:
    apart = 9 if any(each.low and each.high for each in chart.series) else 7
    height = 22 + apart * (len(chart.series) - 1)
    blank, series = (None,) * len(chart.labels), []
    for index, each in enumerate(chart.series):
        numbers = each.values, each.low or blank, each.high or blank
        lane = (11 + apart * index) / height
        series.append(RowSeries(each.name, *series_style(index), *numbers, lane))
    if len(series) == 1:
        texts, names = [show(value, chart.axis.format) for value in series[0].values], []
    else:
        texts, names = [""] * len(blank), [LegendEntry(s.shape, s.color, s.name) for s in series]
    return RowChart(chart.labels, texts, blank, series, chart, names, height)
