"""Paints the shared layouts on matplotlib axes, for `result.plot()`.

Nothing here touches pyplot or rcParams, so the user's own plots are as they were.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from io import BytesIO
from typing import Any, assert_never

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from regreport.document.charts import Chart, Panel, Picture
from regreport.document.theme import Theme
from regreport.errors import UndefinedError
from regreport.render.layout import fonts, plots
from regreport.render.layout.axis_scales import AxisScale
from regreport.render.layout.exhibits import lay_out
from regreport.render.layout.palette import BAND_OPACITY, WHITE, LegendEntry, LegendShape, palette
from regreport.render.layout.plot_layout import lay_out_plot
from regreport.render.layout.plots import LEADING, TEXT_SIZE
from regreport.render.layout.row_charts import RowChart
from regreport.render.layout.tabular import TableGrid
from regreport.render.layout.trends import end_labels

PIXELS_PER_INCH = 96
POINTS_PER_PIXEL = 72 / PIXELS_PER_INCH
LABEL_WIDTH = 250
_SYMBOLS = {"circle": "o", "ring": "o", "diamond": "D", "triangle": "^", "rule-x": "|"}
_SYMBOLS |= {"rule-y": "_", "square": "s", "frame": "s", "bar": "s"}


class _NotebookAxes(Axes):
    """Axes that show their figure in a notebook, which cannot display one made without pyplot."""

    def _repr_png_(self) -> bytes:
        figure = self.get_figure(root=True)
        assert figure is not None
        figure.savefig(png := BytesIO(), format="png", dpi=110, facecolor=WHITE)
        return png.getvalue()


def draw(chart: Chart, theme: Theme, ax: Axes | None = None) -> Axes:
    """Draw the chart on `ax`, or else on a new figure that just holds it, and return the axes."""
    face = fonts.face(theme.font or fonts.FALLBACK)
    faces, _ = fonts.covering(chart.model_dump_json(), [face, fonts.face(fonts.FALLBACK)])
    painter = _AxesPainter(face, [each.family for each in faces], palette(theme))
    match layout := lay_out(chart):
        case RowChart():
            height = painter.height_of_rows(layout.labels, layout.height)
            painter.rows(axes := ax or _new_axes(440, height), layout)
        case TableGrid():
            column = max(46, painter.height_of_rows(layout.header, 0) / len(layout.header))
            width = max(300, column * (len(layout.header) - layout.stub))
            height = painter.height_of_rows([row[layout.stub - 1].text for row in layout.rows], 26)
            painter.heatmap(axes := ax or _new_axes(width, height), layout)
        case plots.PlotPanels([("", only)]):
            painter.plot(axes := ax or _new_axes(600, 380), only)
        case plots.PlotPanels():
            height = 260 * math.ceil(len(layout.panels) / layout.columns)
            painter.panels(axes := ax or _new_axes(860, height), layout)
        case Picture():
            raise UndefinedError("A picture cannot be drawn on axes.")
        case _:
            assert_never(layout)
    if ax is None:
        _enlarge_figure(axes)
    return axes


def _new_axes(width: float, height: float) -> Axes:
    """Axes of this size in pixels, which fill their figure."""
    figure = Figure((width / PIXELS_PER_INCH, height / PIXELS_PER_INCH), facecolor=WHITE)
    figure.set_layout_engine("none")
    FigureCanvasAgg(figure)
    return figure.add_axes((0, 0, 1, 1), axes_class=_NotebookAxes, facecolor=WHITE)


def _enlarge_figure(ax: Any) -> None:
    """Make room for the text around the axes, which keep their size."""
    inner, outer = ax.bbox.frozen(), ax.get_tightbbox().padded(0.15 * ax.figure.dpi)
    ax.figure.set_size_inches(outer.size / ax.figure.dpi)
    ax.set_position([*(inner.min - outer.min) / outer.size, *inner.size / outer.size])


def _pixels(ax: Axes) -> tuple[float, float]:
    width, height = np.array(ax.bbox.size) * PIXELS_PER_INCH / ax.figure.dpi
    return float(width), float(height)


@dataclass(frozen=True)
class _AxesPainter:
    face: fonts.FontFace
    families: list[str]
    colors: dict[str, str]

    def style(self, color: str = "ink", size: float = TEXT_SIZE) -> dict[str, Any]:
        """The keywords for text that is printed as typed."""
        font = {"fontfamily": self.families, "fontsize": size * POINTS_PER_PIXEL}
        return font | {"color": self.colors[color], "parse_math": False, "usetex": False}

    def wrap(self, text: str, width: float = LABEL_WIDTH) -> str:
        return "\n".join(self.face.wrap(text, TEXT_SIZE, width))

    def height_of_rows(self, labels: Sequence[str], least: float) -> float:
        lines = max((self.wrap(label).count("\n") + 1 for label in labels), default=1)
        return max(1, len(labels)) * max(least, LEADING * lines + 8)

    def marker(
        self, shape: LegendShape, color: str, radius: float = 4.5, opacity: float = 1
    ) -> dict[str, Any]:
        """The keywords that make `Axes.plot` draw markers and no line."""
        return {
            "linestyle": "none",
            "alpha": opacity,
            "marker": _SYMBOLS[shape],
            "markersize": (1.6 if shape == "diamond" else 2) * radius * POINTS_PER_PIXEL,
            "markeredgecolor": self.colors[color],
            "markeredgewidth": 1 if shape.startswith(("ring", "frame", "rule")) else 0,
            "markerfacecolor": "none" if shape in ("ring", "frame") else self.colors[color],
        }

    def frame(self, ax: Axes, legend: Sequence[LegendEntry] = ()) -> None:
        """Give the axes the pages' plain look, and a legend above them."""
        ax.grid(False)
        ax.minorticks_off()
        ax.spines[["top", "right", "left"]].set_visible(False)
        ax.spines["bottom"].set_color(self.colors["muted"])
        ax.tick_params(color=self.colors["muted"], left=False, top=False, right=False)
        if not legend:
            return
        box = ax.legend(
            [Line2D([], [], **self.marker(entry.shape, entry.color)) for entry in legend],
            [" "] * len(legend),
            loc="lower left",
            bbox_to_anchor=(0, 1),
            ncols=3,
            fontsize=TEXT_SIZE * POINTS_PER_PIXEL,
            frameon=False,
            borderaxespad=0,
            handletextpad=0.2,
        )
        for text, entry in zip(box.get_texts(), legend, strict=True):
            text.set(text=self.wrap(entry.text, 150), **self.style("soft"))

    def axis(self, ax: Axes, name: str, scale: AxisScale, length: float) -> None:
        axis = ax.xaxis if name == "x" else ax.yaxis
        values, texts = [t.value for t in scale.ticks], [t.text for t in scale.ticks]
        axis.set_ticks(values, texts, **self.style("soft"))
        axis.set_label_text(self.wrap(scale.title, length), **self.style("soft"))
        ax.set(**{f"{name}lim": (scale.low, scale.high)})

    def rows(self, ax: Axes, layout: RowChart) -> None:
        beside = ax.get_yaxis_transform()
        position, positions = 0.0, []
        for row in layout.rows:
            if row.group:
                style = self.style("brand", 11)
                ax.text(0.01, position - 0.1, row.group, transform=beside, va="center", **style)
                position += 0.7
            for mark in row.marks:
                y, color = position + mark.lane - 0.5, self.colors[mark.color]
                if mark.shape == "bar":
                    ax.barh(y, mark.start + mark.end, 0.62, color=color, lw=0)
                elif mark.shape == "whisker" or mark.shape == "range":
                    ends = [mark.start, mark.end]
                    ax.plot(ends, [y, y], "-", color=color, lw=1.1, solid_capstyle="butt")
                else:
                    ax.plot(mark.start, y, **self.marker(mark.shape, mark.color))
            ax.text(1.02, position, row.text, transform=beside, va="center", **self.style())
            positions.append(position)
            position += 1
        for guide in layout.guides:
            if guide.has_band:
                ax.axvspan(*guide.ends, color=self.colors["muted"], alpha=BAND_OPACITY, lw=0)
        for at, kind in layout.rules:
            color = self.colors["rule" if kind == "grid" else "soft"]
            ax.axvline(at, color=color, lw=0.7, ls="--" if kind == "guide" else "-", zorder=0.5)
        ax.set_yticks(positions, [self.wrap(label) for label in layout.labels], **self.style())
        ax.set_ylim(max(position, 1) - 0.4, -0.6)
        self.axis(ax, "x", layout.scale, _pixels(ax)[0])
        self.frame(ax, layout.legend)

    def plot(self, ax: Axes, chart: Panel) -> None:
        medium = plots.Medium(self.face)
        plot = lay_out_plot(chart, *_pixels(ax), medium)
        for mark in plot.marks:
            match mark:
                case plots.Curve():
                    style = self.marker(*mark.marker) if mark.marker else {}
                    style |= {"linestyle": "--" if mark.dashed else "-", "alpha": mark.opacity}
                    style |= {"color": self.colors[mark.color], "lw": mark.width * POINTS_PER_PIXEL}
                    ax.plot(*_coordinates(mark.points), **style)
                case plots.Ribbon():
                    color = self.colors[mark.color]
                    ax.fill(*_coordinates(mark.outline), color=color, alpha=mark.opacity, lw=0)
                case plots.Points():
                    ax.plot(*_coordinates(mark.points), **self.marker(*mark.marker))
                case plots.Annotation():
                    at, style = plot.moved(mark.point, mark.offset), self.style(mark.color)
                    ax.text(*at, "\n".join(mark.lines), ha=mark.align, va="center", **style)
                case _:
                    assert_never(mark)
        if plot.key:
            entries = (self.wrap(f"{number}. {name}", 320) for number, name in plot.key)
            key = "\n".join(entry.replace("\n", "\n     ") for entry in entries)
            beside = 1.03 + end_labels(chart, plot.width, plot.height, medium).width / plot.width
            ax.text(beside, 1, key, transform=ax.transAxes, va="top", **self.style())
        self.axis(ax, "x", plot.x, plot.width)
        self.axis(ax, "y", plot.y, plot.height)
        self.frame(ax, plots.legend_of(chart))
        if plot.grid:
            ax.grid(True, axis="y", color=self.colors["rule"], linestyle="-", linewidth=0.7)
            ax.set_axisbelow(True)

    def heatmap(self, ax: Axes, grid: TableGrid) -> None:
        cells = [row[grid.stub :] for row in grid.rows]
        tints = [self.colors["negative"], WHITE, self.colors["positive"]]
        ax.imshow(
            [[cell.shade for cell in row] for row in cells],
            LinearSegmentedColormap.from_list("shades", tints, N=255),
            vmin=-1,
            vmax=1,
            aspect="auto",
            origin="upper",
            interpolation="nearest",
        )
        header = [dict(grid.key).get(text, text) for text in grid.header[grid.stub :]]
        column = _pixels(ax)[0] / len(header)
        style = self.style(size=min(11, column / 3.4))
        for y, row in enumerate(cells):
            for x, cell in enumerate(row):
                ax.text(x, y, cell.text, ha="center", va="center", in_layout=False, **style)
        stubs = [". ".join(cell.text for cell in row[: grid.stub]) for row in grid.rows]
        turn = 90 if any(self.face.width(text, TEXT_SIZE) > column for text in header) else 0
        ax.set_xticks(range(len(header)), [*map(self.wrap, header)], rotation=turn, **self.style())
        stubs = [self.wrap(stub, LABEL_WIDTH + 25) for stub in stubs]
        ax.set_yticks(range(len(stubs)), stubs, **self.style())
        self.frame(ax)

    def panels(self, ax: Axes, layout: plots.PlotPanels) -> None:
        ax.set_axis_off()
        columns, rows = layout.columns, math.ceil(len(layout.panels) / layout.columns)
        for index, (title, panel) in enumerate(layout.panels):
            row, column = divmod(index, columns)
            wide = 0.5 if plots.is_trend(panel) else 0.7  # a trend's names lie to its right
            box = ((column + 0.26) / columns, 1 - (row + 0.8) / rows, wide / columns, 0.62 / rows)
            self.plot(inset := ax.inset_axes(box), panel)
            title, pad = self.wrap(title, _pixels(inset)[0]), 20 if inset.get_legend() else 6
            inset.set_title(title, loc="left", pad=pad, **self.style())


def _coordinates(points: Iterable[plots.Point | None]) -> Any:
    """The x values and the y values. matplotlib breaks a line at NaN."""
    return np.reshape([point or (np.nan, np.nan) for point in points], (-1, 2)).T
