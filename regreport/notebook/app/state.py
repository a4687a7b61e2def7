"""The data and the choices at one moment. Undo, results and running jobs each hold such a state."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from regreport.analysis import Analysis
from regreport.data.dataset import Column, Dataset
from regreport.data.names import named_predictors, resolve
from regreport.data.phrases import counted
from regreport.data.stacking import WideGrid
from regreport.data.stacking.placeholders import PLACEHOLDER, has_wildcard
from regreport.errors import RegreportError, SpecError
from regreport.notebook.app.choices import Choices
from regreport.notebook.app.data_source import Source
from regreport.spec import Spec

BLANK = Spec.of({"response": ""})
_NO_COLUMNS: Mapping[str, Column] = {}


class IncompleteError(SpecError):
    """Something has yet to be chosen, which is no mistake."""


class _Derived(NamedTuple):
    wide: Dataset | None
    view: Dataset | None
    spec: Spec
    resolved: Spec
    mismatch: RegreportError | None = None


@dataclass(frozen=True)
class State:
    source: Source | None
    choices: Choices
    _memory: dict[str, Any] = field(default_factory=dict, init=False, compare=False, repr=False)

    @property
    def view(self) -> Dataset | None:
        """The data, if they have been opened; stacked, with every question, if the response is."""
        return self._derived.view

    @property
    def columns(self) -> Mapping[str, Column]:
        return view.columns if (view := self.view) else _NO_COLUMNS

    @property
    def stacked(self) -> bool:
        return bool(self.view and self.view.stacked_by)

    @property
    def grids(self) -> Sequence[WideGrid]:
        """The ways to stack the data, once `Source.find_grids` has looked for them."""
        return self.source.grids(self.choices.spec) if self.source else ()

    def may_respond(self, name: str) -> bool:
        """Of stacked data, only a question about the brands can be the response."""
        return not self.stacked or PLACEHOLDER.search(name) is not None

    @property
    def spec(self) -> Spec:
        """The spec in force."""
        return self._derived.spec

    @property
    def resolved(self) -> Spec:
        """The spec in force without wildcards, or as it is if it does not fit the data."""
        return self._derived.resolved

    @property
    def mismatch(self) -> RegreportError | None:
        """Why the spec in force does not fit the columns, if it does not. No row is read."""
        return self._derived.mismatch

    @property
    def _derived(self) -> _Derived:
        wide = self.source.opened(self.choices.spec) if self.source else None
        known = self._memory.get("derived")
        if known is None or known.wide is not wide:
            known = self._memory["derived"] = self._derive(wide)
        return known

    def _derive(self, wide: Dataset | None) -> _Derived:
        spec, view = self.choices.spec, wide
        if not (self.source and wide and spec.response):
            return _Derived(wide, view, spec, spec)
        try:
            view = self.source.view(wide, spec)
            spec = self.choices.in_force(view.columns)
            if not _lacks_predictors(spec):
                return _Derived(wide, view, spec, resolve(view, spec))
            # That nothing is ticked yet is no mismatch.
            resolved = resolve(view, spec.model_copy(update={"predictors": None}))
            return _Derived(wide, view, spec, resolved.model_copy(update={"predictors": ()}))
        except RegreportError as error:
            return _Derived(wide, view, spec, spec, error)

    def read(self) -> Source:
        """Open the data, which may be long work."""
        if self.source is None:
            raise IncompleteError("Open a data file, or try the demo.")
        self.source.dataset(self.choices.spec)
        return self.source

    def analysis(self) -> Analysis:
        source = self.read()
        if not self.spec.response:
            raise IncompleteError("Choose the response: the column that you want to explain.")
        if _lacks_predictors(self.spec):
            raise IncompleteError("Tick the predictors: the columns that may explain the response.")
        return source.analysis(self.spec)

    @property
    def summary(self) -> str:
        """The main choices in a few words, such as "q8 on 12 predictors, weighted by w"."""
        spec = self.resolved
        listed = spec.predictors
        predictors = "all usable columns" if listed is None else counted(len(listed), "predictor")
        if listed and not self.view and any(map(has_wildcard, listed)):  # they cannot be counted
            predictors = ", ".join(listed)
        parts = {
            "weighted by {}": spec.weights,
            "by {}": spec.by,
            "filtered on {}": ", ".join(spec.where),
        }
        extras = (text.format(value) for text, value in parts.items() if value)
        return ", ".join([f"{spec.response} on {predictors}", *extras])


def _lacks_predictors(spec: Spec) -> bool:
    return spec.predictors == () and not named_predictors(spec)
