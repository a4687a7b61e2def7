"""Carrying choices over to other columns: those of a stacked file, or of a corrected one."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

from regreport.data.interactions import interaction_name
from regreport.data.names import ROLES
from regreport.data.stacking import WideGrid
from regreport.notebook.app.choices import Choices, expanded
from regreport.notebook.app.option_schema import CODING
from regreport.notebook.app.state import State
from regreport.spec import ReportSpec, Spec


def stacked(state: State, grid: WideGrid) -> State:
    return _laid_out(state, grid.options)


def unstacked(state: State) -> State:
    return _laid_out(state, {"response": "", "predictors": None})


def _laid_out(state: State, options: Mapping[str, Any]) -> State:
    """The choices about columns that both layouts have carry over. The terms start afresh."""
    spec = state.choices.spec
    afresh = {"include": (), "groups": {}, "interactions": (), "pairing": {}, **options}
    columns = State(state.source, Choices(spec.replace(**afresh))).columns
    model = spec.report.model if isinstance(spec.report.model, str) else ReportSpec().model
    spec = spec.replace(**_fitted(spec, columns) | afresh, report={"model": model, "focus": None})
    return State(state.source, Choices(spec, exclusive=state.choices.exclusive))


def without_absent(state: State) -> State:
    """Without the choices about columns that the data lack, which no control can reach."""
    spec, columns = state.choices.spec, state.columns
    named = [*(spec.predictors or ()), *spec.include]
    named += [name for own in (*spec.groups.values(), *spec.interactions) for name in own]
    named += () if isinstance(spec.report.model, str) else spec.report.model
    terms = {*spec.groups, *map(interaction_name, spec.interactions)}
    absent = {name for name in named if name not in terms and not expanded([name], columns)}
    fitted = _fitted(spec, [*columns, *terms])
    fitted["response"] = fitted.get("response", spec.response) or ""
    unticked = state.choices.unticked | absent
    return State(
        state.source, replace(state.choices, spec=spec.replace(**fitted), unticked=unticked)
    )


def _fitted(spec: Spec, columns: Collection[str]) -> dict[str, Any]:
    """The roles and the options by column, without the names that are none of the `columns`."""

    def exists(name: object) -> bool:
        return not isinstance(name, str) or bool(expanded([name], columns))

    kept: dict[str, Any] = {role: None for role in ROLES if not exists(getattr(spec, role))}
    for option in (*CODING, "where"):
        own = getattr(spec, option)
        names = list(filter(exists, own))
        kept[option] = {name: own[name] for name in names} if isinstance(own, dict) else names
    return kept
