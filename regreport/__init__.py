"""Which predictors belong in a linear regression, how much each matters, and a report on it."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from regreport.errors import (
    AmbiguousDataError,
    DataError,
    OutputError,
    RegreportError,
    SpecError,
    UndefinedError,
)

if TYPE_CHECKING:
    from regreport import datasets, display, studies
    from regreport.analysis import Analysis
    from regreport.report import Report
    from regreport.spec import ReportSpec, Spec

# Imported on first use, so that the command can allow for a cap on memory before NumPy loads.
_MODULES = {"Analysis": "analysis", "Report": "report", "ReportSpec": "spec", "Spec": "spec"}
_MODULES |= {name: name for name in ("datasets", "display", "studies")}
_MODULES |= {"document": "document.blocks"}

__all__ = [
    "AmbiguousDataError",
    "Analysis",
    "DataError",
    "OutputError",
    "RegreportError",
    "Report",
    "ReportSpec",
    "Spec",
    "SpecError",
    "UndefinedError",
    "datasets",
    "demo",
    "display",
    "explore",
    "studies",
]


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    module = import_module(f"{__name__}.{_MODULES[name]}")
    return globals().get(name) or getattr(module, name)  # importing a submodule makes it a global


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})


def demo() -> "Analysis":
    """An `Analysis` of the simulated customer survey, `datasets.survey()`."""
    from regreport import Analysis, datasets

    report = {
        "title": "What drives recommendation: a simulated survey",
        "commentary": {"findings": "These data are **simulated**. Nobody was interviewed."},
    }
    return Analysis(datasets.survey(), **datasets.SURVEY_OPTIONS, report=report)


def explore(data: Any = None) -> Any:
    """The notebook app.

    Parameters
    ----------
    data : table, path or Analysis, optional
        What to open: a path may name a data file or a spec. By default, choose in the app.

    Returns
    -------
    Explorer
        A widget. Its `.analysis` is the `Analysis` of whatever has been clicked.
    """
    from regreport.notebook.app import Explorer  # ipywidgets is slow to import

    return Explorer(data)


def load_ipython_extension(shell: Any) -> None:
    """`%load_ext regreport` adds the `%regreport` magic."""
    from regreport.notebook.magic import register  # ipywidgets is slow to import

    register(shell)
