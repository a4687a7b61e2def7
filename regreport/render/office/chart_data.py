"""The numbers behind a figure, as a table."""

from collections.abc import Iterable, Sequence
from typing import assert_never

from regreport.document.blocks import Cell, Figure, Table
from regreport.document.charts import Bars, Chart, Dots, Heatmap, Lines, Panels, Picture, Scatter
from regreport.document.formats import Format

DataColumn = tuple[str, list[Cell]]


def figure_table(figure: Figure) -> Table | None:
    """None for a picture, which has no numbers."""
    columns = _columns(figure.chart)
    if not columns:
        return None
    return Table(
        title=figure.title,
        finding=figure.finding,
        header=tuple(heading for heading, _ in columns),
        rows=tuple(zip(*(cells for _, cells in columns), strict=True)),
        note=" ".join(figure.footnotes) or None,
    )


def _column(
    heading: str, values: Iterable[float | str | None], format: Format = "text"
) -> DataColumn:
    return heading, [Cell(value=value, format=format) for value in values]


def _filled(*columns: DataColumn) -> list[DataColumn]:
    """Those of these optional columns that hold anything."""
    return [column for column in columns if any(cell.value is not None for cell in column[1])]


def _columns(chart: Chart) -> list[DataColumn]:
    match chart:
        case Bars(bars=bars, axis=axis):
            return [
                _column("Item", (bar.label for bar in bars)),
                _column(axis.title or "Value", (bar.value for bar in bars), axis.format),
                *_filled(
                    _column("Low", (bar.low for bar in bars), axis.format),
                    _column("High", (bar.high for bar in bars), axis.format),
                    _column("Group", (bar.group for bar in bars)),
                    _column("Shown as", (chart.legend.get(bar.tone) for bar in bars)),
                ),
            ]
        case Dots(axis=axis):
            columns = [_column("Item", chart.labels)]
            for series in chart.series:
                columns.append(_column(series.name, series.values, axis.format))
                columns += _filled(
                    _column(f"{series.name}: low", series.low or (), axis.format),
                    _column(f"{series.name}: high", series.high or (), axis.format),
                )
            return columns
        case Heatmap():
            columns = [_column("", chart.rows)]
            for index, heading in enumerate(chart.columns):
                values = [row[index] for row in chart.values]
                if chart.scale == "marks":
                    columns.append(_column(heading, (v if v is None else bool(v) for v in values)))
                else:
                    cells = [Cell(value=v, format=chart.format, shade=v) for v in values]
                    columns.append((heading, cells))
            return columns
        case Lines(lines=lines, x_axis=across, y_axis=up):
            return [
                _column("Series", (line.name for line in lines for _ in line.x)),
                _column(across.title or "x", (x for line in lines for x in line.x), across.format),
                _column(up.title or "Value", (y for line in lines for y in line.y), up.format),
            ]
        case Scatter():
            return [
                *_filled(_column("Item", chart.labels or ())),
                _column(chart.x_axis.title or "x", chart.x, chart.x_axis.format),
                _column(chart.y_axis.title or "y", chart.y, chart.y_axis.format),
                *_filled(_column("Rows", chart.counts or (), "count")),
            ]
        case Panels():
            return _side_by_side(chart.titles, [_columns(panel) for panel in chart.panels])
        case Picture():
            return []
        case _:
            assert_never(chart)


def _side_by_side(titles: Sequence[str], panels: Sequence[list[DataColumn]]) -> list[DataColumn]:
    """Panels may differ in their axes and their lengths, so each keeps its own columns."""
    longest = max((len(cells) for columns in panels for _, cells in columns), default=0)
    return [
        (f"{title}: {heading}", cells + [Cell(value=None)] * (longest - len(cells)))
        for title, columns in zip(titles, panels, strict=True)
        for heading, cells in columns
    ]
