"""The numbers behind a figure, as a table."""

from collections.abc import Sequence
from typing import assert_never

from regreport.document.blocks import Figure, Table
from regreport.document.charts import (
    Axis,
    Bars,
    Chart,
    Dots,
    Heatmap,
    Line,
    Lines,
    Panels,
    Picture,
    Scatter,
)
from regreport.document.parts import TableColumn, table


def figure_table(figure: Figure) -> Table | None:
    """None for a picture, which has no numbers."""
    columns, note = _columns(figure.chart), " ".join(figure.footnotes)
    return table(figure.title, columns, finding=figure.finding, note=note) if columns else None


def _filled(*columns: TableColumn) -> list[TableColumn]:
    """Those of these optional columns that hold anything."""
    return [column for column in columns if any(value is not None for value in column.values)]


def _columns(chart: Chart) -> list[TableColumn]:
    match chart:
        case Bars(bars=bars, axis=axis):
            return [
                TableColumn("Item", [bar.label for bar in bars]),
                TableColumn(axis.title or "Value", [bar.value for bar in bars], axis.format),
                *_filled(
                    TableColumn("Low", [bar.low for bar in bars], axis.format),
                    TableColumn("High", [bar.high for bar in bars], axis.format),
                    TableColumn("Group", [bar.group for bar in bars]),
                    TableColumn("Shown as", [chart.legend.get(bar.tone) for bar in bars]),
                ),
            ]
        case Dots(axis=axis):
            columns = [TableColumn("Item", chart.labels)]
            for series in chart.series:
                columns.append(TableColumn(series.name, series.values, axis.format))
                columns += _filled(
                    TableColumn(f"{series.name}: low", series.low or (), axis.format),
                    TableColumn(f"{series.name}: high", series.high or (), axis.format),
                )
            return columns
        case Heatmap():
            columns = [TableColumn("", chart.rows)]
            for index, heading in enumerate(chart.columns):
                values = [row[index] for row in chart.values]
                if chart.scale == "marks":
                    columns.append(
                        TableColumn(heading, [v if v is None else bool(v) for v in values])
                    )
                else:
                    columns.append(TableColumn(heading, values, chart.format, shades=values))
            return columns
        case Lines(lines=lines, x_axis=across, y_axis=up):
            return [
                TableColumn("Series", [line.name for line in lines for _ in line.x]),
                _places(across, [x for line in lines for x in line.x]),
                TableColumn(up.title or "Value", [y for line in lines for y in line.y], up.format),
                *_filled(
                    TableColumn("Low", _along(lines, "low"), up.format),
                    TableColumn("High", _along(lines, "high"), up.format),
                ),
            ]
        case Scatter():
            return [
                *_filled(TableColumn("Item", chart.labels or ())),
                TableColumn(chart.x_axis.title or "x", chart.x, chart.x_axis.format),
                TableColumn(chart.y_axis.title or "y", chart.y, chart.y_axis.format),
                *_filled(TableColumn("Rows", chart.counts or (), "count")),
            ]
        case Panels():
            return _side_by_side(chart.titles, [_columns(panel) for panel in chart.panels])
        case Picture():
            return []
        case _:
            assert_never(chart)


def _places(axis: Axis, values: Sequence[float]) -> TableColumn:
    """A place on the x axis goes by its name, if it has one."""
    names = dict(axis.ticks)
    title = axis.title or ("Period" if names else "x")
    return TableColumn(title, [names.get(value, value) for value in values], axis.format)


def _along(lines: Sequence[Line], edge: str) -> list[float | None]:
    """One edge of each line's interval in turn."""
    return [end for line in lines for end in getattr(line, edge) or [None] * len(line.x)]


def _side_by_side(titles: Sequence[str], panels: Sequence[list[TableColumn]]) -> list[TableColumn]:
    """Panels may differ in their axes and their lengths, so each keeps its own columns."""
    longest = max((len(list(column.values)) for own in panels for column in own), default=0)
    return [
        TableColumn(f"{title}: {heading}", [*values, *[None] * longest][:longest], format)
        for title, columns in zip(titles, panels, strict=True)
        for heading, values, format, *_ in columns
    ]
