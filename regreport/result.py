"""What every result shares: it cannot be changed, and it displays itself."""

from copy import copy
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Protocol, TypeVar, dataclass_transform

import pandas as pd

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Presenter(Protocol):
    """Shows results. `regreport.display` supplies it, so statistics import no documents."""

    def text(self, result: "Result") -> str: ...

    def mimebundle(self, result: "Result") -> dict[str, Any]: ...

    def plot(self, result: "Result", ax: "Axes | None") -> "Axes": ...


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

    presenter: ClassVar[Presenter]

    table: pd.DataFrame

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the result's main figure.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            Where to draw; by default on a new figure.

        Returns
        -------
        matplotlib.axes.Axes
        """
        return self.presenter.plot(self, ax)

    def __repr__(self) -> str:
        return self.presenter.text(self)

    def _repr_mimebundle_(self, **_: object) -> dict[str, Any]:
        return self.presenter.mimebundle(self)


Kind = TypeVar("Kind", bound=Result)


@dataclass_transform(frozen_default=True, kw_only_default=True, eq_default=False)
def result(kind: type[Kind]) -> type[Kind]:
    """Make a frozen dataclass that keeps `Result`'s display."""
    return dataclass(frozen=True, repr=False, eq=False, kw_only=True)(kind)
