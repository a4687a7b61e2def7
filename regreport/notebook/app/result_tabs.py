"""The Data, Selection, Importance and Model tabs. They show what the results' own displays show."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import ipywidgets as widgets
import pandas as pd

from regreport.document.blocks import Block, Cell, KeyFigure, KeyFigures
from regreport.document.formats import show
from regreport.document.language.chances import r2_name
from regreport.document.language.claims import claims_of
from regreport.document.language.naming import names_of
from regreport.document.language.wording import STATISTIC_COLUMNS, count, statistic_columns
from regreport.document.parts import finite, with_note
from regreport.document.sections.importance_section import describe
from regreport.document.sections.selection_section import MOST_MODELS
from regreport.document.views import blocks_of
from regreport.errors import UndefinedError
from regreport.notebook.app.checklist import Checklist, after_ticking
from regreport.notebook.app.screen_wording import on_screen
from regreport.notebook.app.state import IncompleteError, State
from regreport.notebook.app.tabs import Step, Tab, content_of
from regreport.notebook.app.widget_factory import (
    NOTHING,
    offer,
    reveal,
    toggle_class,
)
from regreport.spec import CRITERIA, Spec
from regreport.stats.analyses.fit import Fit
from regreport.stats.analyses.importance import Importance


class DataTab(Tab):
    title = "Data"
    views = ("Audit", "Correlations")

    def steps(self, state: State) -> Iterator[Step]:
        if self.view.value == "Correlations":
            yield content_of(state, blocks_of(state.analysis().correlations()))
            return
        audit = state.analysis().audit()
        findings = tuple(
            replace(f, advice=on_screen(f.advice, state.columns)) for f in audit.findings
        )
        yield content_of(state, blocks_of(replace(audit, findings=findings)))


class SelectionTab(Tab):
    title = "Selection"
    views = ("Methods", "Best subsets", "Stability", "Recovery")

    def controls(self) -> list[widgets.Widget]:
        ui = self.ui
        self.order = ui.dropdown("The subsets to list", self._change_view)
        self.subset = ui.menu(
            "Choose a subset as the model", lambda row: self.session.choose_subset(*row), "rra-grow"
        )
        self._subsets = ui.row("rra-bar", self.order, self.subset)
        return [self._bar("model"), self._subsets]

    def sync(self) -> None:
        super().sync()
        criteria = [name for name in CRITERIA if name in self.session.facts.methods]
        orders = [(f"The best by {STATISTIC_COLUMNS[name][0]}", name) for name in criteria]
        order = self.order.value if self.order.value in criteria else NOTHING
        offer(self.order, [("The best of each size", NOTHING), *orders], order)
        reveal(self._subsets, self.view.value == "Best subsets")

    def invalidate(self) -> None:
        offer(self.subset, [("Choose one as the model…", NOTHING)])

    def steps(self, state: State) -> Iterator[Step]:
        analysis = state.analysis()
        if self.view.value == "Methods":
            comparison = analysis.compare()
            yield content_of(state, blocks_of(comparison))
            if (method := state.spec.report.model) in comparison.kept.columns.tolist():
                yield content_of(state, blocks_of(comparison), blocks_of(analysis.select(method)))  # type: ignore[arg-type]
        elif self.view.value == "Best subsets":
            criterion = self.order.value or None
            subsets = analysis.subsets(best=MOST_MODELS if criterion else 1, criterion=criterion)
            yield content_of(state, blocks_of(subsets))
            yield partial(
                self._offer, subsets.table, names_of(subsets.problem).of, r2_name(subsets.problem)
            )
        else:
            study = analysis.stability if self.view.value == "Stability" else analysis.recovery
            yield content_of(state, blocks_of(study()))

    def _offer(
        self, models: pd.DataFrame, labels: Callable[[Any], list[str]], measure: str
    ) -> None:
        options: list[tuple[str, Any]] = [self.subset.options[0]]
        for terms, intercept, r2 in models[["terms", "intercept", "r2"]].itertuples(index=False):
            size = count(len(terms), "term").capitalize() + ("" if intercept else ", no intercept")
            caption = f"{size}, {measure} {show(r2, 'decimal4')}: {', '.join(labels(terms))}"
            caption = caption if len(caption) < 140 else f"{caption[:140]}…"
            options.append((caption, (terms, intercept)))
        offer(self.subset, options)


class ImportanceTab(Tab):
    title = "Importance"
    views = ("Shares", "By segment", "Other measures", "Dominance")

    def controls(self) -> list[widgets.Widget]:
        self._segments = self._bar("by")
        return [self._segments]

    def sync(self) -> None:
        if by_segment := self.view.value == "By segment":
            super().sync()
        reveal(self._segments, by_segment)

    def steps(self, state: State) -> Iterator[Step]:
        analysis = state.analysis()
        if self.view.value == "Shares":
            yield content_of(state, _ranked(analysis.importance(), state.spec))
            if state.spec.resamples != 0:
                yield content_of(state, _ranked(analysis.importance(intervals=True), state.spec))
        elif self.view.value == "By segment":
            if state.spec.by is None:
                raise IncompleteError("Choose the column that names the segments or brands.")
            yield content_of(state, blocks_of(analysis.segments()))
        elif self.view.value == "Dominance":
            yield content_of(state, blocks_of(analysis.dominance()))
        else:
            yield content_of(state, blocks_of(analysis.other_measures()))


def _ranked(result: Importance, spec: Spec) -> Sequence[Block]:
    """By the measure that the report will use."""
    if spec.report.measure == "auto":
        return blocks_of(result)
    blocks = describe(claims_of(result, spec.report.measure))
    return with_note(blocks, names_of(result.problem).stems) or blocks


class ModelTab(Tab):
    title = "Model"

    def controls(self) -> list[widgets.Widget]:
        self.terms = Checklist(self.ui, "rra-terms", self._tick)
        self._names: tuple[str, ...] = ()
        self._chosen: Collection[str] = ()
        bar = self._bar("model")
        bar.children += (self.terms.tools,)
        self.terms.widget.children = self.terms.widget.children[1:]
        return [bar, self.terms.widget]

    def invalidate(self) -> None:
        self._dim(True)

    def _dim(self, stale: bool) -> None:
        for widget in self.terms.widget, self.terms.tools:
            toggle_class(widget, "rra-stale", stale)

    def steps(self, state: State) -> Iterator[Step]:
        analysis, options = state.analysis(), state.spec.report
        terms = analysis.terms
        list_terms = partial(self._list, terms["label"].to_dict(), list(terms.index[terms.forced]))
        caveat: Sequence[Block] = ()
        if isinstance(options.model, tuple):  # list first, so a failed fit can be corrected
            yield partial(list_terms, options.model)
            fit = analysis.fit(options.model)
        else:
            choice = analysis.select(options.model)
            fit, caveat = choice.fit, () if choice.proven else blocks_of(choice)[:1]
        yield partial(list_terms, fit.terms)
        yield content_of(state, [_criteria(fit)], caveat, blocks_of(fit), *_collinearity(fit))

    def _list(self, labels: dict[str, str], forced: Sequence[str], terms: Sequence[str]) -> None:
        self._names, self._chosen = tuple(labels), terms
        self.terms.show(labels, [*terms, *forced], forced)
        self._dim(False)

    def _tick(self, names: Collection[str], ticked: bool) -> None:
        chosen = after_ticking(self._chosen, names, ticked)
        self._chosen = [name for name in self._names if name in chosen]
        self.session.tick_terms(self._chosen, self._names)
        self._dim(False)  # these ticks are the new state


def _criteria(fit: Fit) -> KeyFigures:
    """The fit's criteria, shown above the tables so that they stay in sight while ticking."""
    criteria = fit.criteria
    headings, wanted = statistic_columns(criteria), ("r2", "tjur", "c", *CRITERIA)
    figures = [(*headings[name], criteria[name]) for name in wanted if name in criteria]
    with suppress(UndefinedError):
        index = fit.collinearity(centered=True).condition_index
        figures.append(("Centred condition index", "decimal2", index))
    return KeyFigures(
        items=tuple(
            KeyFigure(label=label, cell=Cell(value=finite(value), format=format))
            for label, format, value in figures
        )
    )


def _collinearity(fit: Fit) -> Iterator[Sequence[Block]]:
    for centered in (True, False):
        with suppress(UndefinedError):
            yield blocks_of(fit.collinearity(centered))
