"""The layout of any table or chart. Painters match on `Layout`, never on a kind of chart."""

from typing import assert_never

from regreport.document.blocks import Table
from regreport.document.charts import Bars, Chart, Dots, Heatmap, Lines, Panels, Picture, Scatter
from regreport.render.layout.plots import PlotPanels
from regreport.render.layout.row_charts import RowChart, bar_rows, dot_rows
from regreport.render.layout.tabular import TableGrid, heatmap_grid, table_grid

Layout = TableGrid | RowChart | PlotPanels | Picture


def lay_out(source: Table | Chart) -> Layout:
    match source:
        case Table():
            return table_grid(source)
        case Heatmap():
            return heatmap_grid(source)
        case Bars():
            return bar_rows(source)
        case Dots():
            return dot_rows(source)
        case Lines() | Scatter():
            return PlotPanels((("", source),))
        case Panels():
            return PlotPanels(tuple(zip(source.titles, source.panels, strict=True)))
        case Picture():
            return source
        case _:
            assert_never(source)
