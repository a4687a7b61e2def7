"""How exhibits fit a printed page, for the PDF and for the HTML when it is printed."""

from dataclasses import dataclass

from regreport.render.layout.column_widths import TablePart, fit_grid, natural_width
from regreport.render.layout.fonts import FontFace
from regreport.render.layout.row_charts import RowChart
from regreport.render.layout.tabular import TableGrid

MARGIN = 56.0
PAPERS = {"a4": (595.28, 841.89), "letter": (612.0, 792.0)}
LABEL_SIZE = 9.2
TALL_ROWS = 250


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

    def parts(self, grid: TableGrid, share: float = 1.0) -> list[TablePart]:
        return fit_grid(grid, share * self.width, self.face)

    def label_width(self, chart: RowChart) -> float:
        """The width of the labels beside bars or dots."""
        widest = max((self.face.width(label, LABEL_SIZE) for label in chart.labels), default=0)
        return min(widest + 4, (0.5 if widest > self.width else 0.4) * self.width)

    def is_tall(self, chart: RowChart) -> bool:
        """Whether the rows are so many that they run over a page break, and do not move whole."""
        room = self.label_width(chart)
        height = sum(
            max(
                0.7 * chart.height,
                4 + 1.1 * LABEL_SIZE * len(self.face.wrap(row.label, LABEL_SIZE, room)),
            )
            + 12 * (row.group is not None)
            for row in chart.rows
        )
        return height > TALL_ROWS
