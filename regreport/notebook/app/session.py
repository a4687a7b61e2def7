"""The app's state, which is a source and a Spec, and every way in which it changes."""

import threading
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from regreport.analysis import Analysis
from regreport.data.dataset import Column
from regreport.data.interactions import interaction_name
from regreport.data.names import ROLES, match_names, named_predictors, resolve
from regreport.data.sources import READING_OPTIONS
from regreport.errors import RegreportError, SpecError
from regreport.notebook.app.data_source import Source, usable_columns
from regreport.notebook.folder import absolute
from regreport.progress import checkpoint
from regreport.spec import ReportSpec, Spec

Tone = Literal["note", "error"]
BLANK = Spec.of({"response": ""})
MOST_TICKED_BY_DEFAULT = 30
"""A wider file is a whole questionnaire, of which few columns are meant as predictors."""
_ABOUT_THE_DATA = {"title", "commentary", "model"}


class IncompleteError(SpecError):
    """Something has yet to be chosen, which is no mistake."""


@dataclass(frozen=True)
class State:
    source: Source | None
    spec: Spec

    def analysis(self) -> Analysis:
        if self.source is None:
            raise IncompleteError("Open a data file, or try the demo.")
        self.source.dataset(self.spec)
        if not self.spec.response:
            raise IncompleteError("Choose the response: the column that you want to explain.")
        if self.spec.predictors == ():
            raise IncompleteError("Tick the predictors: the columns that may explain the response.")
        return self.source.analysis(self.spec)


class Session:
    """The state and its history, behind one lock: clicks and results come on different threads."""

    def __init__(
        self,
        changed: Callable[[], None],
        sync: Callable[[], None],
        say: Callable[[str, Tone], None],
    ) -> None:
        self.state = State(None, BLANK)
        self.history: list[State] = []
        self._usable: tuple[State, tuple[str, ...]] = self.state, ()
        """The columns that the last state with no list of predictors turned out to use."""
        self.say = say
        self._changed, self._sync = changed, sync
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
                    action(*arguments)
                except Exception as error:  # ipywidgets would hide it in the log
                    self.say(message_for(error), "error")
                    self._sync()

    @property
    def spec(self) -> Spec:
        return self.state.spec

    @property
    def columns(self) -> Mapping[str, Column]:
        """Empty until the data have been opened."""
        dataset = self.state.source and self.state.source.opened(self.spec)
        return dataset.columns if dataset else {}

    @property
    def resolved(self) -> Spec:
        """The spec without wildcards, or as it is if it does not fit the data."""
        if dataset := self.state.source and self.state.source.opened(self.spec):
            with suppress(SpecError):
                return resolve(dataset, self.spec)
        return self.spec

    @property
    def labels(self) -> dict[str, str]:
        own, columns = self.resolved.labels, self.columns.items()
        return {name: own.get(name) or column.label or name for name, column in columns}

    @property
    def predictors(self) -> tuple[str, ...]:
        """The ticked columns. While `find_usable` is still at work, those that it found last."""
        if (listed := self.resolved.predictors) is not None:
            return self.expanded(listed)
        state, names = self._usable
        return names if state.source is self.state.source else ()

    def find_usable(self, state: State) -> None:
        """Find the default predictors. It reads the data, so the background thread calls it."""
        if state.spec.response and state.spec.predictors is None and state != self._usable[0]:
            names = usable_columns(state.analysis())
            with self.updating():
                self._usable = state, names

    def expanded(self, patterns: Collection[str]) -> tuple[str, ...]:
        """The columns that these stand for, passing over any that match nothing."""
        names: list[str] = []
        columns = self.columns
        for pattern in patterns:
            with suppress(SpecError):
                names += [pattern] if pattern in columns else match_names([pattern], columns, "")
        return tuple(names)

    def go_to(self, state: State) -> None:
        if state != self.state:
            self.history.append(self.state)
            self.state = state
            self._changed()

    def undo(self) -> None:
        if self.history:
            self.state = self.history.pop()
            self._changed()

    def adopt(self, spec: Spec) -> None:
        source = self.state.source
        if spec.data != self.spec.data:
            source = Source(spec.data) if spec.data else None
        self.go_to(State(source, spec))

    def set(self, name: str, value: Any) -> None:
        """Set an option of the analysis or of the report."""
        if name == "data" and value:
            value = absolute(value)
        options = {"report": {name: value}} if name in ReportSpec.model_fields else {name: value}
        spec = self.spec
        if name in ROLES and self._names(value):
            spec = self._without(value)
        elif name == "groups":
            spec = self._regrouped(value)
        self.adopt(spec.replace(**options))

    def open(self, data: Any) -> None:
        """Other data keep only the report's branding. The same data, read afresh, keep all."""
        source = data if isinstance(data, Source) else Source(data)
        if source.path and source.path.suffix.lower() == ".toml":
            spec = Spec.load(source.path)
            if spec.data is None:  # it applies to the data that are open
                self.go_to(State(self.state.source, spec.replace(data=self.spec.data)))
            else:
                self.go_to(State(Source(spec.data), spec))
        elif source.origin:
            self.go_to(State(source, source.origin.spec))
        else:
            report = self.spec.report.model_dump(exclude=_ABOUT_THE_DATA)
            now = self.state.source
            again = now is None or (now.path, now.name) == (source.path, source.name)
            spec = self.spec if again else BLANK.replace(report=report)
            self.go_to(State(source, spec.replace(data=source.path)))

    def move_to_file(self, path: Path) -> None:
        """Go on with a copy of the data, which needs no reading options."""
        self.adopt(self.spec.replace(data=path, **dict.fromkeys(READING_OPTIONS)))

    def choose_response(self, name: str) -> None:
        spec, now = self.spec, self.resolved
        if spec.predictors is not None or self._names(name):
            spec = self._without(name)
        elif not spec.response and len(self.columns) > MOST_TICKED_BY_DEFAULT:
            spec = spec.replace(predictors=())
        vacated = {role: None for role in ROLES if getattr(now, role) == name}
        self.adopt(spec.replace(**vacated | {"response": name}))

    def tick_predictors(self, names: Collection[str], ticked: bool) -> None:
        self.find_usable(self.state)
        current = self.predictors
        wanted = [*current, *names] if ticked else [name for name in current if name not in names]
        self.adopt(self._with_predictors(wanted))

    def choose_terms(self, terms: Collection[str], intercept: bool) -> None:
        """A list of terms is fitted with the spec's intercept, so that follows the model."""
        spec = self.spec if intercept else self.spec.replace(intercept=False)
        self.adopt(spec.replace(report={"model": tuple(terms)}))

    def _names(self, column: str) -> bool:
        """Whether any option names this column as a predictor."""
        now = self.resolved
        model = () if isinstance(now.report.model, str) else now.report.model
        return column in {*self.expanded(now.predictors or ()), *named_predictors(now), *model}

    def _regrouped(self, groups: Mapping[str, Collection[str]]) -> Spec:
        """Options that name terms follow the columns into a new group, and out of a removed one."""
        spec = self.spec
        removed = {name: own for name, own in self.resolved.groups.items() if name not in groups}
        group_of = {name: group for group, own in groups.items() for name in self.expanded(own)}

        def follow(terms: Collection[str]) -> list[str]:
            columns = (name for term in terms for name in removed.get(term, [term]))
            return list(dict.fromkeys(group_of.get(name, name) for name in columns))

        model = spec.report.model
        return spec.replace(
            groups=groups,
            predictors=self.resolved.predictors if removed else spec.predictors,
            include=follow(spec.include),
            labels=self._labels_without(removed),
            report={"model": model if isinstance(model, str) else follow(model)},
        )

    def _labels_without(self, terms: Collection[str]) -> dict[str, str]:
        """Drop the labels of removed groups. A column keeps its label, in case it returns."""
        labels = self.spec.labels.items()
        return {name: label for name, label in labels if name in self.columns or name not in terms}

    def _without(self, name: str) -> Spec:
        self.find_usable(self.state)
        return self._with_predictors([other for other in self.predictors if other != name])

    def _with_predictors(self, wanted: Collection[str]) -> Spec:
        """A column that is unticked also leaves its group, pairs, forced terms and the model."""
        now, kept = self.resolved, frozenset(wanted)
        groups = {
            group: left
            for group, members in now.groups.items()
            if (left := tuple(name for name in self.expanded(members) if name in kept))
        }
        gone = (frozenset(self.predictors) - kept) | (now.groups.keys() - groups.keys())
        pairs = [pair for pair in now.interactions if kept.issuperset(pair)]
        gone |= {interaction_name(pair) for pair in now.interactions if pair not in pairs}
        model = now.report.model
        if not isinstance(model, str):
            model = tuple(term for term in model if term not in gone)
        return self.spec.replace(
            predictors=[name for name in self.columns if name in kept],
            groups=groups,
            interactions=pairs,
            include=[term for term in now.include if term not in gone],
            labels=self._labels_without(gone),
            report={"model": model},
        )


def message_for(error: Exception) -> str:
    if isinstance(error, RegreportError):
        return str(error)
    return f"regreport did not expect this: {error!r}. Undo, or try another choice."
