"""How exhibits fit a printed page, for the PDF and for the HTML when it is printed."""

from dataclasses import dataclass, replace

from regreport.render.layout.column_widths import TablePart, fit_grid, natural_width
from regreport.render.layout.fonts import FontFace
from regreport.render.layout.row_charts import RowChart
from regreport.render.layout.tabular import TableGrid

MARGIN = 56.0
PAPERS = {"a4": (595.28, 841.89), "letter": (612.0, 792.0)}
LABEL_SIZE = 9.2
TALL_ROWS = 200
"""The height past which a chart in the appendix splits, rather than leave a page part empty."""
AROUND_ROWS = 280
"""What the page's margins and a chart's caption, legend, axis and notes take."""
SHORT_TABLE, TALLEST_WHOLE = 26, 460
"""The rows and the height up to which a table on the front pages is kept whole."""
SECTION_OPENING = 130
"""What a section's headline takes, on the page of its first exhibit."""


@dataclass(frozen=True)
class Paper:
    """All lengths are in points."""

    name: str
    face: FontFace

    @property
    def width(self) -> float:
        """Between the margins."""
        return PAPERS[self.name][0] - 2 * MARGIN

    def share(self, grid: TableGrid) -> float:
        """Of the width, for a table. A small one is not stretched, which would part its columns."""
        if grid.style != "table" or len(grid.header) > 4:
            return 1.0
        share = max(0.4, 1.3 * natural_width(grid, self.face) / self.width)
        return share if share < 0.8 else 1.0

    def parts(self, grid: TableGrid, share: float = 1.0, front: bool = False) -> list[TablePart]:
        parts = fit_grid(grid, share * self.width, self.face)
        whole = front and len(grid.rows) <= SHORT_TABLE
        return [replace(own, tall=own.height > TALLEST_WHOLE) if whole else own for own in parts]

    def label_width(self, chart: RowChart) -> float:
        """The width of the labels beside bars or dots."""
        widest = max((self.face.width(label, LABEL_SIZE) for label in chart.labels), default=0)
        return min(widest + 4, (0.5 if widest > self.width else 0.45) * self.width)

    def height(self, chart: RowChart) -> float:
        """About how tall its rows are."""
        room = self.label_width(chart)
        lines = (len(self.face.wrap(row.label, LABEL_SIZE, room)) for row in chart.rows)
        groups = sum(row.group is not None for row in chart.rows)
        return 14 * groups + sum(max(0.7 * chart.height, 4 + 1.1 * LABEL_SIZE * n) for n in lines)

    def is_tall(self, chart: RowChart, front: bool = False, opening: bool = False) -> bool:
        """Whether it may run over a page break. In the front pages none does that fits on one."""
        page = PAPERS[self.name][1] - AROUND_ROWS - SECTION_OPENING * opening
        return self.height(chart) > (page if front else TALL_ROWS)
