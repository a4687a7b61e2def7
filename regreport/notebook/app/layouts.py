"""From a wide file's own columns to a row for each respondent and brand, and back."""

from collections.abc import Mapping
from typing import Any

from regreport.data.names import ROLES
from regreport.data.stacking import WideGrid
from regreport.notebook.app.choices import Choices, expanded
from regreport.notebook.app.option_schema import CODING
from regreport.notebook.app.state import State
from regreport.spec import ReportSpec


def stacked(state: State, grid: WideGrid) -> State:
    return _laid_out(state, grid.options)


def unstacked(state: State) -> State:
    return _laid_out(state, {"response": "", "predictors": None})


def _laid_out(state: State, options: Mapping[str, Any]) -> State:
    """The choices about columns that both layouts have carry over. The terms start afresh."""
    spec = state.choices.spec
    afresh = {"include": (), "groups": {}, "interactions": (), "pairing": {}, **options}
    columns = State(state.source, Choices(spec.replace(**afresh))).columns

    def exists(name: object) -> bool:
        return not isinstance(name, str) or bool(expanded([name], columns))

    kept: dict[str, Any] = {role: None for role in ROLES if not exists(getattr(spec, role))}
    for option in (*CODING, "where"):
        own = getattr(spec, option)
        names = list(filter(exists, own))
        kept[option] = {name: own[name] for name in names} if isinstance(own, dict) else names
    model = spec.report.model if isinstance(spec.report.model, str) else ReportSpec().model
    spec = spec.replace(**kept | afresh, report={"model": model, "focus": None})
    return State(state.source, Choices(spec, exclusive=state.choices.exclusive))
