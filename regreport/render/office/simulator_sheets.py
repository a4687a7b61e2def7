"""The what-if simulator in live formulas: a sheet to type moves in, and one for the workings.

The formulas repeat `combined` in stats/analyses/scenario_tables.py. Each is stored with its value
when nothing has moved, because not every program recalculates on opening.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from xlsxwriter.utility import quote_sheetname, xl_range_abs, xl_rowcol_to_cell

from regreport.document.formats import Notation
from regreport.document.simulator import Simulator, Slider
from regreport.render.layout.palette import WHITE
from regreport.render.office.spreadsheet import format_code, write_cell

WIDTHS = (56, 26, 13, 13)
LINE = 13
LEVEL, CHANGE, LOW, HIGH, PREDICTED, OVERRUN = range(3, 9)
FIRST_SLIDER = OVERRUN + 2
MOVE, OWN = 2, 3
"""Rows and columns of the first sheet, counted from 0."""
TOTAL, HELD, INTERVAL, CURVATURE = range(2, 6)
SUMS, CURVATURES, FIRST_DRIVER = 7, 8, 11
"""Rows of the workings."""


def _cell(row: int, column: int) -> str:
    return xl_rowcol_to_cell(row, column, row_abs=True, col_abs=True)


def _between(table: str, place: str, part: str) -> str:
    """The value a `part` of the way from one entry of a table to the next."""
    return f"((1-{part})*INDEX({table},{place})+{part}*INDEX({table},{place}+1))"


class SimulatorSheets:
    """`style` makes a cell's format from the name of its text colour and other properties."""

    def __init__(
        self,
        simulator: Simulator,
        front: Any,
        workings: Any,
        style: Callable[..., Any],
        colors: dict[str, str],
    ) -> None:
        self.simulator, self.front, self.workings = simulator, front, workings
        self.style, self.colors = style, colors
        self.knots = len(simulator.sliders[0].changes)
        # The workings' columns: a driver's label, reach and two tables come first.
        columns = range(2 + 2 * self.knots, 8 + 2 * self.knots)
        self.place, self.part, self.own, self.margin, self.covariance, self.correlations = columns
        self.rule = {"bottom": 1, "bottom_color": colors["rule"], "valign": "vcenter"}
        self.as_change = format_code(Notation(simulator.decimals, signed=True))

    def write(self) -> None:
        simulator, sheet = self.simulator, self.front
        for column, width in enumerate(WIDTHS):
            sheet.set_column(column, column, width)
        sheet.set_portrait()
        sheet.fit_to_pages(1, 0)
        write_cell(sheet, 0, 0, simulator.title, self.style("brand", bold=True, font_size=13))
        sheet.set_row(0, 20)
        self._paragraph(1, f"Type a move in the shaded cells. {simulator.instructions}", "ink")
        self._readout()
        self._headings(sheet, FIRST_SLIDER - 1, ("Driver", "Scale", "Move", "On its own"), left=2)
        for number, slider in enumerate(simulator.sliders):
            self._input(number, slider)
            self._driver_workings(number, slider)
        for row, note in enumerate(simulator.notes, FIRST_SLIDER + len(simulator.sliders) + 1):
            self._paragraph(row, note, "soft")
        sheet.freeze_panes(FIRST_SLIDER, 0)
        sheet.set_selection(FIRST_SLIDER, MOVE, FIRST_SLIDER, MOVE)
        self._curvature_workings()

    def _paragraph(self, row: int, text: str, color: str) -> None:
        style = self.style(color, text_wrap=True)
        self.front.merge_range(row, 0, row, len(WIDTHS) - 1, "", style)
        write_cell(self.front, row, 0, text, style)
        self.front.set_row(row, LINE * math.ceil(len(text) / sum(WIDTHS)) + 4)

    def _headings(self, sheet: Any, row: int, headings: Sequence[str], left: int) -> None:
        for column, heading in enumerate(headings):
            align = "left" if column < left else "right"
            style = self.style(WHITE, bold=True, bg_color=self.colors["brand"], align=align)
            write_cell(sheet, row, column, heading, style)

    def _of_drivers(self, column: int) -> str:
        last = FIRST_DRIVER + len(self.simulator.sliders) - 1
        return xl_range_abs(FIRST_DRIVER, column, last, column)

    def _readout(self) -> None:
        simulator, sheet = self.simulator, self.front
        on = f"{quote_sheetname(self.workings.name)}!"
        total, curvature = on + _cell(TOTAL, 1), on + _cell(CURVATURE, 1)
        own, margins, covariances = (
            on + self._of_drivers(column) for column in (self.own, self.margin, self.covariance)
        )
        combined = f"{total}+{curvature}*({total}^2-SUMSQ({own}))/2"
        margin = f"SQRT(MAX(0,SUMPRODUCT({margins},{covariances})))"
        level, change, predicted = (_cell(row, 1) for row in (LEVEL, CHANGE, PREDICTED))
        as_level = format_code(Notation(simulator.decimals, signed=simulator.signed_level))
        unit = f" in {simulator.unit}" if simulator.unit else ""
        rows = {
            LEVEL: (f"{simulator.outcome}, now", None),
            CHANGE: (f"Change{unit}", combined),
            LOW: (f"Lower end of its {simulator.confidence} interval", f"{change}-{margin}"),
            HIGH: (f"Upper end of its {simulator.confidence} interval", f"{change}+{margin}"),
            PREDICTED: ("Predicted", f"{level}+{change}"),
        }
        for row, (label, formula) in rows.items():
            bold, is_level = row in (CHANGE, PREDICTED), row in (LEVEL, PREDICTED)
            look = {"color": "brand" if bold else "ink", "bold": bold, **self.rule}
            write_cell(sheet, row, 0, label, self.style(text_wrap=True, **look))
            sheet.set_row(row, LINE * math.ceil(len(label) / WIDTHS[0]) + 4)
            style = self.style(num_format=as_level if is_level else self.as_change, **look)
            if formula:
                sheet.write_formula(row, 1, formula, style, simulator.level * is_level)
            else:
                write_cell(sheet, row, 1, simulator.level, style)
        if ends := simulator.ends:
            words = simulator.overrun.replace('"', '""')
            beyond = f'IF(OR({predicted}<{ends[0]!r},{predicted}>{ends[1]!r}),"{words}"," ")'
            sheet.write_formula(OVERRUN, 0, beyond, self.style("alert"), " ")

    def _input(self, number: int, slider: Slider) -> None:
        sheet, row = self.front, FIRST_SLIDER + number
        write_cell(sheet, row, 0, slider.label, self.style(text_wrap=True, **self.rule))
        write_cell(sheet, row, 1, slider.detail, self.style("soft", **self.rule))
        sheet.set_row(row, LINE * math.ceil(len(slider.label) / WIDTHS[0]) + 4)
        code = format_code(Notation(0, "%", True) if slider.yes_no else Notation(2, signed=True))
        shaded = self.style(num_format=code, bg_color=self.colors["alert-wash"], **self.rule)
        write_cell(sheet, row, MOVE, 0, shaded)
        most = "100%" if slider.yes_no else f"{slider.reach:g}"
        limits = {"criteria": "between", "minimum": -slider.reach, "maximum": slider.reach}
        advice = {"error_message": f"Type a number from -{most} to {most}."}
        sheet.data_validation(row, MOVE, row, MOVE, {"validate": "decimal", **limits, **advice})
        own = f"{quote_sheetname(self.workings.name)}!{_cell(FIRST_DRIVER + number, self.own)}"
        sheet.write_formula(row, OWN, own, self.style(num_format=self.as_change, **self.rule), 0)

    def _driver_workings(self, number: int, slider: Slider) -> None:
        sheet, row, knots = self.workings, FIRST_DRIVER + number, self.knots
        write_cell(sheet, row, 0, slider.label)
        sheet.write_row(row, 1, (slider.reach, *slider.changes, *slider.margins))
        sheet.write_row(row, self.correlations, self.simulator.correlations[number])
        changes, margins = (xl_range_abs(row, at, row, at + knots - 1) for at in (2, 2 + knots))
        move = f"N({quote_sheetname(self.front.name)}!{_cell(FIRST_SLIDER + number, MOVE)})"
        position = f"(MEDIAN(-1,1,{move}/{_cell(row, 1)})+1)*{knots // 2}+1"
        place, part, own = (_cell(row, column) for column in (self.place, self.part, self.own))
        damping = f"MAX(0,1+{_cell(CURVATURE, 1)}*({_cell(TOTAL, 1)}-{own}))"
        correlations = self._of_drivers(self.correlations + number)
        formulas = {
            self.part: f"{position}-{place}",
            self.own: _between(changes, place, part),
            self.margin: f"{_between(margins, place, part)}*{damping}",
            self.covariance: f"SUMPRODUCT({correlations},{self._of_drivers(self.margin)})",
        }
        middle = knots // 2 + 1
        sheet.write_formula(row, self.place, f"MIN(INT({position}),{knots - 1})", None, middle)
        for column, formula in formulas.items():
            sheet.write_formula(row, column, formula, None, 0)

    def _curvature_workings(self) -> None:
        simulator, sheet = self.simulator, self.workings
        sheet.set_column(0, 0, WIDTHS[0])
        sheet.set_column(1, self.correlations + len(simulator.sliders), 15)
        sheet.fit_to_pages(1, 0)
        title = self.style("brand", bold=True, font_size=13)
        write_cell(sheet, 0, 0, "The simulator’s workings, which need no editing", title)
        sheet.set_row(0, 20)
        count = len(simulator.sums)
        for row, label, values in (
            (SUMS, "Sums at which the curvature is known", simulator.sums),
            (CURVATURES, "The curvature at each", simulator.curvatures),
        ):
            write_cell(sheet, row, 0, label)
            sheet.write_row(row, 1, values)
        sums, curvatures = (xl_range_abs(row, 1, row, count) for row in (SUMS, CURVATURES))
        total, held, place = (_cell(row, 1) for row in (TOTAL, HELD, INTERVAL))
        below, above = f"INDEX({sums},{place})", f"INDEX({sums},{place}+1)"
        start = float(np.clip(0, simulator.sums[0], simulator.sums[-1]))
        rows = {
            TOTAL: ("Sum of the drivers’ own changes", f"SUM({self._of_drivers(self.own)})", 0),
            HELD: (
                "The same, within the known sums",
                f"MEDIAN(MIN({sums}),MAX({sums}),{total})",
                start,
            ),
            INTERVAL: (
                "Its place among them",
                f"MIN(MATCH({held},{sums},1),{count - 1})",
                min(int(np.searchsorted(simulator.sums, start, "right")), count - 1),
            ),
            CURVATURE: (
                "Curvature",
                _between(curvatures, place, f"(({held}-{below})/({above}-{below}))"),
                float(np.interp(0, simulator.sums, simulator.curvatures)),
            ),
        }
        for row, (label, formula, value) in rows.items():
            write_cell(sheet, row, 0, label)
            sheet.write_formula(row, 1, formula, None, value)
        parts = [f"{part:.0%}" for part in np.linspace(-1, 1, self.knots)]
        tabled = [f"{name} at {part}" for name in ("Change", "Margin") for part in parts]
        steps = ("Place", "Part", "Own change", "Own margin", "Correlated")
        others = [f"Correlation {number + 1}" for number in range(len(simulator.sliders))]
        self._headings(sheet, FIRST_DRIVER - 1, ("Driver", "Reach", *tabled, *steps, *others), 1)
