"""What every result shares: it cannot be changed, and it displays itself."""

from copy import copy
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Any, TypeVar, dataclass_transform

import pandas as pd

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def _display() -> Any:
    """Imported on use, because `regreport.display` stands on the statistics."""
    return import_module("regreport.display")


class _Copied:
    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __set__(self, result: object, value: Any) -> None:
        vars(result)[self._name] = value

    def __get__(self, result: object, owner: type) -> Any:
        if result is None:
            raise AttributeError(self._name)  # tells `dataclass` that there is no default
        return copy(vars(result)[self._name])


def copied() -> Any:
    """Declares a field that is handed out as a copy, so that edits never reach the result."""
    return _Copied()


class Result:
    """A labelled table. Subclasses are decorated with `@result`."""

    table: pd.DataFrame

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the main figure on `ax`, or else on a new matplotlib figure, and return the axes."""
        return _display().plot(self, ax)

    def __repr__(self) -> str:
        return _display().as_text(self)

    def _repr_mimebundle_(self, **_: object) -> dict[str, Any]:
        return _display().as_mimebundle(self)


Kind = TypeVar("Kind", bound=Result)


@dataclass_transform(frozen_default=True, kw_only_default=True, eq_default=False)
def result(kind: type[Kind]) -> type[Kind]:
    """Make a frozen dataclass that keeps `Result`'s display."""
    return dataclass(frozen=True, repr=False, eq=False, kw_only=True)(kind)
