"""The tabs for a client's questions: how are we doing, and what would an improvement gain."""

from collections.abc import Iterator, Mapping
from functools import partial

import ipywidgets as widgets

from regreport.data.terms import Variable
from regreport.document.language.naming import names_of
from regreport.document.views import blocks_of
from regreport.notebook.app.state import IncompleteError, State
from regreport.notebook.app.tabs import Step, Tab, content_of
from regreport.notebook.app.widget_factory import Pool, offer, reveal, verbatim
from regreport.stats.analyses.moves import is_yes_no, movable
from regreport.stats.analyses.scores import focus_of

_STILL = ("As it is", 0.0)
_POINTS = [
    *((f"{points:g} worse", -points) for points in (2.0, 1.0, 0.5)),
    _STILL,
    *((f"{points:g} better", points) for points in (0.25, 0.5, 1.0, 2.0)),
]
_PARTS = [_STILL, *((f"{part:.0%} of the noes", part) for part in (0.1, 0.25, 0.5, 1.0))]


class ScoresTab(Tab):
    title = "Scores"

    def controls(self) -> list[widgets.Widget]:
        return [self._bar("by", "focus", "wave", "period")]

    def steps(self, state: State) -> Iterator[Step]:
        yield content_of(state, blocks_of(state.analysis().scores()))


class _MoveLine:
    def __init__(self, tab: "WhatIfTab", place: int) -> None:
        self.label = tab.ui.html("rra-grow")
        self.move = tab.ui.dropdown("", partial(tab.move, place))
        self.widget = tab.ui.row("", self.label, self.move)


class WhatIfTab(Tab):
    title = "What if"
    views = ("Each driver", "A scenario")

    def controls(self) -> list[widgets.Widget]:
        self._drivers: list[str] = []
        self._moves: dict[str, float] = {}
        self.lines = Pool(self.ui, "rra-moves", partial(_MoveLine, self))
        return [self.lines.widget]

    def sync(self) -> None:
        reveal(self.lines.widget, self.view.value == "A scenario")

    def move(self, place: int, amount: float) -> None:
        self._moves = self._moves | {self._drivers[place]: amount}
        self.redo()

    def steps(self, state: State) -> Iterator[Step]:
        analysis = state.analysis()
        problem = analysis.audit().problem
        if self.view.value == "Each driver":  # for the client's own brand, as in the report
            focus = focus_of(problem, state.spec.report.focus)
            yield content_of(state, blocks_of(analysis.what_if(segment=focus)))
            return
        drivers = [own for term in problem.terms for own in movable(problem, term)]
        yield partial(self._list, drivers, names_of(problem).whole)
        moves = {own.name: move for own in drivers if (move := self._move_of(own))}
        if not moves:
            raise IncompleteError("Move one driver or several.")
        yield content_of(state, blocks_of(analysis.what_if(moves)))

    def _move_of(self, driver: Variable) -> float:
        move = self._moves.get(driver.name, 0.0)
        return move if move in dict(_moves_for(driver)).values() else 0.0

    def _list(self, drivers: list[Variable], labels: Mapping[str, str]) -> None:
        self._drivers = [driver.name for driver in drivers]
        for line, driver in zip(self.lines.resized(len(drivers)), drivers, strict=True):
            label = labels.get(driver.name, driver.label)
            line.label.value, line.move.description = verbatim(label), f"Move {label}"
            offer(line.move, _moves_for(driver), self._move_of(driver))


def _moves_for(driver: Variable) -> list[tuple[str, float]]:
    return _PARTS if is_yes_no(driver) else _POINTS
