"""The app's state with its history, and the clicks that change it."""

import threading
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, NamedTuple

from regreport.analysis import Analysis
from regreport.data.dataset import Column
from regreport.notebook.app.choices import Choices, expanded
from regreport.notebook.app.default_predictors import usable_columns
from regreport.notebook.app.state import BLANK, State
from regreport.progress import checkpoint
from regreport.spec import METHODS, Method, ReportSpec, Spec

MOST_TICKED_BY_DEFAULT = 30
"""A wider file is a whole questionnaire, of which few columns are meant as predictors."""


class Facts(NamedTuple):
    """What the last analysis found out, for the controls that offer it."""

    methods: tuple[Method, ...] = METHODS
    by: str | None = None
    segments: tuple[str, ...] = ()

    @classmethod
    def of(cls, analysis: Analysis) -> "Facts":
        by = analysis.spec.by
        return cls(analysis.audit().problem.methods, by, analysis.segment_names if by else ())


class _Usable(NamedTuple):
    """What the last state with no list of predictors turned out to use."""

    state: State
    names: tuple[str, ...] = ()
    displaced: tuple[str, ...] = ()
    """The columns that were usable until they got a role."""


class Session:
    """The state and its history, behind one lock: clicks and results come on different threads."""

    def __init__(
        self,
        changed: Callable[[], None],
        acting: Callable[[], None],
        refuse: Callable[[Exception], None],
    ) -> None:
        """`acting` is called before each action, and `refuse` if it fails."""
        self.facts = Facts()
        self.state = State(None, Choices(BLANK))
        self.history: list[State] = []
        self._usable = _Usable(self.state)
        self._changed, self._acting, self._refuse = changed, acting, refuse
        self._lock = threading.RLock()
        self._updating = False

    @contextmanager
    def updating(self) -> Iterator[None]:
        """Hold the lock, and ignore the events of widgets set meanwhile. Cancelled work raises."""
        with self._lock:
            checkpoint()
            nested, self._updating = self._updating, True
            try:
                yield
            finally:
                self._updating = nested

    def handle(self, action: Callable[..., object], *arguments: Any) -> None:
        """Do what the user asked. An error becomes a message, and the controls are reset."""
        with self._lock:
            if self._updating:
                return
            with self.updating():
                try:
                    self._acting()
                    action(*arguments)
                except Exception as error:  # ipywidgets would hide it in the log
                    self._refuse(error)

    @property
    def chosen(self) -> Spec:
        """Each option as it was last set, which is what its control shows."""
        return self.state.choices.spec

    @property
    def spec(self) -> Spec:
        """The spec in force."""
        return self.state.spec

    @property
    def columns(self) -> Mapping[str, Column]:
        return self.state.columns

    @property
    def labels(self) -> dict[str, str]:
        own, columns = self.state.resolved.labels, self.columns.items()
        return {name: own.get(name) or column.label or name for name, column in columns}

    @property
    def predictors(self) -> tuple[str, ...]:
        """The ticked columns. While `find_usable` is still at work, those that it found last."""
        if (listed := self.state.resolved.predictors) is not None:
            return expanded(listed, self.columns)
        return self._usable.names if self._usable.state.source is self.state.source else ()

    def find_usable(self, state: State) -> None:
        """Find the default predictors. It reads the data, so the background thread calls it."""
        if state.spec.response and state.spec.predictors is None and state != self._usable.state:
            names = usable_columns(state.analysis())
            with self.updating():
                last, held = self._usable, state.choices.role_columns(state.columns).values()
                before = (*last.names, *last.displaced) if last.state.source is state.source else ()
                self._usable = _Usable(state, names, tuple(n for n in before if n in held))

    def go_to(self, state: State) -> None:
        if state != self.state:
            self.history.append(self.state)
            self.state = state
            self._changed()

    def undo(self) -> None:
        if self.history:
            self.state = self.history.pop()
            self._changed()

    def set(self, name: str, value: Any) -> None:
        """Set an option of the analysis or of the report."""
        in_report = name in ReportSpec.model_fields
        self.choose({"report": {name: value}} if in_report else {name: value})

    def choose(self, options: Mapping[str, Any]) -> None:
        self._adopt(self.state.choices.with_options(options, self.columns))

    def add(self, options: Mapping[str, Any]) -> None:
        """Set options that add to the lists and tables so far, as the answer to a question does."""
        self.choose(self.chosen.merged(options).model_dump(include=set(options)))

    def choose_response(self, name: str) -> None:
        wide = len(self.columns) > MOST_TICKED_BY_DEFAULT
        first = not self.chosen.response and self.chosen.predictors is None
        self.choose({"response": name} | ({"predictors": ()} if first and wide else {}))

    def tick_predictors(self, names: Collection[str], ticked: bool) -> None:
        self.find_usable(self.state)
        usable = {*self._usable.names, *self._usable.displaced}
        listed = [name for name in self.columns if name in usable]
        self._adopt(self.state.choices.with_ticks(names, ticked, listed, self.columns))

    def choose_subset(self, terms: Collection[str], intercept: bool) -> None:
        choices = self.state.choices.with_options({"report": {"model": terms}}, self.columns)
        self._adopt(replace(choices, no_intercept=not intercept))

    def tick_terms(self, terms: Collection[str], offered: Collection[str]) -> None:
        """Make `terms` the model. It keeps its terms that are not `offered` for now."""
        choices, model = self.state.choices, self.chosen.report.model
        grouped = (name for own in self.state.resolved.groups.values() for name in own)
        waiting = {*self.columns, *self.chosen.groups} - {*offered, *grouped}
        kept = [] if isinstance(model, str) else [term for term in model if term in waiting]
        self.choose_subset((*terms, *kept), not choices.no_intercept)

    def _adopt(self, choices: Choices) -> None:
        """Choices that do not fit the columns are refused, unless the last ones did not either."""
        state = State(self.state.source, choices)
        if state.mismatch and not self.state.mismatch:
            raise state.mismatch
        self.go_to(state)
